"""Every HTTP route, with odd addresses, headers and bodies. See test_bad_input.py for long runs."""

import asyncio
import random
import re
from collections import Counter
from urllib.parse import quote

import pytest

from readmark.core import paths
from readmark.gql.ids import page_cursor
from tests.support.people import BROWSER
from tests.support.processes import ROOT
from tests.support.routes import add_old_addresses, routes_of, unvisited
from tests.test_bad_input import PER_FIELD, SEED
from tests.uploads.support import drawn, upload

# Whatever the server's code looks up by name.
_CODE = "".join(path.read_text() for path in sorted((ROOT / "readmark/server").rglob("*.py")))
PARAMETERS = sorted({"query", "variables", *re.findall(r'query(?:\.get\(|\[)"(\w+)"', _CODE)})
_READ = re.findall(r'request\.headers(?:\.get\(|\.getall\(|\[)"([\w-]+)"', _CODE)
HEADERS = sorted({"Cookie", "Content-Type", "If-Modified-Since", *_READ} - {"Upgrade"})

NUMBERS = [
    b"0",
    b"-1",
    b"1",
    b"01",
    b"1.5",
    b"1e3",
    b"2147483648",
    b"9" * 18,
    b"9" * 19,
    b"9" * 5000,
]
TEXT = [
    b"",
    b" ",
    b"\xff",
    b"\xed\xa0\x80",
    b"%",
    b"'",
    b'"',
    b"<b>",
    b"\\",
    b"{}",
    b"[",
    b"a" * 3000,
]
TEXT += [text.encode() for text in ("²", "٣", "字", "\u202e", "1-é", "İß")]
IN_ADDRESS = [b"\0", b"1-\0", b"1\n", b"a\r\nb: c", b"..", b"/", b"//"]
IN_HEADER = [
    b"*",
    b"*/*;q=x",
    b"ru;q=",
    b"bytes=1-",
    b"bytes=-1",
    b"Bearer ",
    b"Bearer \xff",
    b'W/"',
]
IN_HEADER += [b"null", b"http://[", b"text/html", b"multipart/form-data", b"text/plain;charset=x"]
_PART = b'--b\r\nContent-Disposition: form-data; name="file"; filename="%s"\r\n\r\n%s\r\n--b--\r\n'


pytestmark = pytest.mark.filterwarnings("ignore::aiohttp.BadContentDispositionHeader")


@pytest.fixture
def settings():
    return {"READMARK_METRICS_TOKEN": "a token for the metrics"}


def odd_request(draw, route, part, usual, token):
    """`part` stands for the route's variables. Without one, each gets some value, often odd."""

    def value():
        return draw([quote(draw(draw([NUMBERS, TEXT, IN_ADDRESS])), safe=""), draw(usual)])

    method = draw(["GET", "POST"]) if route.method == "*" else route.method
    address = re.sub(
        r"\{\w+\}", lambda _: part or value(), route.resource.canonical.replace("{slash}", "")
    )
    address += "?" + "&".join(f"{draw(PARAMETERS)}={value()}" for _ in range(draw(range(4))))
    # What is longer never reaches a route here. tests/server has the real server's refusal.
    address = address[:8000]
    headers = {"Host": b"forum.example.org", "User-Agent": BROWSER.encode(), "Accept": b"text/html"}
    if token:
        headers["Authorization"] = b"Bearer " + token.encode()
    body = b""
    if method == "POST":
        headers["Content-Type"] = b"multipart/form-data; boundary=b"
        body = _PART % (draw(TEXT + IN_ADDRESS), draw([*TEXT, drawn()[:60]]))
        body = draw([body, body, body[: draw(range(len(body)))], draw(TEXT)])
    headers |= {draw(HEADERS): draw(NUMBERS + TEXT + IN_HEADER * 2) for _ in range(draw(range(3)))}
    headers |= {"Connection": b"close", "Content-Length": b"%d" % len(body)}
    lines = [name.encode() + b": " + text for name, text in headers.items()]
    return (
        method,
        address,
        b"\r\n".join([f"{method} {address} HTTP/1.1".encode(), *lines, b"", body]),
    )


async def status_of(site, request):
    """By hand, because a client library would put much of it right."""
    reader, writer = await asyncio.open_connection("127.0.0.1", int(site.url.rpartition(":")[2]))
    writer.write(request)
    answer = await reader.read()
    writer.close()
    await writer.wait_closed()
    return int(answer.split(maxsplit=2)[1])


async def test_no_odd_request_to_any_route_is_a_fault_of_the_server(site, admin, forum):
    file = await upload(admin)
    post = await admin.create_topic(forum, body=file["markdown"])
    usual = ["1", "2", "1-a-title", "search", "service-worker.js", "small", forum, *post]
    usual += [file["url"].rpartition("/")[2], paths.global_id("Topic", 10**18 - 1)]
    usual += [page_cursor((number,) * n) for number in (-(2**63), 2**63 - 1) for n in (1, 2, 3)]
    old = await add_old_addresses(dict.fromkeys(["Forum", "Topic", "Post", "Author"], (1,)))
    old += [
        "/p/1",
        *(f"{start}/{'9' * n}" for start in ("/p", "/t", "/t/1", "/c") for n in (18, 19)),
    ]
    usual += [path[1:] for path in old]
    draw, statuses, sent, faults = random.Random(SEED).choice, Counter(), [], []
    for route in routes_of(site.app):
        parts = [*usual, *["1", None, None] * PER_FIELD]
        for part in parts if "{" in route.resource.canonical else [None] * 2 * PER_FIELD:
            token = draw([None, admin.token])
            method, address, request = odd_request(draw, route, part, usual, token)
            status = await status_of(site, request)
            statuses[status] += 1
            sent.append((method, address))
            faults += [request[:600]] * (status >= 500)
    print(f"{len(sent)} requests: {dict(statuses)}")
    assert faults == []
    assert await unvisited(site.app, sent) == []
