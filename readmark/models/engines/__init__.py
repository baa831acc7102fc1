"""Tortoise clients with safe transactions, one for each database."""
