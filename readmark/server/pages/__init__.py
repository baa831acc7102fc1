"""What browsers and crawlers load: pages with their content, the web client, sitemaps and feeds."""

from aiohttp import web

from readmark.server.pages import built, crawling, forums, topics, views
from readmark.server.pages.built import STATIC
from readmark.server.pages.views import graphiql, not_found

__all__ = ["STATIC", "add_routes", "graphiql", "not_found"]


def add_routes(app: web.Application) -> None:
    """Called last, because it ends with a route that matches any path."""
    for module in built, crawling, forums, topics, views:
        module.add_routes(app)
