import strawberry

from readmark.gql import pages
from readmark.gql.context import Scope
from readmark.gql.fields import described
from readmark.gql.ids import global_id
from readmark.gql.pages import Connection, First
from readmark.gql.types.author import Author, author_by_id
from readmark.gql.types.forum import find_forum
from readmark.gql.types.node import Node
from readmark.gql.types.topic import Topic, visible_topic
from readmark.models.tables.reading import Target
from readmark.services.base.loading import Later, each, settled, then
from readmark.services.content import lookup
from readmark.services.reading import counts, ignores, marking


@strawberry.type(description="Whoever is asking: a member, a guest or a crawler.")
class Viewer:
    scope: strawberry.Private[Scope]

    @described("For a client's cache. It is no credential.")
    def id(self) -> strawberry.ID:
        return global_id("Viewer", self.scope.visitor.marker_id)

    @described("Null for a guest who has not posted.")
    def author(self) -> Author | None:
        row = self.scope.visitor.author
        return Author(scope=self.scope, row=row) if row else None

    @strawberry.field
    def is_member(self) -> bool:
        return self.scope.visitor.member_id is not None

    @described("False for a crawler, for whom nothing is ever new.")
    def is_tracked(self) -> bool:
        return self.scope.visitor.is_tracked

    @described("May do everything, including managing forums and groups.")
    def is_admin(self) -> bool:
        return self.scope.visitor.access.is_admin

    @described("Moderates every forum that they may read, and can ban.")
    def is_staff(self) -> bool:
        return self.scope.visitor.access.is_staff

    @described("Moderates at least one forum.")
    def is_moderator(self) -> bool:
        return bool(self.scope.visitor.access.moderated)

    @described("Topics with a new post, over the whole site.")
    def new_topic_count(self) -> Later[int]:
        return then(self.scope.per_visitor(counts.new_topics), lambda found: found.total())

    @described("The topics that newTopicCount counts, by latest post.")
    async def new_topics(self, first: First = None, after: str | None = None) -> Connection[Topic]:
        scope, window = self.scope, pages.window(1, first, after)
        new = await settled(scope.per_visitor(counts.new_topics))
        return pages.connection(
            window,
            await counts.page_of(new, window),
            lambda row: (row.last_position,),
            lambda row: Topic(scope=scope, row=row),
        )

    @described("For markAllRead: it covers what had been posted when this request began.")
    def read_all_token(self) -> str:
        return marking.read_all_token(self.scope.visitor, self.scope.read_all_counter)

    @described("Authors, topics and forums, oldest ignore first.")
    def ignored(self) -> Later[list[Node]]:
        nodes = then(
            self.scope.per_visitor(ignores.of_visitors),
            lambda ignored: each([_target(self.scope, *target) for target in ignored]),
        )
        return then(nodes, lambda nodes: [node for node in nodes if node])


def _target(scope: Scope, kind: int, target_id: int) -> Later[Node | None]:
    if kind == Target.AUTHOR:
        return author_by_id(scope, target_id)
    if kind == Target.FORUM:
        return find_forum(scope, target_id)
    row = scope.loaders.get(lookup.topics_by_id, target_id)
    return then(row, lambda row: visible_topic(scope, row))
