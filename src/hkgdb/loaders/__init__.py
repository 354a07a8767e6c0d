"""Readers of the files that users bring, one module per format."""
