from datetime import datetime
from operator import attrgetter
from typing import Any

import strawberry

from readmark.core import clock
from readmark.core.errors import NotFound
from readmark.gql import pages
from readmark.gql.context import Info, Scope
from readmark.gql.fields import described, field_of
from readmark.gql.ids import global_id
from readmark.gql.looking_ahead import node_fields
from readmark.gql.pages import Connection, First, Last
from readmark.gql.types.author import Author, author_by_id, is_ignored
from readmark.gql.types.forum import Forum, forum_by_id
from readmark.gql.types.node import Node, finds
from readmark.models.sql.authors import AuthorRow
from readmark.models.sql.topics import TopicRow
from readmark.models.tables.content import State
from readmark.models.tables.reading import Target
from readmark.services.base.loading import Later, then
from readmark.services.content import flags, lookup, permissions
from readmark.services.reading import screens

FLAG_FIELDS = {"isNew", "isFresh", "newPostCount"}


@strawberry.type(description="An opening post and its replies, with the viewer's flags.")
class Topic(Node):
    row: strawberry.Private[TopicRow]
    # Where they came with the row.
    known_flags: strawberry.Private[flags.TopicFlags | None] = None

    @strawberry.field
    def id(self) -> strawberry.ID:
        return global_id("Topic", self.row.id)

    @strawberry.field
    def title(self) -> str:
        return self.row.title

    @strawberry.field
    def forum(self) -> Forum:
        return forum_by_id(self.scope, self.row.forum_id)

    @described("Who wrote its opening post.")
    def author(self) -> Author:
        return Author(scope=self.scope, row=self.row.author)

    @strawberry.field
    def created_at(self) -> datetime:
        return clock.to_datetime(self.row.created_at)

    @strawberry.field
    def last_post_at(self) -> datetime:
        return clock.to_datetime(self.row.last_post_at)

    @strawberry.field
    def last_post_author(self) -> Later[Author]:
        return author_by_id(self.scope, self.row.last_author_id)

    @described("Deleted and waiting posts are not counted.")
    def post_count(self) -> int:
        return self.row.post_count

    @strawberry.field
    def is_pinned(self) -> bool:
        return bool(self.row.pinned)

    @described("Only moderators can write in it.")
    def is_locked(self) -> bool:
        return bool(self.row.is_locked)

    @described("Its opening post waits for approval.")
    def is_waiting(self) -> bool:
        return self.row.state == State.WAITING

    @described("It has a new post.")
    def is_new(self) -> Later[bool]:
        return self.known_flags.is_new if self.known_flags else self._flag("is_new")

    @described("Its opening post is new.")
    def is_fresh(self) -> Later[bool]:
        return self.known_flags.is_fresh if self.known_flags else self._flag("is_fresh")

    @described("Exact: own, deleted, waiting and ignored posts are not counted.")
    def new_post_count(self) -> Later[int]:
        return self.known_flags.new_post_count if self.known_flags else self._flag("new_post_count")

    @described("This very topic is ignored, whatever holds for its forum.")
    def is_ignored(self) -> Later[bool]:
        return is_ignored(self.scope, Target.TOPIC, self.row.id)

    @strawberry.field
    def viewer_can_reply(self) -> bool:
        return permissions.refuse_replying(self.scope.visitor, self.row) is None

    @strawberry.field
    def viewer_can_rename(self) -> bool:
        visitor, row = self.scope.visitor, self.row
        is_there = permissions.can_see_topic(visitor, row)
        return is_there and permissions.refuse_renaming(visitor, row) is None

    @strawberry.field
    def viewer_can_moderate(self) -> bool:
        return permissions.moderates(self.scope.visitor, self.row.forum_id)

    def _flag(self, name: str) -> Later[Any]:
        return then(self.scope.per_topic(flags.of_topics, self.row.id), attrgetter(name))


def visible_topic(scope: Scope, row: TopicRow | None) -> Topic | None:
    can_see = row and permissions.can_see_topic(scope.visitor, row)
    return Topic(scope=scope, row=row) if row and can_see else None


@finds("Topic")
def find_topic(scope: Scope, topic_id: int) -> Later[Topic | None]:
    def reveal(row: TopicRow | None) -> Later[Topic | None]:
        if row and row.merged_into_id:
            return find_topic(scope, row.merged_into_id)
        return visible_topic(scope, row)

    return then(scope.loaders.get(lookup.topics_by_id, topic_id), reveal)


def topic_by_id(scope: Scope, topic_id: int) -> Later[Topic]:
    """For an id that came from something the visitor may see. The topic may be a deleted one."""

    def reveal(row: TopicRow | None) -> Topic:
        if row is None or row.forum_id not in scope.visitor.access.readable:
            raise NotFound("topic")
        if row.state == State.DELETED and not permissions.moderates(scope.visitor, row.forum_id):
            # Its author still knows their own post, and nothing of the replies.
            row = row._replace(
                post_count=0, last_author_id=row.author_id, last_post_at=row.created_at
            )
        if row.state == State.WAITING and not permissions.can_see_topic(scope.visitor, row):
            row = _without_opener(row, scope.visitor.author)
        return Topic(scope=scope, row=row)

    return then(scope.loaders.get(lookup.topics_by_id, topic_id), reveal)


def _without_opener(row: TopicRow, own: AuthorRow | None) -> TopicRow:
    """For one whose post waits behind another's, whose name and title nobody has approved."""
    if own is None:
        raise NotFound("topic")
    return row._replace(
        title="" if row.title_author_id == row.author_id else row.title,
        author_id=own.id,
        author_name=own.name,
        author_kind=own.kind,
        last_author_id=own.id,
    )


@field_of(Forum, "Pinned topics first, then by latest post.")
def topics(
    root: Forum,
    info: Info,
    first: First = None,
    after: str | None = None,
    last: Last = None,
    before: str | None = None,
) -> Later[Connection[Topic]]:
    scope, window = root.scope, pages.window(3, first, after, last, before)
    # In a round of events for many, the flags' own loader serves them all in one statement.
    is_alone = scope.visitor.is_tracked and len(scope.loaders.visitors) <= 1
    if is_alone and not FLAG_FIELDS.isdisjoint(node_fields(info)):
        return then(
            screens.topic_page(scope.loaders, scope.visitor, (window, root.row.id)),
            lambda pairs: pages.connection(
                window,
                pairs,
                lambda pair: pair[0].place_in_forum,
                lambda pair: Topic(scope=scope, row=pair[0], known_flags=pair[1]),
            ),
        )
    return then(
        scope.loaders.get(lookup.topic_pages, (window, root.row.id)),
        lambda rows: pages.connection(
            window, rows, lambda row: row.place_in_forum, lambda row: Topic(scope=scope, row=row)
        ),
    )


@field_of(Forum, "The one of its own topics that has the latest post.")
def latest_topic(root: Forum) -> Later[Topic | None]:
    row = root.scope.loaders.get(lookup.latest_topics, root.row.id)
    return then(row, lambda row: Topic(scope=root.scope, row=row) if row else None)
