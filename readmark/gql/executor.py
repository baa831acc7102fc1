"""A short cut through graphql-core's executor, for selections whose fields are plain functions.

The stock executor spends most of a page on bookkeeping for each field of each object. Here a
selection is planned once for its document, and then read by columns. On any error the stock
executor does the selection over, so errors come out as they would without this.

It also ends a response that grows past its limit, which no look at the query alone can foresee.
"""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import strawberry
from cachetools import LRUCache
from graphql import GraphQLNonNull, get_argument_values
from graphql.execution.collect_fields import FieldDetailsList

from readmark.core import limits
from readmark.core.errors import TooComplex
from readmark.gql.abandoning import ClosingExecutor
from readmark.gql.columns import VALUE_SIZE, Columns
from readmark.gql.plans import Call, Reader, Shape, call_at_root, shape_of


@dataclass(slots=True)
class _Plan:
    """For one operation and its switches, by the ids of field nodes."""

    # It keeps those nodes alive.
    document: object
    root_calls: dict[tuple[int, ...], Call | None] = field(default_factory=dict)
    shapes: dict[tuple[int, ...], Shape | None] = field(default_factory=dict)


_plans: LRUCache[object, _Plan] = LRUCache(200)


class ColumnExecutor(ClosingExecutor):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Only @skip and @include let a variable change a selection.
        switches = [pair for pair in self.variable_values.coerced.items() if type(pair[1]) is bool]
        plan = _Plan((self.operation, self.fragments))
        self._plan = _plans.setdefault((id(self.operation), *switches), plan)
        self._size = 0

    def execute_field(
        self,
        parent_type: Any,
        source: Any,
        field_details_list: FieldDetailsList,
        path: Any,
        position_context: Any,
    ) -> Any:
        if parent_type is self.schema.query_type:
            key = tuple([id(details.node) for details in field_details_list])
            calls = self._plan.root_calls
            if key not in calls:
                calls[key] = call_at_root(parent_type, field_details_list)
            if call := calls[key]:
                return self._call_at_root(call, path, position_context)
        arguments = parent_type, source, field_details_list, path, position_context
        return super().execute_field(*arguments)

    async def _call_at_root(self, call: Call, path: Any, position: Any) -> Any:
        """It may have effects, so it runs once, and reports its error as the stock one would."""
        type_, info = call.declared.type, self._info(call, path)
        try:
            result = await call.function(**self._arguments(call, info))
            completed = self.complete_value(type_, call.details, info, path, result, position)
            return await completed if self.is_awaitable(completed) else completed
        except Exception as error:
            self.handle_field_error(error, type_, call.details, path)
            return None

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
            shapes = self._plan.shapes
            if key not in shapes:
                shapes[key] = shape_of(self, return_type, field_details_list)
            if shape := shapes[key]:
                return self._by_columns(shape, result, path, arguments)
        if not isinstance(return_type, GraphQLNonNull):
            self._grow(VALUE_SIZE + (len(result) if type(result) is str else 0))
        return super().complete_value(*arguments)

    def _grow(self, size: int) -> None:
        self._size += size
        if self._size > limits.RESPONSE_SIZE:
            raise TooComplex(f"The response is over {limits.RESPONSE_SIZE:,} bytes. Ask for less.")

    def _by_columns(self, shape: Shape, result: Any, path: Any, arguments: tuple[Any, ...]) -> Any:
        columns = Columns(self._grow, partial(self._bind, path))
        try:
            [completed] = columns.complete(shape, [result], {type(result)})
        except Exception:
            return self._do_over(arguments)
        return self._finish(columns, completed, arguments) if columns.gaps else completed

    async def _finish(self, columns: Columns, completed: Any, arguments: tuple[Any, ...]) -> Any:
        try:
            await columns.finish()
        except Exception:
            completed = self._do_over(arguments)
        return await completed if self.is_awaitable(completed) else completed

    def _do_over(self, arguments: tuple[Any, ...]) -> Any:
        """Whatever lies below and has no error still takes the short cut."""
        self._grow(0)
        return super().complete_value(*arguments)

    def _bind(self, path: Any, call: Call) -> Reader:
        """One `info` serves the whole column, so its path ends where the short cut began."""
        return partial(call.function, **self._arguments(call, self._info(call, path)))

    def _info(self, call: Call, path: Any) -> Any:
        nodes = [details.node for details in call.details]
        return self.build_resolve_info(call.declared, nodes, call.parent, path)

    def _arguments(self, call: Call, info: Any) -> dict[str, Any]:
        given = get_argument_values(call.declared, call.details[0].node, self.variable_values)
        arguments = {call.python_names[name]: value for name, value in given.items()}
        if call.takes_info:
            arguments["info"] = strawberry.Info(_raw_info=info, _field=call.field)
        return arguments
