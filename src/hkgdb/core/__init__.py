"""The values that travel between the parts, and how they are stored."""
