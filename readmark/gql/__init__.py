"""GraphQL types, the context, execution and query limits."""
