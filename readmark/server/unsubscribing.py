"""One-click unsubscribing, as in RFC 8058. A GET of the same address is the web client's page."""

from contextlib import suppress
from http import HTTPStatus

from aiohttp import web

from readmark.core.errors import BadInput, Unavailable
from readmark.server import callers
from readmark.server.keys import RUNTIME
from readmark.services.base import language, site_settings
from readmark.services.telling.mailing import choices


def add_routes(app: web.Application) -> None:
    app.router.add_post("/unsubscribe", _unsubscribe)


async def _unsubscribe(request: web.Request) -> web.StreamResponse:
    runtime, client = request.app[RUNTIME], callers.caller_of(request).client
    site = runtime.trees.latest.site
    with suppress(Unavailable):
        site = await site_settings.load()
    words = language.words_for(site, None, client.language)
    status, text = HTTPStatus.OK, words.gettext("You are unsubscribed.")
    try:
        await choices.unsubscribe(runtime, request.query.get("token", ""))
    except BadInput:
        status = HTTPStatus.BAD_REQUEST
        text = words.gettext("This link does not work. Turn mail off in the forum's settings.")
    except Unavailable:
        status = HTTPStatus.SERVICE_UNAVAILABLE
        text = words.gettext("The forum cannot do this just now. Try again in a moment.")
    return web.Response(status=status, text=text, headers={"Content-Language": words.language})
