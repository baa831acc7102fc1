"""Finding, checking and rendering what people wrote."""
