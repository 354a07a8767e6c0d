"""Concept mentions in clinical text, and what the text asserts about each."""
