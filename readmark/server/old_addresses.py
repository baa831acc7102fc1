"""Permanent redirects from the addresses of an imported site."""

from urllib.parse import unquote

from aiohttp import web

from readmark.core.errors import Unauthenticated
from readmark.server import callers
from readmark.services.base import identify
from readmark.services.content import old_addresses


async def today(request: web.Request) -> str:
    """Raises NotFound for any other address."""
    caller = callers.caller_of(request, is_page=True)
    caller.gets_credential = caller.takes_cookie = False
    try:
        visitor = await caller.identify()
    except Unauthenticated:
        visitor = await identify.untracked(caller.runtime, caller.client)
    query = unquote(request.rel_url.raw_query_string)
    return await old_addresses.find(visitor, request.path, query)
