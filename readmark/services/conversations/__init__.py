"""Private conversations and their receipts."""
