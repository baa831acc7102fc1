"""Finding forums, topics, posts and authors. Functions that take a list are for `Loaders`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from readmark.core import clock, limits
from readmark.core.errors import NotFound
from readmark.models.sql import authors, posts, topics
from readmark.models.sql.authors import AuthorRow, Ban
from readmark.models.sql.pages import HIGHEST, Page, Window
from readmark.models.sql.posts import PagedPost, PostRow, RevisionRow
from readmark.models.sql.topics import TopicRow
from readmark.models.tables.content import State
from readmark.services.base.access import ForumRow
from readmark.services.base.visitor import Visitor
from readmark.services.content import permissions

K = TypeVar("K")
T = TypeVar("T")
Item = TypeVar("Item", AuthorRow, TopicRow, PostRow)


def grouped(pairs: Iterable[tuple[K, T]]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = defaultdict(list)
    for key, item in pairs:
        groups[key].append(item)
    return groups


def _by_id(ids: Sequence[int], items: Iterable[Item]) -> dict[int, Item | None]:
    return dict.fromkeys(ids) | {item.id: item for item in items}


async def authors_by_id(ids: Sequence[int]) -> dict[int, AuthorRow]:
    return {row[0]: AuthorRow._make(row) for row in await authors.BY_ID.rows(ids=list(ids))}


async def current_ban(author_id: int) -> Ban | None:
    row = await authors.BAN.row(id=author_id, now=clock.now())
    return Ban._make(row) if row else None


async def topics_by_id(ids: Sequence[int]) -> dict[int, TopicRow | None]:
    return _by_id(ids, map(TopicRow._make, await topics.BY_ID.rows(ids=list(ids))))


async def posts_by_id(ids: Sequence[int]) -> dict[int, PostRow | None]:
    return _by_id(ids, map(PostRow._make, await posts.BY_ID.rows(ids=list(ids))))


async def stored_post(post_id: int) -> PostRow:
    """A post that is known to exist, whoever may see it."""
    return PostRow._make((await posts.BY_ID.rows(ids=[post_id]))[0])


async def known_authors(
    pairs: Sequence[tuple[Visitor, int]],
) -> dict[tuple[Visitor, int], AuthorRow | None]:
    known: dict[tuple[Visitor, int], AuthorRow | None] = dict.fromkeys(pairs)
    for visitor, ids in grouped(pairs).items():
        for row in await authors.KNOWN.rows(
            ids=ids,
            own=visitor.author_id,
            readable=list(visitor.access.readable),
            moderated=list(visitor.access.moderated),
        ):
            known[visitor, row[0]] = AuthorRow._make(row)
    return known


async def topic_pages(asked: Sequence[Page]) -> dict[Page, list[TopicRow]]:
    """Takes forums."""
    return await topics.IN_FORUMS.load(asked, TopicRow._make)


async def post_pages(asked: Sequence[Page]) -> dict[Page, list[PagedPost]]:
    """Takes topics."""
    return await posts.IN_TOPICS.load(asked, PagedPost.of, now=clock.now())


async def post_pages_around(asked: Sequence[Page]) -> dict[Page, tuple[Window, list[PagedPost]]]:
    """Takes topics. Each window moves back by a fifth, and is returned with its `post_pages`."""
    found = {}
    for size, pages in grouped((page[0].size, page) for page in asked).items():
        wider = [(window._replace(size=size + 1), topic_id) for window, topic_id in pages]
        loaded = await posts.IN_TOPICS_WITH_LEAD.load(
            wider, PagedPost.of, lead=lead_for(size), now=clock.now()
        )
        for page, rows in zip(pages, loaded.values(), strict=True):
            found[page] = moved_back(page[0], rows)
    return found


def lead_for(size: int) -> int:
    """One post more at the start tells where the page begins, if not with the topic."""
    return size // 5 + 1


def moved_back(window: Window, rows: list[PagedPost]) -> tuple[Window, list[PagedPost]]:
    """Takes the rows of a window that is one wider, and starts early by its lead."""
    lead = lead_for(window.size)
    if len(rows) >= lead and (rows[lead - 1].row.position,) <= (window.after or ()):
        return Window(window.size, after=(rows[0].row.position or 0,)), rows[1:]
    return Window(window.size), rows


async def waiting_posts(
    pairs: Sequence[tuple[Visitor, int]],
) -> dict[tuple[Visitor, int], list[PostRow]]:
    """Takes topics."""
    waiting: dict[tuple[Visitor, int], list[PostRow]] = {pair: [] for pair in pairs}
    if len({visitor for visitor, _ in pairs}) > 1:
        # In a round of events, most topics have none, and most visitors could see none.
        rows = await posts.WAITING_AUTHORS.rows(ids=list({topic_id for _, topic_id in pairs}))
        authors = {(topic_id, author_id) for topic_id, author_id in rows}
        with_any = {topic_id for topic_id, _ in authors}
        pairs = [
            (v, id_)
            for v, id_ in pairs
            if id_ in with_any and (v.access.moderated or (id_, v.author_id) in authors)
        ]
    for visitor, ids in grouped(pairs).items():
        for row in await posts.WAITING_IN_TOPICS.rows(
            ids=ids,
            author_id=visitor.author_id,
            moderated=list(visitor.access.moderated),
            most=limits.WAITING_POSTS,
        ):
            post = PostRow._make(row)
            waiting[visitor, post.topic_id].append(post)
    return waiting


async def revisions(post_ids: Sequence[int]) -> dict[int, list[RevisionRow]]:
    window = Window(limits.DEFAULT_PAGE_SIZE - 1)
    pages = await posts.REVISIONS.load([(window, post) for post in post_ids], RevisionRow._make)
    return {post_id: page for (_, post_id), page in pages.items()}


async def latest_topics(forum_ids: Sequence[int]) -> dict[int, TopicRow | None]:
    tops = Window(0), Window(0, after=(0, HIGHEST, HIGHEST))  # Of the pinned ones, and of the rest.
    pages = await topic_pages([(top, forum_id) for forum_id in forum_ids for top in tops])
    return {
        forum_id: max(
            (topic for top in tops for topic in pages[top, forum_id]),
            key=lambda topic: topic.last_position,
            default=None,
        )
        for forum_id in forum_ids
    }


async def topic_counts(forum_ids: Sequence[int]) -> dict[int, int]:
    rows = await topics.COUNT_IN_FORUMS.rows(ids=list(forum_ids))
    return dict.fromkeys(forum_ids, 0) | {row[0]: row[1] for row in rows}


async def unlisted_topic_counts(asked: Sequence[tuple[int, State]]) -> dict[tuple[int, State], int]:
    """Takes a forum, with the state of waiting or of deleted topics."""
    rows = await topics.COUNT_UNLISTED.rows(ids=[forum_id for forum_id, _ in asked])
    return dict.fromkeys(asked, 0) | {(row[0], State(row[1])): row[2] for row in rows}


async def latest_among(topic_ids: list[int], window: Window) -> list[TopicRow]:
    rows = await topics.LATEST_AMONG.rows(
        ids=topic_ids, below=window.after[0] if window.after else HIGHEST, size=window.size + 1
    )
    return list(map(TopicRow._make, rows))


def require_forum(visitor: Visitor, forum_id: int) -> ForumRow:
    if forum_id not in visitor.access.readable:
        raise NotFound("forum")
    return visitor.access.tree.forums[forum_id]


async def require_author(visitor: Visitor, author_id: int) -> AuthorRow:
    author = (await known_authors([(visitor, author_id)]))[visitor, author_id]
    if author is None:
        raise NotFound("author")
    return author


async def require_topic(visitor: Visitor, topic_id: int, *, lock: bool = False) -> TopicRow:
    """The id of a merged topic leads to the topic that has its posts."""
    row = await (topics.LOCK.row(id=topic_id) if lock else topics.BY_ID.row(ids=[topic_id]))
    topic = TopicRow._make(row) if row else None
    if topic and topic.merged_into_id:
        return await require_topic(visitor, topic.merged_into_id, lock=lock)
    if topic is None or not permissions.can_see_topic(visitor, topic):
        raise NotFound("topic")
    return topic


async def require_post(
    visitor: Visitor, post_id: int, *, lock: bool = False, deleted_too: bool = False
) -> PostRow:
    """`lock` locks its topic."""
    if lock:
        await topics.LOCK_OF_POST.run(post_id=post_id)
    post = (await posts_by_id([post_id]))[post_id]
    if post is None or not (
        permissions.can_see_post(visitor, post)
        or (deleted_too and permissions.can_see_deleted(visitor, post))
    ):
        raise NotFound("post")
    return post
