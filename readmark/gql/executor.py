"""A short cut through graphql-core's executor, for selections whose fields take no arguments.

The stock executor spends most of a page on bookkeeping for each field of each object. Such fields
depend on their object alone, so here each is read for a whole list of objects at once, and a batch
that loads them is awaited once. On any error the stock executor does the selection over, so errors
come out as they would without this.

It also ends a response that grows past its limit, which no look at the query alone can foresee.
"""

import asyncio
from collections.abc import Callable, Container
from functools import cache
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

from cachetools import LRUCache
from graphql import (
    GRAPHQL_MAX_INT,
    GRAPHQL_MIN_INT,
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    is_leaf_type,
)
from graphql.execution.collect_fields import FieldDetailsList
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext as StockExecutor

from readmark.core import limits
from readmark.core.errors import TooComplex
from readmark.services.loading import Batch, Pending, finish

Reader = Callable[[Any], Any]

# What a value counts towards the size of a response, besides its text.
_VALUE_SIZE = 32
_NATIVE = {"String": str, "ID": str, "Boolean": bool, "Int": int}


class _Shape(NamedTuple):
    """How to complete values: a leaf has `coerce`, a list `item`, and an object the rest."""

    is_required: bool
    coerce: Reader | None = None
    # Values of this type need no coercing.
    native: type | None = None
    item: "_Shape | None" = None
    keys: tuple[str, ...] = ()
    readers: tuple[Reader, ...] = ()
    columns: "tuple[_Shape, ...]" = ()


# For each operation and its switches: its shapes by field nodes, and what keeps those nodes alive.
_plans: LRUCache[object, tuple[dict[tuple[int, ...], _Shape | None], object]] = LRUCache(200)


class ColumnExecutor(StockExecutor):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Only @skip and @include let a variable change a selection.
        switches = [pair for pair in self.variable_values.coerced.items() if type(pair[1]) is bool]
        plan = {}, (self.operation, self.fragments)  # type: ignore[var-annotated]
        self._shapes = _plans.setdefault((id(self.operation), *switches), plan)[0]
        # Each event of a subscription runs on a copy of this, so it starts from nothing too.
        self._size = 0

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
        if not isinstance(return_type, GraphQLNonNull):
            self._grow(_VALUE_SIZE + (len(result) if type(result) is str else 0))
        return super().complete_value(*arguments)

    def _grow(self, size: int) -> None:
        self._size += size
        if self._size > limits.RESPONSE_SIZE:
            raise TooComplex(f"The response is over {limits.RESPONSE_SIZE:,} bytes. Ask for less.")

    async def _by_columns(self, shape: _Shape, result: Any, arguments: tuple[Any, ...]) -> Any:
        try:
            return (await self._complete(shape, [result]))[0]
        except Exception:
            self._grow(0)
            # Whatever lies below and has no error still takes the short cut.
            completed = super().complete_value(*arguments)
        return await completed if self.is_awaitable(completed) else completed

    async def _complete(self, shape: _Shape, values: list[Any]) -> list[Any]:
        present = [value for value in values if value is not None]
        if len(present) < len(values):
            if shape.is_required:
                raise TypeError("A required value is missing.")
            completed = iter(await self._complete(shape, present))
            return [None if value is None else next(completed) for value in values]
        if not values:
            return values
        if shape.coerce:
            return self._leaves(shape, values)
        if shape.item:
            self._grow(_VALUE_SIZE * sum(map(len, values)))
            flat = [item for value in values for item in value]
            items = iter(await self._complete(shape.item, flat))
            return [list(islice(items, len(value))) for value in values]
        self._grow(_VALUE_SIZE * len(values) * len(shape.keys))
        done: dict[int, list[Any]] = {}
        while len(done) < len(shape.readers):
            ready, batches = _read(shape, values, done)
            if batches and ready:
                await asyncio.sleep(0)  # The database can work while the rest is completed.
            for number, column in ready.items():
                column_shape = shape.columns[number]
                # Coercing None fails, as it should for a required leaf.
                if column_shape.coerce and column_shape.is_required:
                    done[number] = self._leaves(column_shape, column)
                else:
                    done[number] = await self._complete(column_shape, column)
            for batch in batches:
                await finish(batch)
        keys, columns = shape.keys, [done[number] for number in range(len(done))]
        return [dict(zip(keys, row, strict=False)) for row in zip(*columns, strict=True)]

    def _leaves(self, shape: _Shape, values: list[Any]) -> list[Any]:
        is_native = set(map(type, values)) == {shape.native}
        if is_native and shape.native is int:
            is_native = min(values) >= GRAPHQL_MIN_INT and max(values) <= GRAPHQL_MAX_INT
        if not is_native:
            values = list(map(shape.coerce, values))  # type: ignore[arg-type]
        if shape.native is str:
            self._grow(sum(map(len, values)))
        return values

    def _shape(self, type_: Any, details: FieldDetailsList) -> _Shape | None:
        is_required = isinstance(type_, GraphQLNonNull)
        type_ = type_.of_type if is_required else type_
        if is_leaf_type(type_):
            return _Shape(is_required, type_.coerce_output_value, _NATIVE.get(type_.name))
        if isinstance(type_, GraphQLList):
            item = self._shape(type_.of_type, details)
            return item and _Shape(is_required, item=item)
        if not isinstance(type_, GraphQLObjectType):
            return None
        selection = self.collect_subfields(type_, details).grouped_field_set
        readers, columns = [], []
        for selected in selection.values():
            name = selected[0].node.name.value
            read, field = _reader(type_, name), self.schema.get_field(type_, name)
            if not (read and field and (column := self._shape(field.type, selected))):
                return None
            readers.append(read)
            columns.append(column)
        if not selection:
            return None
        return _Shape(is_required, keys=(*selection,), readers=(*readers,), columns=(*columns,))


def _read(
    shape: _Shape, values: list[Any], done: Container[int]
) -> tuple[dict[int, list[Any]], set[Batch]]:
    """The columns that are loaded, and the batches after which the others are read again."""
    ready: dict[int, list[Any]] = {}
    batches: set[Batch] = set()
    for number, read in enumerate(shape.readers):
        if number in done:
            continue
        first = read(values[0])
        if type(first) is Pending and first.batch in batches:
            continue
        column = [first, *map(read, islice(values, 1, None))]
        if Pending in map(type, column):
            batches.update([cell.batch for cell in column if type(cell) is Pending])
        else:
            ready[number] = column
    return ready, batches


@cache
def _reader(type_: GraphQLObjectType, name: str) -> Reader | None:
    """A function from an object to the field's value, where the field needs nothing else."""
    if name == "__typename":
        return lambda _object: type_.name
    declared = type_.fields.get(name)
    field = declared and declared.extensions.get("strawberry-definition")
    if not field or field.arguments or field.is_async:
        return None
    if field.base_resolver is None:
        return attrgetter(field.python_name)
    if list(field.base_resolver.signature.parameters) not in (["self"], ["root"]):
        return None
    function: Reader = field.base_resolver.wrapped_func
    return function
