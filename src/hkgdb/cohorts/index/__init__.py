"""The index on disk: immutable segments, and a manifest that names the current ones."""
