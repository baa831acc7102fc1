"""GraphQL object types, a file per subject."""
