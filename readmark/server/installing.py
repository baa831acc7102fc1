"""What a phone needs to install the web client: the manifest, the icon and the service worker."""

from contextlib import suppress

from aiohttp import web

from readmark.core.errors import Unavailable
from readmark.server.keys import RUNTIME
from readmark.server.pages import STATIC
from readmark.services.base import site_settings

_HEADERS = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}


def add_routes(app: web.Application) -> None:
    app.router.add_get("/manifest.webmanifest", _manifest)
    app.router.add_get(r"/{name:service-worker\.js|app-icon\.png}", _file)


async def _manifest(request: web.Request) -> web.StreamResponse:
    site = request.app[RUNTIME].trees.latest.site
    with suppress(Unavailable):
        site = await site_settings.load()
    icon = {"src": "/app-icon.png", "type": "image/png", "sizes": "512x512"}
    icons = [icon | {"purpose": purpose} for purpose in ("any", "maskable")]
    if site.icon_url:
        icons = [{"src": site.icon_url, "type": "image/webp", "sizes": "256x256"}]
    manifest = {
        "id": "/",
        "name": site.name,
        "description": site.description,
        "lang": site.language,
        "start_url": "/",
        "display": "standalone",
        "icons": icons,
        **({"theme_color": site.accent_color} if site.accent_color else {}),
    }
    return web.json_response(manifest, content_type="application/manifest+json", headers=_HEADERS)


async def _file(request: web.Request) -> web.StreamResponse:
    return web.FileResponse(STATIC / request.match_info["name"], headers=_HEADERS)
