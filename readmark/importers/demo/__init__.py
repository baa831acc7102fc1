"""A generated forum to try readmark on."""

from readmark.importers.demo.chatter import keep_posting
from readmark.importers.demo.seed import AdminLogin, populate

__all__ = ["AdminLogin", "keep_posting", "populate"]
