from enum import Enum
from functools import cache

import strawberry

from readmark.gql.context import Scope
from readmark.gql.fields import described
from readmark.gql.ids import global_id
from readmark.gql.types.node import Node, finds
from readmark.models.sql.authors import AuthorRow
from readmark.models.tables import people
from readmark.models.tables.reading import Target
from readmark.services.base.loading import Later, Pending, then
from readmark.services.content import lookup
from readmark.services.reading import ignores


@strawberry.enum
class AuthorKind(Enum):
    GUEST = people.AuthorKind.GUEST.value
    MEMBER = people.AuthorKind.MEMBER.value
    IMPORTED = strawberry.enum_value(
        people.AuthorKind.IMPORTED.value, description="From another system's dump."
    )
    ERASED = strawberry.enum_value(
        people.AuthorKind.ERASED.value, description="A member who erased their account."
    )


_kind_of = cache(AuthorKind)


@strawberry.type(description="Someone who writes: a member, a guest or an imported name.")
class Author(Node):
    row: strawberry.Private[AuthorRow]

    @strawberry.field
    def id(self) -> strawberry.ID:
        return global_id("Author", self.row.id)

    @described("Unique among members only.")
    def name(self) -> str:
        return self.row.name

    @strawberry.field
    def kind(self) -> AuthorKind:
        return _kind_of(self.row.kind)

    @described("True for everyone who is not a member.")
    def is_guest(self) -> bool:
        return self.row.kind != people.AuthorKind.MEMBER

    @described("Their posts are still returned, so that a client can fold them.")
    def is_ignored(self) -> Later[bool]:
        return is_ignored(self.scope, Target.AUTHOR, self.row.id)


def is_ignored(scope: Scope, kind: Target, target_id: int) -> Later[bool]:
    ignored = scope.per_visitor(ignores.of_visitors)
    if isinstance(ignored, Pending):  # Not `then`, since a page asks this twice for each row.
        return Pending(ignored.batch, lambda: is_ignored(scope, kind, target_id))
    return (kind, target_id) in ignored


def author_by_id(scope: Scope, author_id: int) -> Later[Author]:
    """For an id that came from something the visitor may see."""
    row = scope.loaders.get(lookup.authors_by_id, author_id)
    return then(row, lambda row: Author(scope=scope, row=row))


@finds("Author")
def find_author(scope: Scope, author_id: int) -> Later[Author | None]:
    row = scope.loaders.get(lookup.known_authors, (scope.visitor, author_id))
    return then(row, lambda row: Author(scope=scope, row=row) if row else None)
