"""What clients show of a list of topics and of an open topic, each from one statement.

The values go into the loaders that the fields ask, which then have nothing left to fetch.
"""

from collections.abc import Sequence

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
_POST_WIDTH = len(PostRow._fields) + 2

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
            packed, name, kind, avatar_id, ignores_nothing = row[_WIDTH:]
            topics.append((topic, flags.unpacked(packed) if counts else NOTHING_NEW))
            if name is not None:
                authors[topic.last_author_id] = AuthorRow(topic.last_author_id, name, kind)
                pictures[topic.last_author_id] = avatar_id
        loaders.prime(lookup.authors_by_id, authors)
        loaders.prime(avatars.of_authors, avatars.addresses_of(pictures))
        if rows and ignores_nothing:
            loaders.prime(ignores.of_visitors, {visitor: ignores.Ignored()})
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
    page, opened = [PagedPost.of(row[:_POST_WIDTH]) for row in rows], rows[0][_POST_WIDTH:]
    topic = TopicRow._make(opened[:_WIDTH])
    _, ignores_nothing, avatar_id, is_watched, waits, new_count, first_new = opened[_WIDTH:]
    by_id: dict[int, TopicRow | None] = {topic_id: topic}
    loaders.prime(lookup.topics_by_id, by_id)
    loaders.prime(avatars.of_authors, avatars.addresses_of({topic.author_id: avatar_id}))
    loaders.prime(watching.are_watched, {pair: bool(is_watched)})
    if not waits:
        loaders.prime(lookup.waiting_posts, {pair: list[PostRow]()})
    if ignores_nothing:
        loaders.prime(ignores.of_visitors, {visitor: ignores.Ignored()})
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
        more = {"ids": ids, "readable": list(visitor.access.readable)}
        loaded = await _load(sql.OPEN_TOPICS, visitor, pages, lead=lookup.lead_for(size), **more)
        found |= {(visitor, topic_id, size): rows for (_, topic_id), rows in loaded.items()}
    return found


async def _load(
    statement: Pages, visitor: Visitor, pages: list[Page], **more: object
) -> dict[Page, list[Row]]:
    with visitor.runtime.meter.flag_computations.time():
        parameters = flags.sql_parameters([visitor])
        return await statement.load(pages, tuple, now=clock.now(), **parameters, **more)
