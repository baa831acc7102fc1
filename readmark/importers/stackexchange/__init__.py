"""Reads a Stack Exchange data dump: `staging` checks all of it, and `source` gives its records."""
