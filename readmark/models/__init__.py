"""Tables, migrations and hand-written SQL."""
