"""The index, and a forum's list of topics."""

from operator import attrgetter
from typing import NamedTuple

from aiohttp import web

from readmark.core import paths
from readmark.core.errors import NotFound
from readmark.gql import pages
from readmark.gql.ids import page_cursor
from readmark.models.sql.topics import TopicRow
from readmark.server.pages import answering
from readmark.server.pages.answering import Page
from readmark.services.base.access import ForumRow
from readmark.services.base.visitor import Visitor
from readmark.services.content import lookup, permissions
from readmark.services.posts import public


class Listed(NamedTuple):
    forum: ForumRow
    children: list[ForumRow]
    own_topics: int
    all_topics: int
    latest: TopicRow | None


def add_routes(app: web.Application) -> None:
    app.router.add_get("/", answering.page(_index))
    app.router.add_get("/forums/{id}{slash:/?}", answering.page(_forum))


def trail_to(guest: Visitor, forum_id: int | None) -> list[ForumRow]:
    tree = guest.access.tree
    return [tree.forums[above] for above in tree.lineage[forum_id]]


async def _index(request: web.Request, guest: Visitor) -> Page:
    listed = await _listed(guest, list(guest.access.readable))
    # As in the client, a forum that holds only other forums is a heading over them.
    sections: list[tuple[ForumRow | None, list[Listed]]] = []
    for forum in guest.access.children(None):
        own = listed[forum.id]
        if own.children and not own.own_topics:
            sections.append((forum, [listed[child.id] for child in own.children]))
        elif sections and not sections[-1][0]:
            sections[-1][1].append(own)
        else:
            sections.append((None, [own]))
    writers = await public.last_writers([each.latest for each in listed.values() if each.latest])
    values = {"sections": sections, "writers": writers, "path": "/"}
    return Page("index.html", values, writers.values())


async def _forum(request: web.Request, guest: Visitor) -> Page:
    forum = lookup.require_forum(guest, paths.number_in("Forum", request.match_info["id"]))
    path = paths.forum(forum.id, forum.title)
    answering.require_path(request, path)
    after, before = request.query.get("after"), request.query.get("before")
    window = pages.window(3, None, after, None, before)._replace(size=public.PAGE_SIZE)
    [rows] = (await lookup.topic_pages([(window, forum.id)])).values()
    page = pages.connection(window, rows, attrgetter("place_in_forum"), lambda row: row)
    topics = page.nodes
    if not topics and (after or before):
        raise NotFound("page")
    listed = await _listed(guest, guest.access.readable_below(forum.id)[1:])
    children = [listed[child.id] for child in guest.access.children(forum.id)]
    writers = await public.last_writers(topics + [each.latest for each in children if each.latest])

    def address(name: str, index: int) -> str:
        return f"{path}?{name}={page_cursor(topics[index].place_in_forum)}"

    own = f"{path}?after={after}" if after else f"{path}?before={before}"
    values = {
        "forum": forum,
        "children": children,
        "topics": topics,
        "writers": writers,
        "trail": trail_to(guest, forum.parent_id),
        "can_write": permissions.refuse_writing(guest, forum.id) is None,
        "path": own if page.has_previous else path,
        "previous": page.has_previous and address("before", 0),
        "next": page.has_next and address("after", -1),
    }
    return Page("forum.html", values, writers.values())


async def _listed(guest: Visitor, ids: list[int]) -> dict[int, Listed]:
    """`ids` has each of its forums' sub-forums too."""
    if not ids:
        return {}
    access = guest.access
    counts, latest = await lookup.topic_counts(ids), await lookup.latest_topics(ids)
    return {
        id_: Listed(
            access.tree.forums[id_],
            access.children(id_),
            counts[id_],
            sum(counts[below] for below in access.readable_below(id_)),
            latest[id_],
        )
        for id_ in ids
    }
