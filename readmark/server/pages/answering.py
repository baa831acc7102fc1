"""How every page is answered: as for a stranger, within the caller's share, and with an ETag."""

import asyncio
from base64 import b64encode
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any
from urllib.parse import unquote

from aiohttp import web
from aiohttp.typedefs import Handler

from readmark.core import accent
from readmark.core.errors import BadInput, NotFound, RateLimited, TooComplex, Unavailable
from readmark.server import callers, origins
from readmark.server.keys import RUNTIME
from readmark.server.pages import built, rendering
from readmark.services.base import identify
from readmark.services.base.site_settings import SiteSettings
from readmark.services.base.visitor import Visitor
from readmark.services.posts import public

_PATIENCE_SECONDS = 10
_RETRY_SECONDS = 30
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' '{style}'; img-src {pictures}; "
    "font-src {fonts}; connect-src 'self'; base-uri 'none'; form-action 'self'; "
    "manifest-src 'self'; frame-ancestors 'none'"
)


@dataclass
class Page:
    """Without arguments, the web client alone."""

    template: str = "layout.html"
    values: dict[str, Any] = field(default_factory=dict)
    # Those whose avatars it shows.
    people: Iterable[public.Person] = ()


class Moved(Exception):
    def __init__(self, path: str, query: str, fragment: str = "") -> None:
        self.address = f"{path}?{query}{fragment}" if query else path + fragment


_Fill = Callable[[web.Response], Coroutine[Any, Any, None]]


def page(make: Callable[[web.Request, Visitor], Awaitable[Page]]) -> Handler:
    """If it is not found or fails, the client is sent alone, since it may fare better."""

    async def handle(request: web.Request) -> web.StreamResponse:
        async def fill(response: web.Response) -> None:
            guest = public.stranger(await callers.greet(request, response))
            _write(request, response, guest.site, await make(request, guest))

        response = html_response()
        if not await attempt(request, response, fill):
            write_client(request, response)
        return _unless_known(request, response)

    return handle


def document(make: Callable[[web.Request, Visitor], Awaitable[str]], content_type: str) -> Handler:
    """For programs, which get no cookie."""

    async def handle(request: web.Request) -> web.StreamResponse:
        async def fill(response: web.Response) -> None:
            client = callers.caller_of(request).client
            text = await make(request, await identify.untracked(request.app[RUNTIME], client))
            response.body = text.encode(errors="replace")
            response.content_type, response.charset = content_type, "utf-8"

        headers = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}
        response = web.Response(headers=headers)
        if not await attempt(request, response, fill):
            response.text = response.reason
        return _unless_known(request, response)

    return handle


def html_response() -> web.Response:
    """Private, because it may carry a cookie."""
    headers = {
        "Cache-Control": "private, no-cache",
        "Referrer-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
    }
    return web.Response(content_type="text/html", charset="utf-8", headers=headers)


async def attempt(
    request: web.Request, response: web.Response, fill: _Fill, seconds: float = _PATIENCE_SECONDS
) -> bool:
    """Returns whether the response is complete. If not, it has its status and wants a body."""
    caller = callers.caller_of(request, is_page=True)
    shares = caller.runtime.limiter.shares
    try:
        async with asyncio.timeout(seconds):
            await shares.run(caller.client.address, caller.token, lambda: fill(response))
    except Moved as moved:
        response.set_status(301)
        response.headers["Location"] = moved.address
    except (NotFound, BadInput):
        response.set_status(404)
    except RateLimited as error:
        response.set_status(429)
        response.headers["Retry-After"] = str(error.extensions["retryAfter"])
    except (Unavailable, TooComplex, TimeoutError):
        response.set_status(503)
        response.headers["Retry-After"] = str(_RETRY_SECONDS)
    return response.status < 400


def require_path(request: web.Request, path: str) -> None:
    """Call it once the stranger is known to see the title that `path` holds."""
    if request.path != unquote(path):
        raise Moved(path, request.rel_url.raw_query_string)


def origin(request: web.Request) -> str:
    if public_url := request.app[RUNTIME].settings.public_url:
        return public_url.rstrip("/")
    return f"{'https' if origins.is_https(request) else 'http'}://{request.host}"


def latest_site(request: web.Request) -> SiteSettings:
    return request.app[RUNTIME].trees.latest.site


def write_client(request: web.Request, response: web.Response) -> None:
    _write(request, response, latest_site(request), Page())


def set_policy(response: web.Response, site: SiteSettings, style: str, fonts: str) -> None:
    pictures = " ".join(["'self' blob:", *(f"https://{host}" for host in site.picture_hosts)])
    policy = _POLICY.format(style=style, pictures=pictures, fonts=fonts)
    response.headers["Content-Security-Policy"] = policy


def _write(request: web.Request, response: web.Response, site: SiteSettings, page: Page) -> None:
    style = _style(site, page.people)
    text = rendering.render(
        page.template,
        site,
        client=built.client(),
        origin=origin(request),
        status=response.status,
        style=style,
        **page.values,
    )
    response.body = text.encode(errors="replace")
    # By its hash, since a nonce would differ between a kept page and the headers of its 304.
    digest = b64encode(sha256(style.encode()).digest()).decode()
    set_policy(response, site, style=f"sha256-{digest}", fonts="'self'")


def _style(site: SiteSettings, people: Iterable[public.Person]) -> str:
    hues = sorted({rendering.hue(person.author.name) for person in people})
    rules = [f".hue-{hue}{{--hue:{hue}}}" for hue in hues]
    if site.accent_color:
        light, dark = (accent.shades(site.accent_color, is_dark=it) for it in (False, True))
        shades = zip(("accent", "accent-soft", "accent-fill"), light, dark, strict=True)
        rules += [f"html:root{{--{name}:light-dark({one},{other})}}" for name, one, other in shades]
    return "".join(rules)


def _unless_known(request: web.Request, response: web.Response) -> web.Response:
    """The ETag is the body's hash, so it moves with all that is shown and with nothing else."""
    if response.status == 200 and isinstance(response.body, bytes):
        response.etag = tag = sha256(response.body).hexdigest()[:32]
        if any(known.value in (tag, "*") for known in request.if_none_match or ()):
            response.set_status(304)
            response.body = None
    return response
