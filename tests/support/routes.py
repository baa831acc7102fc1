"""For tests that visit all of the application's HTTP routes."""

from aiohttp.test_utils import make_mocked_request

from readmark.models import database
from readmark.models.tables.importing import LeadsTo, OldAddress
from readmark.services.base import imported_sites


def routes_of(app):
    """HEAD has the handler of GET, and OPTIONS has no body."""
    return [route for route in app.router.routes() if route.method not in ("HEAD", "OPTIONS")]


async def unvisited(app, requests):
    """The routes that none of these pairs of method and address leads to."""
    left = set(routes_of(app))
    for method, address in requests:
        left.discard((await app.router.resolve(make_mocked_request(method, address))).route)
    return sorted(f"{route.method} {route.resource.canonical}" for route in left)


async def add_old_addresses(targets):
    """As an import leaves them, for the numbers of things by their types. Returns the paths."""
    spellings = [
        (LeadsTo.FORUM, "Forum", "/c/{}"),
        (LeadsTo.FORUM, "Forum", "/c/old-{}"),
        (LeadsTo.TOPIC, "Topic", "/t/{}"),
        (LeadsTo.TOPIC, "Topic", "/t/old-{}"),
        (LeadsTo.POST, "Post", "/t/1/{}"),
        (LeadsTo.PERSON, "Author", "/u/old{}"),
    ]
    rows = [
        OldAddress(path=path.format(number), site=1, kind=kind, target_id=number)
        for kind, type_name, path in spellings
        for number in targets[type_name]
    ]
    async with database.transaction():
        await imported_sites.store("old", imported_sites.ImportedSite(number=1, whole_at=1))
        await OldAddress.bulk_create(rows)
    return [row.path for row in rows]
