"""What changed for a visitor since a cursor, and who is waiting to hear."""
