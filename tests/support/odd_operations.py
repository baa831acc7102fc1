"""Operations made from schema.graphql, in which odd values stand beside ones that make sense."""

import json
from typing import NamedTuple

import graphql
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from tests.support.odd_values import Jwt, Known, values_for
from tests.support.processes import ROOT

SCHEMA = graphql.build_schema((ROOT / "schema.graphql").read_text())
_ROOTS = SCHEMA.query_type, SCHEMA.mutation_type, SCHEMA.subscription_type
ROLES = "guest", "member", "key", "admin"


class Field(NamedTuple):
    name: str
    # Each with its type and its value.
    arguments: dict
    selection: list


class Operation(NamedTuple):
    role: str
    kind: str
    field: Field
    has_variables: bool

    def with_input(self, values):
        arguments = {k: (type_, old | values) for k, (type_, old) in self.field.arguments.items()}
        return self._replace(field=self.field._replace(arguments=arguments))

    def request(self, look_up):
        """The query and its variables. `look_up` gives the value of a `Known`."""
        declared, variables = [], {}

        def argument(type_, value):
            if not self.has_variables:
                return _literal(_resolved(value, look_up), type_)
            name = f"v{len(variables)}"
            declared.append(f"${name}: {type_}")
            variables[name] = _resolved(value, look_up)
            return f"${name}"

        def spelled(field):
            given = [f"{name}: {argument(*typed)}" for name, typed in field.arguments.items()]
            inner = " ".join(map(spelled, field.selection))
            return field.name + _in_brackets(given) + (f" {{ {inner} }}" if inner else "")

        body = spelled(self.field)
        return f"{self.kind}{_in_brackets(declared)} {{ {body} }}", variables


def _in_brackets(items):
    return f"({', '.join(items)})" if items else ""


def _resolved(value, look_up):
    if isinstance(value, Jwt):
        return value.signed()
    if isinstance(value, Known):
        whole = look_up(value)
        return whole[: -len(value.ending)] + value.ending if value.ending else whole
    if isinstance(value, list):
        return [_resolved(item, look_up) for item in value]
    if isinstance(value, dict):
        return {name: _resolved(item, look_up) for name, item in value.items()}
    return value


def _literal(value, type_):
    named = graphql.get_named_type(type_)
    if isinstance(value, list):
        return f"[{', '.join(_literal(item, named) for item in value)}]"
    if isinstance(value, dict):
        fields = (f"{k}: {_literal(item, named.fields[k].type)}" for k, item in value.items())
        return f"{{{', '.join(fields)}}}"
    return str(value) if graphql.is_enum_type(named) else json.dumps(value)


@st.composite
def _field(draw, owner, name, depth, onward=()):
    """`onward` names the fields below it through which it must lead."""
    declared = owner.fields[name]
    values = draw(values_for(name, declared.args))
    arguments = {key: (declared.args[key].type, value) for key, value in values.items()}
    type_ = graphql.get_named_type(declared.type)
    if graphql.is_leaf_type(type_):
        return Field(name, arguments, [])
    if onward:
        return Field(name, arguments, [draw(_field(type_, onward[0], depth, onward[1:]))])
    if graphql.is_abstract_type(type_):
        type_ = draw(st.sampled_from(SCHEMA.get_possible_types(type_)))
        return Field(name, arguments, [Field(f"... on {type_}", {}, draw(_inside(type_, depth)))])
    return Field(name, arguments, draw(_inside(type_, depth)))


@st.composite
def _inside(draw, type_, depth):
    """Every plain field, and a few of those that lead on."""
    plain = [
        name
        for name, field in type_.fields.items()
        if graphql.is_leaf_type(graphql.get_named_type(field.type)) and not field.args
    ]
    selection = [Field(name, {}, []) for name in ["__typename", *plain]]
    if depth and (others := [name for name in type_.fields if name not in plain]):
        for name in draw(st.lists(st.sampled_from(others), min_size=1, max_size=2, unique=True)):
            selection.append(draw(_field(type_, name, depth - 1)))
    return selection


def targets():
    """A root type and a shortest path from it, to each root field and each field with arguments."""
    reached = {root: (root, ()) for root in _ROOTS}
    for type_ in (waiting := list(_ROOTS)):
        root, path = reached[type_]
        for name, field in type_.fields.items():
            if field.args or not path:
                yield root, (*path, name)
            inner = graphql.get_named_type(field.type)
            if graphql.is_object_type(inner) and inner not in reached:
                reached[inner] = root, (*path, name)
                waiting.append(inner)


def operations(root, path, count, number):
    """Up to `count` different ones that take that path. `number` is the seed."""
    made = {}

    @seed(number)
    @settings(
        max_examples=count,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(
        role=st.sampled_from(["admin", "admin", "admin", *ROLES]),
        field=st.integers(1, 3).flatmap(lambda depth: _field(root, path[0], depth, path[1:])),
        has_variables=st.booleans(),
    )
    def collect(role, field, has_variables):
        operation = Operation(role, root.name.lower(), field, has_variables)
        made[role, ascii(operation.request(repr))] = operation

    collect()
    return list(made.values())
