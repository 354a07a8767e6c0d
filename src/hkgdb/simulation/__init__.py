"""Simulated records from a known graph."""
