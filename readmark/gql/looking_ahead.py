"""What a selection is going to ask for, so that one statement can bring it all."""

from collections.abc import Iterator
from typing import Any

from cachetools import LRUCache
from graphql import (
    FieldNode,
    FragmentSpreadNode,
    InlineFragmentNode,
    SelectionSetNode,
    Undefined,
    value_from_ast_untyped,
)

from readmark.gql.context import Info

# By the ids of the nodes that were looked into, which the entry keeps alive.
_found: LRUCache[tuple[int, ...], tuple[object, dict[str, FieldNode]]] = LRUCache(200)


def node_fields(info: Info) -> dict[str, FieldNode]:
    """The fields that are sure to be asked of this object, or of this connection's nodes."""
    own, fragments = info._raw_info.field_nodes, info._raw_info.fragments

    def fields(selections: SelectionSetNode | None) -> Iterator[FieldNode]:
        for part in selections.selections if selections else ():
            if part.directives:
                continue
            if isinstance(part, FragmentSpreadNode):
                yield from fields(fragments[part.name.value].selection_set)
            elif isinstance(part, InlineFragmentNode):
                yield from fields(part.selection_set)
            elif isinstance(part, FieldNode):
                is_on_the_way = part.name.value in ("nodes", "edges", "node")
                yield from fields(part.selection_set) if is_on_the_way else [part]

    key = tuple(map(id, own))
    if key not in _found:
        _found[key] = own, {f.name.value: f for node in own for f in fields(node.selection_set)}
    return _found[key][1]


def arguments_of(field: FieldNode | None, info: Info) -> dict[str, Any]:
    """Those that have a value. They are not checked yet."""
    variables: Any = info._raw_info.variable_values
    return {
        argument.name.value: value
        for argument in (field.arguments if field else None) or ()
        if (value := value_from_ast_untyped(argument.value, variables)) not in (None, Undefined)
    }
