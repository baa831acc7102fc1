"""Plans a subscription's selection, so that the hub can write its events without the executor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cachetools import LRUCache
from graphql import DocumentNode, Executor, GraphQLError
from graphql.execution.collect_fields import FieldDetails

from readmark.gql.context import Info
from readmark.gql.plans import Call, Shape, shape_of
from readmark.gql.templates import Template
from readmark.services.changes.answer import Answer
from readmark.services.changes.shortcuts import Shortcut


@dataclass(eq=False)
class _Plan:
    event_type: type
    shape: Shape

    async def render(self, answers: Sequence[Answer]) -> list[bytes]:
        visitors = [answer.visitor for answer in answers]
        return await Template(answers[0]).fill(self.shape, self.event_type, visitors)


# By operation and switches. The operation is kept too, so that its id is not given out again.
_plans: LRUCache[object, tuple[_Plan | None, object]] = LRUCache(200)


def shortcut(info: Info, event_type: type) -> Shortcut | None:
    """None where a field below takes arguments, or has an interface for its type."""
    raw: Any = info._raw_info
    send = info.context.send_at_once
    if send is None:
        return None
    # Only @skip and @include let a variable change a selection.
    switches = [pair for pair in raw.variable_values.items() if type(pair[1]) is bool]
    key = id(raw.operation), *switches
    if key not in _plans:
        _plans[key] = _plan(raw, event_type), raw.operation
    plan = _plans[key][0]
    caller = info.context.caller
    return Shortcut(plan, send, caller.client.address, caller.token) if plan else None


def _plan(info: Any, event_type: type) -> _Plan | None:
    document = DocumentNode(definitions=(info.operation, *info.fragments.values()))
    executor: Any = Executor.build(info.schema, document, raw_variable_values=info.variable_values)
    details = [FieldDetails(node, None) for node in info.field_nodes]
    try:
        shape = shape_of(executor, info.return_type, details)
    except GraphQLError:  # Such as null for the `if` of @skip.
        return None
    if shape is None or _has_call(shape):
        return None
    for key in info.path.key, "data":
        shape = Shape(True, keys=(key,), fields=((lambda event: event, shape),))
    return _Plan(event_type, shape)


def _has_call(shape: Shape) -> bool:
    if shape.item:
        return _has_call(shape.item)
    return any(isinstance(read, Call) or _has_call(inner) for read, inner in shape.fields)
