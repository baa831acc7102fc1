"""Turns the text of a request into a checked document, once for each text."""

from typing import Any

from cachetools import LRUCache
from graphql import DocumentNode, GraphQLError, GraphQLSchema, OperationDefinitionNode, parse
from graphql import get_operation_ast as find_operation
from graphql import validate as find_problems

from readmark.core.errors import BadInput

# In characters of query text.
_CACHE_SIZE = 1_000_000


class InvalidDocument(Exception):
    def __init__(self, errors: list[GraphQLError]) -> None:
        self.errors = errors


class Documents:
    def __init__(self, schema: GraphQLSchema) -> None:
        self._schema = schema
        self._cache: LRUCache[str, tuple[DocumentNode, int]] = LRUCache(
            _CACHE_SIZE, getsizeof=lambda entry: entry[1]
        )

    def prepare(
        self, text: str, operation_name: str | None, variables: dict[str, Any] | None
    ) -> tuple[DocumentNode, OperationDefinitionNode]:
        """Raises InvalidDocument, or one of the errors of `core.errors`."""
        document = self._checked(text)
        operation = find_operation(document, operation_name)
        if operation is None:
            raise BadInput("operationName", "Name one of the query's operations as operationName.")
        return document, operation

    def _checked(self, text: str) -> DocumentNode:
        if cached := self._cache.get(text):
            return cached[0]
        try:
            document = parse(text)
        except GraphQLError as error:
            raise InvalidDocument([error]) from None
        if problems := find_problems(self._schema, document):
            raise InvalidDocument(problems)
        if len(text) < _CACHE_SIZE:
            self._cache[text] = document, len(text)
        return document
