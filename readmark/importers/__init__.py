"""Content from elsewhere: other systems' dumps, and the demo."""
