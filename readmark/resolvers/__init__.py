"""Query, Mutation and Subscription fields, a file per subject."""
