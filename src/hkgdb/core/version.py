"""The version that packaging and provenance record."""

__version__ = "0.3.0"
