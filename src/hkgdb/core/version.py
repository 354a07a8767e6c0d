"""The version that packaging and provenance record."""

__version__ = "0.1.0"
