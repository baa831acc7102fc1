"""What a supervisor or a load balancer asks."""

from aiohttp import web


def add_routes(app: web.Application) -> None:
    app.router.add_get("/healthz", is_alive)


async def is_alive(_request: web.Request) -> web.Response:
    return web.json_response({"status": "ok"})
