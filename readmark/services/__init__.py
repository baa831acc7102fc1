"""The rules: permission checks, transactions and change records."""
