"""What clients show of a list of topics and of an open topic, each from one statement.

The values go into the loaders that the fields ask, which then have nothing left to fetch.
"""

from collections.abc import Sequence

import orjson

from readmark.core import clock
from readmark.models.database import Row
from readmark.models.sql import flags as sql
from readmark.models.sql.authors import AuthorRow
from readmark.models.sql.pages import Page, Pages, Window
from readmark.models.sql.posts import PagedPost, PostRow
from readmark.models.sql.topics import TopicRow
from readmark.services.base.loading import Later, Loaders, settled, then
from readmark.services.base.visitor import Visitor
from readmark.services.content import flags, lookup
from readmark.services.content.flags import NOTHING_NEW, TopicFlags
from readmark.services.notifications import watching
from readmark.services.reading import ignores
from readmark.services.uploads import avatars

_WIDTH = len(TopicRow._fields)

# A visitor, a topic and the size of its page.
_Opening = tuple[Visitor, int, int]


def topic_page(
    loaders: Loaders, visitor: Visitor, page: Page
) -> Later[list[tuple[TopicRow, TopicFlags]]]:
    """`lookup.topic_pages` with each topic's flags, for a tracked visitor."""

    def share(rows: list[Row]) -> list[tuple[TopicRow, TopicFlags]]:
        topics, authors, pictures = [], {}, {}
        counts = page[1] in visitor.access.counted
        for row in rows:
            topic = TopicRow._make(row[:_WIDTH])
            packed, name, kind, avatar_id, few_ignores = row[_WIDTH:]
            topics.append((topic, flags.unpacked(packed) if counts else NOTHING_NEW))
            if name is not None:
                authors[topic.last_author_id] = AuthorRow(topic.last_author_id, name, kind)
                pictures[topic.last_author_id] = avatar_id
        loaders.prime(lookup.authors_by_id, authors)
        loaders.prime(avatars.of_authors, avatars.addresses_of(pictures))
        if rows:
            _share_ignores(loaders, visitor, few_ignores)
        return topics

    return then(loaders.get(_topic_pages, (visitor, page)), share)


async def open_topic(loaders: Loaders, visitor: Visitor, topic_id: int, size: int) -> None:
    """For a tracked visitor, with a page of `size` posts around the first new one.

    A topic that is not listed for them is left to the fields.
    """
    pair = visitor, topic_id
    rows = await settled(loaders.get(_open_topics, (*pair, size)))
    if not rows:
        return
    page = [PagedPost.of(row[:-3]) for row in rows]
    first_new, few_ignores, seen = rows[0][-3:]
    *columns, avatar_id, is_watched, waits, new_count = orjson.loads(seen)
    topic = TopicRow._make(columns)
    by_id: dict[int, TopicRow | None] = {topic_id: topic}
    loaders.prime(lookup.topics_by_id, by_id)
    loaders.prime(avatars.of_authors, avatars.addresses_of({topic.author_id: avatar_id}))
    loaders.prime(watching.are_watched, {pair: bool(is_watched)})
    if not waits:
        loaders.prime(lookup.waiting_posts, {pair: list[PostRow]()})
    _share_ignores(loaders, visitor, few_ignores)
    found, first_new_post = NOTHING_NEW, None
    if first_new is None:
        loaders.prime(lookup.post_pages, {(Window(size), topic_id): page})
    elif topic.forum_id in visitor.access.counted:
        found = TopicFlags(True, first_new == topic.first_position, new_count)
        first_new_post = next(post.row for post in page if post.row.position == first_new)
        window = Window(size, after=(first_new - 1,))
        around = {(window, topic_id): lookup.moved_back(window, page)}
        loaders.prime(lookup.post_pages_around, around)
    loaders.prime(flags.of_topics, {pair: found})
    loaders.prime(flags.first_new_posts, {pair: first_new_post})


def _share_ignores(loaders: Loaders, visitor: Visitor, few: str | None) -> None:
    rows = sorted(orjson.loads(few)) if few else []
    if len(rows) < sql.FEW_IGNORES:
        ignored = dict.fromkeys([(kind, target_id) for _, kind, target_id in rows])
        loaders.prime(ignores.of_visitors, {visitor: ignored})


async def _topic_pages(
    asked: Sequence[tuple[Visitor, Page]],
) -> dict[tuple[Visitor, Page], list[Row]]:
    found: dict[tuple[Visitor, Page], list[Row]] = {}
    for visitor, pages in lookup.grouped(asked).items():
        loaded = await _load(sql.WITH_PAGES_OF_TOPICS, visitor, pages)
        found |= {(visitor, page): rows for page, rows in loaded.items()}
    return found


async def _open_topics(asked: Sequence[_Opening]) -> dict[_Opening, list[Row]]:
    found: dict[_Opening, list[Row]] = {}
    alike = lookup.grouped(((visitor, size), topic_id) for visitor, topic_id, size in asked)
    for (visitor, size), ids in alike.items():
        pages = [(Window(size + 1), topic_id) for topic_id in ids]
        more = {
            "ids": ids,
            "closed": list(visitor.access.tree.forums.keys() - visitor.access.readable),
        }
        loaded = await _load(sql.OPEN_TOPICS, visitor, pages, lead=lookup.lead_for(size), **more)
        found |= {(visitor, topic_id, size): rows for (_, topic_id), rows in loaded.items()}
    return found


async def _load(
    statement: Pages, visitor: Visitor, pages: list[Page], **more: object
) -> dict[Page, list[Row]]:
    with visitor.runtime.meter.flag_computations.time():
        parameters = flags.sql_parameters([visitor]) | {"marker_id": visitor.marker_id}
        return await statement.load(pages, tuple, now=clock.now(), **parameters, **more)
