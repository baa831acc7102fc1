"""Reads the backup that Discourse's admin page makes."""
