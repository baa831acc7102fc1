"""The secret word is looked for at every HTTP route, and at whatever their answers link to."""

import html
import re

from readmark.core import paths
from readmark.gql.ids import parse_id
from tests.leaks.asking import known_to_insiders
from tests.leaks.hiding import SECRET
from tests.support.routes import add_old_addresses, routes_of, unvisited

_LINK = re.compile(r'(?:href="|src="|<loc>|Sitemap: |Location: )(?:https?://[^/]+)?(/[^"<#\s]*)')


def addresses(app, ids):
    """Each route, with each id and each number in the place of its variables."""
    things = [
        id_ for kind in ("Forum", "Topic", "Post", "Author", "Conversation") for id_ in ids[kind]
    ]
    numbers = sorted({parse_id(id_)[1] for id_ in things})
    parts = [*things, *map(str, numbers), ids["file"][0].rpartition("/")[2]]
    for route in routes_of(app):
        method = "GET" if route.method == "*" else route.method
        pattern = route.resource.canonical.replace("{slash}", "")
        for part in parts:
            yield method, re.sub(r"\{\w+\}", part, pattern)
    yield from (("GET", path) for path in ("/service-worker.js", "/search", "/new"))
    topic, post = (parse_id(ids[kind][0])[1] for kind in ("Topic", "Post"))
    for number in numbers:
        yield "GET", paths.post(topic, number, "an old title")
        yield "GET", paths.post(number, post)
        yield "GET", paths.topic(number) + "?page=2"
        yield "GET", paths.forum(number, "an old title") + "?page=2"


async def crawl(person, requests):
    """Each answer's headers and body, by method and address. It follows links and redirects."""
    answers, waiting = {}, list(requests)
    headers = person.headers | {"Accept": "text/html,*/*"}
    for method, address in waiting:
        if (method, address) in answers:
            continue
        async with person.site.http.request(
            method, person.site.url + address, headers=headers, allow_redirects=False
        ) as response:
            assert response.status < 500, address
            lines = [f"{name}: {value}" for name, value in response.headers.items()]
            answers[method, address] = text = "\n".join([*lines, await response.text("latin-1")])
        if "javascript" not in response.content_type:
            waiting += [("GET", html.unescape(link)) for link in _LINK.findall(text)]
    return answers


async def test_an_outsider_finds_it_at_no_route(site, outsider, hiding):
    await hiding.go_on()
    _, ids = await known_to_insiders(hiding)
    old = await add_old_addresses({kind: [parse_id(id_)[1] for id_ in ids[kind]] for kind in ids})
    requests = [*addresses(site.app, ids), *(("GET", path) for path in old)]
    # First, so that any cache would hold what they were shown.
    inside = await crawl(hiding.admin, requests)
    answers = await crawl(outsider, requests)

    assert [request for request, text in answers.items() if SECRET in text.lower()] == []
    # Pages are the same for every caller, so even an admin finds it only in the file.
    found = [address for (_, address), text in inside.items() if SECRET in text.lower()]
    assert found == [hiding.file["url"]]
    assert "Location: /topics/1" in answers["GET", "/t/1"]
    assert await unvisited(site.app, answers) == []
