"""Everything that an import writes. `run.store` takes a reader's `records.Source`."""
