from typing import Any

import strawberry

from readmark.core import limits
from readmark.gql.context import Info
from readmark.gql.fields import query
from readmark.gql.ids import parse_id
from readmark.gql.looking_ahead import arguments_of, node_fields
from readmark.gql.types.forum import Forum, readable_forums
from readmark.gql.types.node import Node, find
from readmark.gql.types.topic import FLAG_FIELDS, Topic, find_topic
from readmark.gql.types.viewer import Viewer
from readmark.services.base.loading import settled
from readmark.services.reading import screens


@query()
async def viewer(info: Info) -> Viewer:
    return Viewer(scope=await info.context.scope())


@query("Null for what does not exist, and for what the viewer may not read.")
async def node(info: Info, id: strawberry.ID) -> Node | None:
    found: Node | None = await settled(find(await info.context.scope(), id))
    return found


@query("Every forum that the viewer may read, sub-forums too, in display order.")
async def forums(info: Info) -> list[Forum]:
    scope = await info.context.scope()
    return readable_forums(scope, scope.visitor.access.tree.forums)


@query()
async def forum(info: Info, id: strawberry.ID) -> Forum | None:
    found: Forum | None = await settled(find(await info.context.scope(), id, "Forum"))
    return found


@query("The id of a merged topic gives the topic that has its posts.")
async def topic(info: Info, id: strawberry.ID) -> Topic | None:
    scope, (type_name, number) = await info.context.scope(), parse_id(id)
    if type_name != "Topic":
        return None
    fields = node_fields(info)
    if scope.visitor.is_tracked and not FLAG_FIELDS.isdisjoint(fields):
        size = _size_around_first_new(arguments_of(fields.get("posts"), info))
        await screens.open_topic(scope.loaders, scope.visitor, number, size)
    return await settled(find_topic(scope, number))


def _size_around_first_new(arguments: dict[str, Any]) -> int:
    """Zero where `Topic.posts` is asked for any other page."""
    size: int = arguments.pop("first", limits.DEFAULT_PAGE_SIZE)
    return size if arguments == {"aroundFirstNew": True} and 0 <= size <= limits.PAGE_SIZE else 0
