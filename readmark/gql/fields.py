"""Lets each subject add its fields to a type from its own file, as GraphQL's `extend type` does."""

from collections.abc import Callable
from typing import Any, TypeVar

import strawberry
from strawberry.types import get_object_definition

F = TypeVar("F", bound=Callable[..., Any])


@strawberry.type
class Query:
    pass


@strawberry.type
class Mutation:
    pass


@strawberry.type
class Subscription:
    pass


def field_of(
    owner: type, description: str | None = None, name: str | None = None
) -> Callable[[F], F]:
    """The function takes the object, if it needs it, as `root`."""

    def add(resolver: F) -> F:
        field: Any = strawberry.field(
            resolver=resolver,
            name=name,
            description=description,
            is_subscription=owner is Subscription,
        )
        field.origin = owner
        get_object_definition(owner, strict=True).fields.append(field)
        return resolver

    return add


def query(description: str | None = None, name: str | None = None) -> Callable[[F], F]:
    return field_of(Query, description, name)


def mutation(description: str | None = None) -> Callable[[F], F]:
    return field_of(Mutation, description)


def subscription(description: str | None = None) -> Callable[[F], F]:
    return field_of(Subscription, description)


def about(description: str, **options: Any) -> Any:
    """A described attribute of a type or an input."""
    return strawberry.field(description=description, **options)


def described(description: str) -> Callable[[F], F]:
    """`strawberry.field` for a method, which keeps its type for mypy."""
    decorator: Callable[[F], F] = strawberry.field(description=description)
    return decorator
