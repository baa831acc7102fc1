"""The files that are built from web/."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from aiohttp import web

from readmark.server import origins

STATIC = Path(__file__).parents[2] / "static"

_ICON = re.compile(r'<link rel="icon" href="([^"]+)"[^>]*>')
_LOADING_TAG = re.compile(r'<link (?!rel="icon")[^>]*>|<script .*?</script>')


class Client(NamedTuple):
    # What loads it, from the head of its index.html.
    tags: str
    icon: str
    # The fonts' addresses for Latin and for Cyrillic letters.
    fonts: dict[str, list[str]]


def add_routes(app: web.Application) -> None:
    app.router.add_get("/assets/{name}", _asset)
    app.router.add_get("/served.js", _served_script)
    app.router.add_get("/embed.js", _embed_script)
    app.router.add_get("/embed.json", _embed_verdict)


def page(name: str) -> str | None:
    """None until it is built."""
    file = STATIC / name
    return _read(file, file.stat().st_mtime_ns) if file.is_file() else None


def client() -> Client | None:
    return _client_in(text) if (text := page("index.html")) else None


@lru_cache(4)
def _read(file: Path, changed_at: int) -> str:
    return file.read_text("utf-8")


@lru_cache(1)
def _client_in(index: str) -> Client:
    fonts = {
        script: sorted(f"/assets/{file.name}" for file in STATIC.glob(f"assets/*-{script}-wght-*"))
        for script in ("latin", "cyrillic")
    }
    return Client("\n".join(_LOADING_TAG.findall(index)), _ICON.findall(index)[0], fonts)


async def _served_script(request: web.Request) -> web.StreamResponse:
    headers = {"Cache-Control": "public, max-age=3600", "X-Content-Type-Options": "nosniff"}
    return web.FileResponse(STATIC / "served.js", headers=headers)


async def _embed_script(request: web.Request) -> web.StreamResponse:
    """Any page may load it, so that it can say what is wrong on one that is not allowed."""
    headers = {
        "Access-Control-Allow-Origin": "*",
        "Cache-Control": "public, max-age=300",
        "Content-Type": "text/javascript; charset=utf-8",
        "X-Content-Type-Options": "nosniff",
    }
    return web.FileResponse(STATIC / "embed.js", headers=headers)


async def _embed_verdict(request: web.Request) -> web.StreamResponse:
    """A browser does not tell a script whether it was refused or the server is down."""
    return web.json_response(
        {"isOriginAllowed": not origins.is_foreign(request)},
        headers={"Access-Control-Allow-Origin": "*", "Cache-Control": "no-store"},
    )


async def _asset(request: web.Request) -> web.StreamResponse:
    name = request.match_info["name"]
    file = STATIC / "assets" / name
    if not (re.fullmatch(r"[\w.-]{1,200}", name, re.ASCII) and file.is_file()):
        raise web.HTTPNotFound
    # Its name holds a hash of its content.
    cache = "public, max-age=31536000, immutable"
    return web.FileResponse(
        file, headers={"Cache-Control": cache, "X-Content-Type-Options": "nosniff"}
    )
