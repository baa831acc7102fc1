"""Where a request comes from: its address, its scheme and the page that sent it."""

import re
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from aiohttp import web
from strawberry.http.websocket_origin import is_same_origin

from readmark.server.keys import RUNTIME

_Address = IPv4Address | IPv6Address
# Some gateways add the client's port, and put an IPv6 address in brackets.
_WITH_PORT = re.compile(r"\[(.+)\](?::[0-9]+)?|([0-9.]+):[0-9]+")


def client_address(request: web.Request) -> str:
    """The nearest address that is no trusted proxy's. An IPv6 client counts as its /64."""
    proxies = request.app[RUNTIME].settings.trusted_proxies
    forwarded = ",".join(request.headers.getall("X-Forwarded-For", ()))
    return _nearest_client(request.remote or "", forwarded[-500:], proxies if forwarded else ())


@lru_cache(4096)
def _nearest_client(peer: str, forwarded: str, proxies: tuple[Any, ...]) -> str:
    address, hops = _parse(peer), forwarded.split(",")
    while hops and _is_proxy(address, proxies):
        if (earlier := _parse(hops.pop().strip())) is None:
            break
        address = earlier
    if isinstance(address, IPv6Address):
        return str(ip_network((int(address), 64), strict=False)) if int(address) > 1 else "::1"
    return str(address or "")


def _parse(text: str) -> _Address | None:
    if found := _WITH_PORT.fullmatch(text):
        text = found[1] or found[2]
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_proxy(address: _Address | None, proxies: tuple[Any, ...]) -> bool:
    return address is not None and any(address in network for network in proxies)


def is_https(request: web.Request) -> bool:
    settings = request.app[RUNTIME].settings
    if request.secure or (settings.public_url or "").startswith("https:"):
        return True
    is_forwarded = request.headers.get("X-Forwarded-Proto", "").lower().startswith("https")
    return is_forwarded and _is_proxy(_parse(request.remote or ""), settings.trusted_proxies)


def is_allowed_origin(request: web.Request) -> bool:
    origin = request.headers.get("Origin", "").lower()
    return origin in request.app[RUNTIME].settings.allowed_origins


def is_foreign(request: web.Request) -> bool:
    """Whether a page of another origin, and not an allowed one, made a browser send it."""
    headers = request.headers
    site, origin = headers.get("Sec-Fetch-Site"), headers.get("Origin")
    if site == "same-origin" or (origin and is_allowed_origin(request)):
        return False
    if site in ("cross-site", "same-site"):
        return True
    # Browsers leave Sec-Fetch-Site out over plain HTTP, and some do for a WebSocket.
    return origin is not None and not is_same_origin(origin, headers.get("Host"))


async def add_cors_headers(request: web.Request, response: web.StreamResponse) -> None:
    if request.path.split("/")[1:2] not in (["graphql"], ["uploads"]):
        return
    response.headers.add("Vary", "Origin")
    if is_allowed_origin(request):
        response.headers["Access-Control-Allow-Origin"] = request.headers["Origin"]
        response.headers["Access-Control-Allow-Credentials"] = "true"
        if request.method == "OPTIONS":
            asked = request.headers.get("Access-Control-Request-Headers", "")
            response.headers["Access-Control-Allow-Headers"] = asked
            response.headers["Access-Control-Allow-Methods"] = "GET, POST"
            response.headers["Access-Control-Max-Age"] = "7200"
