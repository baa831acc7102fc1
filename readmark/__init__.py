"""A forum with a GraphQL API that knows exactly what is new for every visitor."""
