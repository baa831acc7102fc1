"""A topic, in numbered pages."""

import html
import re
from contextlib import suppress
from typing import Any

import orjson
from aiohttp import web

from readmark.core import paths
from readmark.core.errors import NotFound
from readmark.core.fair import pacing
from readmark.gql.ids import page_cursor
from readmark.models.sql.authors import AuthorRow
from readmark.models.sql.posts import PostRow
from readmark.models.sql.topics import TopicRow
from readmark.server.pages import answering
from readmark.server.pages.answering import Moved, Page
from readmark.server.pages.forums import trail_to
from readmark.server.pages.rendering import timestamp
from readmark.services.base.visitor import Visitor
from readmark.services.content import lookup, permissions, post_text
from readmark.services.posts import public

_DESCRIPTION_LENGTH = 200
_PICTURE = re.compile(r'<img loading="lazy" src="(/uploads/[^"]+)"')


def add_routes(app: web.Application) -> None:
    app.router.add_get("/topics/{id}{slash:/?}", answering.page(_topic))


async def _topic(request: web.Request, guest: Visitor) -> Page:
    topic, target = await _find(request, guest)
    number, count = await _page_number(request, topic, target), public.page_count(topic)
    after, posts = await public.topic_page(guest, topic, number)
    texts = []
    for post in posts:
        texts.append(" ".join(post_text.plain(post.html).split()))
        await pacing.pause()
    path = paths.topic(topic.id, topic.title)
    linked = {1, count, *range(max(1, number - 2), min(count, number + 2) + 1)}
    pages = {each: path if each == 1 else f"{path}?page={each}" for each in sorted(linked)}
    if request.query.get("post") == "last":
        target = posts[-1].row
    picture = _PICTURE.search(posts[0].html)
    values = {
        "topic": topic,
        "posts": posts,
        "target_id": target and target.id,
        "cursor": None if after is None or "post" in request.query else page_cursor((after,)),
        "trail": trail_to(guest, topic.forum_id),
        "can_reply": permissions.refuse_replying(guest, topic) is None,
        "number": number,
        "pages": pages,
        "path": pages[number],
        "description": texts[0][:_DESCRIPTION_LENGTH] + "…" * (len(texts[0]) > _DESCRIPTION_LENGTH),
        "picture": picture and html.unescape(picture[1]),
        "posting": _posting(answering.origin(request) + path, topic, posts, texts),
    }
    return Page("topic.html", values, [post.by for post in posts])


async def _find(request: web.Request, guest: Visitor) -> tuple[TopicRow, PostRow | None]:
    """A post that the address names decides, since it may have left its topic."""
    topic_id, topic, target = paths.number_in("Topic", request.match_info["id"]), None, None
    with suppress(NotFound):
        topic = await lookup.require_topic(guest, topic_id)
    # By this the client brings along a draft that was begun before a merge.
    fragment = f"#merged={topic_id}" if topic and topic.id != topic_id else ""
    if post_id := paths.number_in("Post", request.query.get("post", "")):
        with suppress(NotFound):
            target = await lookup.require_post(guest, post_id)
    if target and (topic is None or topic.id != target.topic_id):
        topic = await lookup.require_topic(guest, target.topic_id)
    if topic is None:
        raise NotFound("topic")
    path = paths.topic(topic.id, topic.title)
    if topic.id != topic_id:
        query = request.rel_url.without_query_params("page").raw_query_string
        raise Moved(path, query, fragment)
    answering.require_path(request, path)
    return topic, target


async def _page_number(request: web.Request, topic: TopicRow, target: PostRow | None) -> int:
    if target:
        return await public.page_with(target)
    if request.query.get("post") == "last":
        return public.page_count(topic)
    asked = request.query.get("page", "1")
    return int(asked) if re.fullmatch("[0-9]{1,9}", asked) else 0


def _posting(url: str, topic: TopicRow, posts: list[public.Post], texts: list[str]) -> str:
    """The page as schema.org describes it, for a script element."""
    comments: list[dict[str, Any]] = []
    posting = {
        "@context": "https://schema.org",
        "@type": "DiscussionForumPosting",
        "headline": topic.title,
        "url": url,
        "mainEntityOfPage": url,
        **_written(topic.author, topic.created_at),
        "commentCount": topic.post_count - 1,
        "comment": comments,
    }
    for (row, *_), text in zip(posts, texts, strict=True):
        said = {"text": text, **_written(row.author, row.created_at)}
        if row.edited_at:
            said["dateModified"] = timestamp(row.edited_at)
        if row.opens_topic:
            posting |= said
        else:
            comments.append({"@type": "Comment", "url": f"{url}?post={row.id}", **said})
    return orjson.dumps(posting).decode().replace("<", r"\u003c")


def _written(author: AuthorRow, at: int) -> dict[str, Any]:
    return {"author": {"@type": "Person", "name": author.name}, "datePublished": timestamp(at)}
