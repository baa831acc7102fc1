"""What only programs read: robots.txt, sitemaps and feeds."""

from aiohttp import web

from readmark.core import paths
from readmark.core.fair import pacing
from readmark.server.pages import answering
from readmark.server.pages.answering import origin
from readmark.server.pages.rendering import render, timestamp
from readmark.services.base.visitor import Visitor
from readmark.services.content import lookup
from readmark.services.posts import public

# A crawler that runs scripts is kept from the API, so it is left with the page and its links.
_CLOSED = "/graphql", "/search", "/log-in", "/register"
_XML, _ATOM = "application/xml", "application/atom+xml"


def add_routes(app: web.Application) -> None:
    app.router.add_get("/robots.txt", _robots)
    for path, make, content_type in (
        ("/sitemap.xml", _sitemap, _XML),
        ("/sitemap-forums.xml", _sitemap_of_forums, _XML),
        ("/sitemap-topics-{part:[1-9][0-9]{0,11}}.xml", _sitemap_of_topics, _XML),
        ("/feed.atom", _feed, _ATOM),
        ("/forums/{id}/feed.atom", _feed, _ATOM),
    ):
        app.router.add_get(path, answering.document(make, content_type))


async def _robots(request: web.Request) -> web.StreamResponse:
    """It needs no database, since a crawler that cannot get it stays away."""
    lines = ["User-agent: *", *(f"Disallow: {path}" for path in _CLOSED)]
    text = "\n".join([*lines, "", f"Sitemap: {origin(request)}/sitemap.xml", ""])
    return web.Response(body=text.encode(errors="replace"), content_type="text/plain")


async def _sitemap(request: web.Request, guest: Visitor) -> str:
    parts = await public.sitemap_parts(guest)
    return render("sitemap_index.xml", guest.site, origin=origin(request), parts=parts)


async def _sitemap_of_forums(request: web.Request, guest: Visitor) -> str:
    forums = [f for f in guest.access.tree.forums.values() if f.id in guest.access.readable]
    listed = [("/", None), *((paths.forum(forum.id, forum.title), None) for forum in forums)]
    return render("sitemap.xml", guest.site, origin=origin(request), listed=listed)


async def _sitemap_of_topics(request: web.Request, guest: Visitor) -> str:
    listed = []
    for topic_id, title, at in await public.sitemap_part(guest, int(request.match_info["part"])):
        listed.append((paths.topic(topic_id, title), timestamp(at)))
        await pacing.pause()
    return render("sitemap.xml", guest.site, origin=origin(request), listed=listed)


async def _feed(request: web.Request, guest: Visitor) -> str:
    """A forum's has no title in its own address, so that a rename does not move it."""
    forum = None
    if named := request.match_info.get("id"):
        forum = lookup.require_forum(guest, paths.number_in("Forum", named))
    entries = await public.newest_topics(guest, forum.id if forum else None)
    return render(
        "feed.xml",
        guest.site,
        origin=origin(request),
        forum=forum,
        forums=guest.access.tree.forums,
        entries=entries,
        updated=max((each.row.edited_at or each.row.created_at for each in entries), default=0),
    )
