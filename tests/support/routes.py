"""Which of the application's HTTP routes a test has visited."""

from aiohttp.test_utils import make_mocked_request


def routes_of(app):
    """HEAD has the handler of GET, and OPTIONS has no body."""
    return [route for route in app.router.routes() if route.method not in ("HEAD", "OPTIONS")]


async def unvisited(app, requests):
    """The routes that none of these pairs of method and address leads to."""
    left = set(routes_of(app))
    for method, address in requests:
        left.discard((await app.router.resolve(make_mocked_request(method, address))).route)
    return sorted(f"{route.method} {route.resource.canonical}" for route in left)
