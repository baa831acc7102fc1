"""The rules, and the addresses at which the web client or GraphiQL comes without content."""

import secrets

from aiohttp import web

from readmark.core import paths
from readmark.core.errors import NotFound
from readmark.server import callers, old_addresses
from readmark.server.pages import answering, built
from readmark.server.pages.answering import Page
from readmark.services.base.visitor import Visitor
from readmark.services.content import lookup
from readmark.services.posts import public

# The routes of web/src that exist on every site, as patterns.
VIEWS = (
    "new|search|unpublished|notifications",
    "log-in(/host|/provider)?|register|forgot-password|reset-password|confirm-email|unsubscribe",
    "settings(/(ignored|account|mail|devices))?",
    "messages(/new)?",
    "moderation(/(reports|deleted|log))?",
    "admin(/(site|keys|forums|groups|members|outbox|statistics|webhooks(/[^/]+)?))?",
)
# Such a page is worth more than its cookie, which the client's startVisit also brings.
_GREETING_SECONDS = 2


def add_routes(app: web.Application) -> None:
    app.router.add_get("/rules{slash:/?}", answering.page(_rules))
    app.router.add_get("/people/{id}", answering.page(_person))
    app.router.add_get("/forums/{id}/new-topic", answering.page(_new_topic))
    app.router.add_get(f"/{{view:(?:{'|'.join(VIEWS)})/?}}", _view)
    app.router.add_get(r"/{unknown:[\s\S]*}", _unknown)


async def graphiql(request: web.Request) -> web.StreamResponse:
    if (text := built.page("graphiql.html")) is None:
        return await _view(request)
    response, nonce = await _greeted(request), secrets.token_urlsafe(16)
    # Its style sheet has its fonts inside.
    answering.set_policy(response, answering.latest_site(request), f"nonce-{nonce}", fonts="data:")
    response.text = text.replace("{nonce}", nonce)
    return response


async def _view(request: web.Request, status: int = 200) -> web.StreamResponse:
    response = await _greeted(request)
    response.set_status(status)
    answering.write_client(request, response)
    return response


async def not_found(request: web.Request) -> web.StreamResponse:
    return await _view(request, 404)


async def _unknown(request: web.Request) -> web.StreamResponse:
    async def redirect(_: web.Response) -> None:
        raise answering.Moved(await old_addresses.today(request), "")

    response = answering.html_response()
    if not await answering.attempt(request, response, redirect):
        if response.status == 404:
            return await not_found(request)
        answering.write_client(request, response)
    return response


async def _greeted(request: web.Request) -> web.Response:
    async def greet(response: web.Response) -> None:
        await callers.greet(request, response)

    response = answering.html_response()
    if not await answering.attempt(request, response, greet, _GREETING_SECONDS):
        return answering.html_response()
    return response


async def _rules(request: web.Request, guest: Visitor) -> Page:
    return Page("rules.html", {"html": await public.rules(guest), "path": "/rules"})


async def _person(request: web.Request, guest: Visitor) -> Page:
    type_name, number = paths.parse_id(request.match_info["id"])
    if type_name != "Author":
        raise NotFound("author")
    await lookup.require_author(guest, number)
    return Page()


async def _new_topic(request: web.Request, guest: Visitor) -> Page:
    lookup.require_forum(guest, paths.number_in("Forum", request.match_info["id"]))
    return Page()
