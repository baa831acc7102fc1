"""Where the addresses of an imported site lead today."""

import re
from collections.abc import Iterator

from readmark.core import paths
from readmark.core.errors import NotFound
from readmark.models.sql import importing as sql
from readmark.models.tables.content import Post, State, Topic
from readmark.models.tables.conversations import Participant
from readmark.models.tables.importing import LeadsTo
from readmark.services.base import imported_sites
from readmark.services.base.visitor import Visitor
from readmark.services.content import address_rules, lookup

_NUMBER = "([0-9]{1,18})"
_SLUG = "[^/]*[^/0-9][^/]*"
_TOPIC = re.compile(rf"/t/(?:{_SLUG}/)?{_NUMBER}(?:/{_NUMBER})?(?:/[a-z]+)?")
_POST = re.compile(rf"/p/{_NUMBER}(?:/[0-9]+)?")
_CATEGORY = re.compile(r"(/c/.+?)(?:/none|/all)?(?:/l/[\w/]+)?")
_PERSON = re.compile(r"/u(?:sers)?/([^/]+)(?:/.*)?")
_THUMBNAIL = re.compile(r"(/uploads/[^/]+)/optimized/(.+/[0-9a-f]{40})_[^/]*?(\.\w+)")
# Pages that every such site had, and that people bookmark.
_COMMON_PAGES = {
    "/latest": "/",
    "/categories": "/",
    "/top": "/",
    "/unread": "/new",
    "/login": "/log-in",
    "/signup": "/register",
    "/latest.rss": "/feed.atom",
}
# It tells nothing of a title or a name.
WORDLESS = re.compile(r"/[tc]/[0-9/]+|/uploads/.*")
# How far on to look for the next post, where the one asked for did not come.
_NEXT_POSTS = 20


async def find(visitor: Visitor, path: str, query: str) -> str:
    """Takes them without percent-encoding.

    An address with a number leads on for everyone, so that a member can log in where it ends. One
    made of words does only for those who may read them, or guesses could be tried against it.
    """
    sites = {key: site for key, site in (await imported_sites.load()).items() if site.whole_at}
    if not sites or not path.isprintable() or not query.isprintable():
        raise NotFound("page")
    if short := _POST.fullmatch(path.rstrip("/")):
        for post in await Post.filter(import_key__in=[f"{key}:post:{short[1]}" for key in sites]):
            return page_of(*await _place_of(post))
    whole = f"{path}?{query}" if query else path
    rewritten = (address_rules.rewritten(site.address_rules, whole) for site in sites.values())
    tried = list(dict.fromkeys([*_spellings(path, query), *filter(None, rewritten)]))
    rows = await sql.OLD_ADDRESSES.rows(paths=tried, sites=[s.number for s in sites.values()])
    for spelling, kind, id_ in sorted(rows, key=lambda row: tried.index(row[0])):
        found = LeadsTo(kind), id_, 0
        if kind == LeadsTo.POST:
            found = await _place_of(await Post.get(id=id_))
        elif kind == LeadsTo.TOPIC:
            found = LeadsTo.TOPIC, await _unmerged(id_), 0
        if not WORDLESS.fullmatch(spelling):
            await _require_seen(visitor, *found)
        return page_of(*found)
    if common := _COMMON_PAGES.get(path.rstrip("/")):
        return common
    raise NotFound("page")


def page_of(kind: int, id_: int, topic_id: int) -> str:
    """Without a title, which the page adds for those who may see it."""
    match kind:
        case LeadsTo.FORUM:
            return paths.forum(id_)
        case LeadsTo.TOPIC:
            return paths.topic(id_)
        case LeadsTo.POST:
            return paths.post(topic_id, id_)
        case LeadsTo.PERSON:
            return paths.person(id_)
        case LeadsTo.CONVERSATION:
            return paths.conversation(id_)
    return f"/uploads/{id_}"


def _spellings(path: str, query: str) -> Iterator[str]:
    """As importers note them, the closest first."""
    bare = re.sub(r"(\.rss|\.json|/)$", "", path)
    if topic := _TOPIC.fullmatch(bare):
        first = int(topic[2] or 1)
        following = range(first, first + _NEXT_POSTS) if first > 1 else ()
        yield from (f"/t/{topic[1]}/{number}" for number in following)
        yield f"/t/{topic[1]}"
    if category := _CATEGORY.fullmatch(bare):
        if number := re.search(f"/{_NUMBER}$", category[1]):
            yield f"/c/{number[1]}"
        yield category[1]
    yield from (f"{path}?{query}", path, bare)
    if person := _PERSON.fullmatch(bare):
        yield f"/u/{person[1].lower()}"
    if thumbnail := _THUMBNAIL.fullmatch(path):
        yield "{}/original/{}{}".format(*thumbnail.groups())
    if path.startswith("/uploads/short-url/"):
        yield path.partition(".")[0]


async def _place_of(post: Post) -> tuple[LeadsTo, int, int]:
    if post.state == State.VISIBLE:
        return LeadsTo.POST, post.id, post.topic_id
    return LeadsTo.TOPIC, await _unmerged(post.topic_id), 0


async def _unmerged(topic_id: int) -> int:
    while into := (topic := await Topic.get(id=topic_id)).merged_into_id:
        topic_id = into
    if topic.state == State.INCOMING:
        raise NotFound("page")
    return topic_id


async def _require_seen(visitor: Visitor, kind: LeadsTo, id_: int, topic_id: int) -> None:
    match kind:
        case LeadsTo.FORUM:
            lookup.require_forum(visitor, id_)
        case LeadsTo.TOPIC | LeadsTo.POST:
            await lookup.require_topic(visitor, topic_id or id_)
        case LeadsTo.PERSON:
            await lookup.require_author(visitor, id_)
        case LeadsTo.CONVERSATION:
            if not await Participant.exists(conversation_id=id_, member_id=visitor.own_id or 0):
                raise NotFound("conversation")
