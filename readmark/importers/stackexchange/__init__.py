"""Imports a Stack Exchange data dump: `staging` reads all of it, then `storing` adds it."""
