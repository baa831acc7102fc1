"""The pages that a browser loads."""

from aiohttp import web
from strawberry.http.ides import get_graphql_ide_html

from readmark.server import callers


def add_routes(app: web.Application) -> None:
    """Called last, so a route here may match any path."""
    app.router.add_get("/", graphiql)


async def graphiql(request: web.Request) -> web.StreamResponse:
    response = web.Response(text=get_graphql_ide_html("graphiql"), content_type="text/html")
    await callers.greet(request, response)
    return response
