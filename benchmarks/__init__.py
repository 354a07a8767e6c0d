"""Measures of speed and quality. docs/performance.md says how to run them."""
