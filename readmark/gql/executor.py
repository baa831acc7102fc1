"""A short cut through graphql-core's executor, for selections whose fields take no arguments.

The stock executor spends most of a page on bookkeeping for each field of each object. Such fields
depend on their object alone, so here each is read for a whole list of objects at once, and a batch
that loads them is awaited once. On any error the stock executor does the selection over, so errors
come out as they would without this.
"""

from collections.abc import Callable, Coroutine
from functools import cache
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

from graphql import GraphQLField, GraphQLLeafType, GraphQLList, GraphQLNonNull, GraphQLObjectType
from graphql import is_leaf_type as is_leaf
from graphql.execution.collect_fields import FieldDetailsList
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext as StockExecutor

from readmark.services.loading import Pending, each


class _Shape(NamedTuple):
    """How to complete values: exactly one of the last three is set."""

    is_required: bool
    coerce: Callable[[Any], Any] | None = None
    item: "_Shape | None" = None
    fields: "dict[str, tuple[Callable[[Any], Any], _Shape]] | None" = None


class ColumnExecutor(StockExecutor):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._shapes: dict[tuple[int, ...], _Shape | None] = {}

    def complete_value(
        self,
        return_type: Any,
        field_details_list: FieldDetailsList,
        info: Any,
        path: Any,
        result: Any,
        position_context: Any,
    ) -> Any:
        arguments = return_type, field_details_list, info, path, result, position_context
        if result is not None and field_details_list[0].node.selection_set:
            key = id(return_type), *[id(details.node) for details in field_details_list]
            if key not in self._shapes:
                self._shapes[key] = self._shape(return_type, field_details_list)
            if shape := self._shapes[key]:
                return self._by_columns(shape, result, arguments)
        return super().complete_value(*arguments)

    async def _by_columns(self, shape: _Shape, result: Any, arguments: tuple[Any, ...]) -> Any:
        try:
            return (await _complete(shape, [result]))[0]
        except Exception:
            # Whatever lies below and has no error still takes the short cut.
            completed = super().complete_value(*arguments)
        return await completed if self.is_awaitable(completed) else completed

    def _shape(self, type_: Any, details: FieldDetailsList) -> _Shape | None:
        is_required = isinstance(type_, GraphQLNonNull)
        type_ = type_.of_type if is_required else type_
        if is_leaf(type_):
            leaf: GraphQLLeafType = type_
            return _Shape(is_required, coerce=leaf.coerce_output_value)
        if isinstance(type_, GraphQLList):
            item = self._shape(type_.of_type, details)
            return item and _Shape(is_required, item=item)
        if not isinstance(type_, GraphQLObjectType):
            return None
        fields = {}
        for key, selected in self.collect_subfields(type_, details).grouped_field_set.items():
            name = selected[0].node.name.value
            read = _reader(type_, name)
            shape = read and self._shape(self.schema.get_field(type_, name).type, selected)  # type: ignore[union-attr]
            if read is None or shape is None:
                return None
            fields[key] = read, shape
        return _Shape(is_required, fields=fields) if fields else None


@cache
def _reader(type_: GraphQLObjectType, name: str) -> Callable[[Any], Any] | None:
    """A function from an object to the field's value, where the field needs nothing else."""
    if name == "__typename":
        return lambda _object: type_.name
    declared: GraphQLField | None = type_.fields.get(name)
    field = declared and declared.extensions.get("strawberry-definition")
    if not field or field.arguments or field.is_async:
        return None
    if field.base_resolver is None:
        return attrgetter(field.python_name)
    if list(field.base_resolver.signature.parameters) not in (["self"], ["root"]):
        return None
    function: Callable[[Any], Any] = field.base_resolver.wrapped_func
    return function


def _complete(shape: _Shape, values: list[Any]) -> Coroutine[Any, Any, list[Any]]:
    return _complete_present(shape, values) if shape.is_required else _with_nulls(shape, values)


async def _with_nulls(shape: _Shape, values: list[Any]) -> list[Any]:
    completed = iter(await _complete_present(shape, [v for v in values if v is not None]))
    return [None if value is None else next(completed) for value in values]


async def _complete_present(shape: _Shape, values: list[Any]) -> list[Any]:
    if not values:
        return values
    if shape.coerce:
        return list(map(shape.coerce, values))
    if shape.item:
        items = iter(await _complete(shape.item, [item for value in values for item in value]))
        return [list(islice(items, len(value))) for value in values]
    if any(value is None for value in values):
        raise TypeError("A required object is missing.")
    assert shape.fields
    # Every column asks for what it needs before any waits, so that their batches run together.
    columns = [list(map(read, values)) for read, _ in shape.fields.values()]
    for number, (_, column_shape) in enumerate(shape.fields.values()):
        column = each(columns[number])
        column = await column if isinstance(column, Pending) else column
        if column_shape.coerce and column_shape.is_required:
            columns[number] = list(map(column_shape.coerce, column))
        else:
            columns[number] = await _complete(column_shape, column)
    keys = tuple(shape.fields)
    return [dict(zip(keys, row, strict=False)) for row in zip(*columns, strict=True)]
