"""The full-text index, and searching it."""
