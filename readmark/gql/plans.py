"""What a selection asks of each object, worked out once for each document."""

from collections.abc import Callable, Collection
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple, cast

from graphql import (
    Executor,
    GraphQLField,
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    get_named_type,
    is_enum_type,
    is_leaf_type,
    is_specified_scalar_type,
)
from graphql.execution.collect_fields import FieldDetailsList
from strawberry.types.field import StrawberryField

Reader = Callable[[Any], Any]

_NATIVE: dict[str, set[type]] = {"String": {str}, "ID": {str}, "Boolean": {bool}, "Int": {int}}


class Call(NamedTuple):
    """A field whose function takes arguments or `info`, which differ from request to request."""

    parent: GraphQLObjectType
    declared: GraphQLField
    details: FieldDetailsList
    field: StrawberryField
    function: Callable[..., Any]
    python_names: dict[str, str]
    takes_info: bool


class Shape(NamedTuple):
    """How to complete values: a leaf has `coerce`, a list `item`, and an object the rest."""

    is_required: bool
    coerce: Reader | None = None
    # Values of this type need no coercing.
    native: set[type] | None = None
    item: "Shape | None" = None
    keys: tuple[str, ...] = ()
    fields: "tuple[tuple[Reader | Call, Shape], ...]" = ()


def shape_of(executor: Executor[Any], type_: Any, details: FieldDetailsList) -> Shape | None:
    """None where anything in the selection needs the stock executor."""
    is_required = isinstance(type_, GraphQLNonNull)
    type_ = type_.of_type if is_required else type_
    if is_enum_type(type_):
        return Shape(is_required, cache(type_.coerce_output_value))
    if is_leaf_type(type_):
        return Shape(is_required, type_.coerce_output_value, _NATIVE.get(type_.name))
    if isinstance(type_, GraphQLList):
        item = shape_of(executor, type_.of_type, details)
        return item and Shape(is_required, item=item)
    if not isinstance(type_, GraphQLObjectType):
        return None
    selection = executor.collect_subfields(type_, details).grouped_field_set
    fields = []
    for selected in selection.values():
        name = selected[0].node.name.value
        read = reader_of(type_, name) or _call_on_object(type_, selected)
        field = executor.schema.get_field(type_, name)
        if not (read and field and (column := shape_of(executor, field.type, selected))):
            return None
        fields.append((read, column))
    return Shape(is_required, keys=(*selection,), fields=(*fields,)) if fields else None


@cache
def reader_of(type_: GraphQLObjectType, name: str) -> Reader | None:
    """A function from an object to the field's value, where the field needs nothing else."""
    if name == "__typename":
        return lambda _object: type_.name
    field = _unwrapped(type_, name)
    if field is None or field.is_async:
        return None
    if field.base_resolver is None:
        return attrgetter(field.python_name)
    if list(field.base_resolver.signature.parameters) not in (["self"], ["root"]):
        return None
    return cast("Reader", field.base_resolver.wrapped_func)


def call_at_root(type_: Any, details: FieldDetailsList) -> Call | None:
    """For a field of Query whose function is awaited."""
    call = _call(type_, details, ([], ["info"]))
    return call if call and call.field.is_async else None


def _call_on_object(type_: GraphQLObjectType, details: FieldDetailsList) -> Call | None:
    call = _call(type_, details, (["self"], ["root"], ["self", "info"], ["root", "info"]))
    return call if call and not call.field.is_async else None


def _call(
    type_: GraphQLObjectType, details: FieldDetailsList, signatures: Collection[list[str]]
) -> Call | None:
    """`signatures` are the parameters that the function may have besides scalar arguments."""
    name = details[0].node.name.value
    field = _unwrapped(type_, name)
    if field is None or field.base_resolver is None:
        return None
    declared, resolver = type_.fields[name], field.base_resolver
    names = {
        given: argument.extensions["strawberry-definition"].python_name
        for given, argument in declared.args.items()
        # Strawberry converts the others.
        if is_specified_scalar_type(get_named_type(argument.type))
    }
    others = [one for one in resolver.signature.parameters if one not in names.values()]
    if others not in signatures:
        return None
    function = cast("Callable[..., Any]", resolver.wrapped_func)
    return Call(type_, declared, details, field, function, names, "info" in others)


def _unwrapped(type_: GraphQLObjectType, name: str) -> StrawberryField | None:
    """The field, if its plain function is all that resolving it would call."""
    declared = type_.fields.get(name)
    field = declared and declared.extensions.get("strawberry-definition")
    # A subclass or an extension, which is also what a permission class is, wraps the resolver.
    if type(field) is not StrawberryField or field.extensions:
        return None
    return field
