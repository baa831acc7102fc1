"""Settings, errors, signed tokens, ids and the clock."""
