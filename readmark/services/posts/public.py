"""What anyone may read, for the server's pages, sitemaps and feeds. Nothing here is tracked."""

from collections.abc import Sequence
from typing import NamedTuple

from readmark.core.errors import NotFound
from readmark.core.fair import pacing
from readmark.models.sql import public as sql
from readmark.models.sql.authors import AuthorRow
from readmark.models.sql.pages import Window
from readmark.models.sql.posts import PostRow
from readmark.models.sql.topics import TopicRow
from readmark.services.base.loading import Loaders, settled
from readmark.services.base.visitor import Visitor
from readmark.services.content import lookup, permissions
from readmark.services.posts import reactions
from readmark.services.uploads import avatars, showing

# As in the web client.
PAGE_SIZE = 30
FEED_TOPICS = 30
SITEMAP_TOPICS = 2_000


class Person(NamedTuple):
    author: AuthorRow
    avatar_url: str | None


class Post(NamedTuple):
    row: PostRow
    by: Person
    html: str
    reactions: list[reactions.Tally]


class TopicPage(NamedTuple):
    # The position of the last post on the page before.
    after: int | None
    posts: list[Post]


class Opening(NamedTuple):
    row: PostRow
    title: str
    html: str


def stranger(visitor: Visitor) -> Visitor:
    """A guest without a credential, at the same moment."""
    return Visitor(
        runtime=visitor.runtime,
        client=visitor.client,
        credential=None,
        marker_id=0,
        has_row=False,
        author=None,
        member_id=None,
        counter=visitor.counter,
        version=0,
        seen_at=0,
        access=visitor.access.tree.access(),
        is_banned=False,
    )


def page_count(topic: TopicRow) -> int:
    return (topic.post_count - 1) // PAGE_SIZE + 1


async def page_with(post: PostRow) -> int:
    before: int = await sql.POSTS_BEFORE.value(topic_id=post.topic_id, position=post.position)
    return before // PAGE_SIZE + 1


async def topic_page(guest: Visitor, topic: TopicRow, number: int) -> TopicPage:
    size, after = PAGE_SIZE, None
    if not 1 <= number <= page_count(topic):
        raise NotFound("page")
    if number > 1:
        after = await sql.NTH_POSITION.value(topic_id=topic.id, skipped=(number - 1) * size - 1)
    [loaded] = (
        await lookup.post_pages([(Window(size, None if after is None else (after,)), topic.id)])
    ).values()
    # The topic may have moved since it was loaded.
    found = [post for post in loaded[:size] if permissions.can_see_post(guest, post.row)]
    if not found:
        raise NotFound("topic")
    pictures = avatars.addresses_of({post.row.author_id: post.avatar_id for post in found})
    liked = [(guest, post.row.id) for post in found if post.has_reactions]
    tallies = await reactions.of_posts(liked) if liked else {}
    rows = [post.row for post in found]
    posts = [
        Post(
            row, Person(row.author, pictures[row.author_id]), html, tallies.get((guest, row.id), [])
        )
        for row, html in zip(rows, await _shown(guest, rows), strict=True)
    ]
    return TopicPage(after, posts)


async def last_writers(topics: Sequence[TopicRow]) -> dict[int, Person]:
    """By author."""
    if not (ids := list({topic.last_author_id for topic in topics})):
        return {}
    authors, pictures = await lookup.authors_by_id(ids), await avatars.of_authors(ids)
    return {id_: Person(authors[id_], pictures[id_]) for id_ in ids}


async def newest_topics(guest: Visitor, forum_id: int | None) -> list[Opening]:
    """Of the site, or of a forum and its sub-forums."""
    access = guest.access
    forums = list(access.readable) if forum_id is None else access.readable_below(forum_id)
    found = await sql.NEWEST_OPENINGS.rows(forums=forums, size=FEED_TOPICS)
    rows = [PostRow._make(row[:-1]) for row in found]
    return list(map(Opening, rows, [row[-1] for row in found], await _shown(guest, rows)))


async def rules(guest: Visitor) -> str:
    if not guest.site.rules:
        raise NotFound("page")
    return await settled(showing.shown(guest, Loaders(), guest.site.rules_html))


async def sitemap_parts(guest: Visitor) -> list[tuple[int, int]]:
    """The number of each part that lists a topic, and the time of its latest post."""
    forums = list(guest.access.readable)
    rows = await sql.SITEMAP_PARTS.rows(forums=forums, size=SITEMAP_TOPICS)
    return [(part, at) for part, at in rows]


async def sitemap_part(guest: Visitor, part: int) -> list[tuple[int, str, int]]:
    """Each topic's id, its title and the time of its latest post."""
    size, forums = SITEMAP_TOPICS, list(guest.access.readable)
    rows = await sql.SITEMAP_PART.rows(forums=forums, after=(part - 1) * size, through=part * size)
    if not rows:
        raise NotFound("page")
    return [(id_, title, at) for id_, title, at in rows]


async def _shown(guest: Visitor, posts: Sequence[PostRow]) -> list[str]:
    loaders, done = Loaders(), []
    for html in [showing.shown(guest, loaders, post.body_html) for post in posts]:
        done.append(await settled(html))
        await pacing.pause()
    return done
