"""Hand-written statements and the rows that they return, a file per subject."""
