"""Credentials as HTTP carries them."""

from functools import lru_cache

import crawleruseragents
from aiohttp import web

from readmark.core import languages
from readmark.gql.context import Caller
from readmark.server import origins
from readmark.server.keys import HUB, RUNTIME
from readmark.services.accounts import sessions
from readmark.services.base import identify
from readmark.services.base.visitor import Client, Visitor

COOKIE = "readmark"
# The longest that browsers allow. The server decides when a credential ends.
_COOKIE_SECONDS = 400 * 24 * 3600


@lru_cache(1024)
def is_crawler(user_agent: str) -> bool:
    return not user_agent or bool(crawleruseragents.is_crawler(user_agent))


def caller_of(request: web.Request, *, is_page: bool = False) -> Caller:
    """A link from another site may open a page with the cookie, but no operation."""
    user_agent = request.headers.get("User-Agent", "")[:512]
    language = languages.of_browser(request.headers.get("Accept-Language", "")[:256])
    client = Client(origins.client_address(request), user_agent, language)
    caller = Caller(request.app[RUNTIME], request.app[HUB], client)
    cookie = request.cookies.get(COOKIE) or None
    # Another scheme belongs to a proxy in front of the server.
    scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
    is_foreign = not is_page and origins.is_foreign(request)
    if scheme.lower() == "bearer":
        caller.token = bearer.strip()
        caller.takes_cookie = not is_foreign and cookie in (None, caller.token)
    elif is_foreign:
        caller.gets_credential, caller.is_forgeable = False, cookie is not None
    else:
        caller.token, caller.by_cookie, caller.takes_cookie = cookie, cookie is not None, True
        caller.gets_credential = cookie is not None or not is_crawler(user_agent)
    return caller


def set_cookie(request: web.Request, response: web.StreamResponse, caller: Caller) -> None:
    if caller.token and caller.has_new_token and caller.takes_cookie:
        response.set_cookie(
            COOKIE,
            caller.token,
            max_age=_COOKIE_SECONDS,
            httponly=True,
            samesite="Lax",
            secure=origins.is_https(request) or None,
        )


async def greet(request: web.Request, response: web.StreamResponse) -> Visitor:
    """For an HTML page: give, renew or replace the cookie, as startVisit does."""
    caller = caller_of(request, is_page=True)
    # A browser holds its cookie back from another site's frame, and a new one would replace it.
    is_framed = request.headers.get("Sec-Fetch-Dest", "document") != "document"
    if caller.gets_credential and not is_framed and (caller.by_cookie or caller.token is None):
        visitor = caller.become(sessions.renewed(await caller.identify_or_replace()))
        set_cookie(request, response, caller)
        return visitor
    return await identify.untracked(caller.runtime, caller.client)
