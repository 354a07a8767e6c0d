"""Relevance assessment: the store of verdicts, and the local page on which they are given."""
