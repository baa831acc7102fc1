"""The real server, with its memory and processor time capped, outlasts each kind of excess."""

import asyncio

import psutil
import pytest

from readmark.core import limits
from readmark.services.rate_limits import Action
from tests.limits.inputs import SLOW_MARKDOWN, SWELLING_MARKDOWN, TOO_COMPLEX
from tests.support.people import PASSWORD, Site, failure
from tests.support.processes import Server, run_readmark

CAPS = {"RLIMIT_DATA": 1024**3, "RLIMIT_CPU": 120}
PREVIEW = "query($body: String!) { preview(body: $body) }"
REPEATED_POSTS = """query($id: ID!) { topic(id: $id) { posts(first: 30) { nodes { topic {
    posts(first: 30) { nodes { bodyHtml } } } } } } }"""

pytestmark = pytest.mark.skipif(
    not hasattr(psutil.Process, "rlimit"), reason="prlimit is not installed"
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    environment = {"READMARK_DATA_DIR": str(tmp_path_factory.mktemp("capped"))}
    run_readmark(environment, "create-admin", "Admin", stdin=PASSWORD)
    with Server(environment) as running:
        for name, most in CAPS.items():
            psutil.Process(running.process.pid).rlimit(getattr(psutil, name), (most, most))
        yield running
        assert "Traceback" not in running.output
        assert running.stop() == 0


@pytest.fixture
async def admin(server):
    async with Site(server.url) as site:
        yield await site.log_in("Admin")


async def test_requests_past_a_limit_are_too_complex(admin):
    for name, (text, variables, _) in TOO_COMPLEX.items():
        assert (await failure(admin.query(text, **variables))).code == "TOO_COMPLEX", name
    oversized = admin.query(PREVIEW, body="x" * limits.REQUEST_BYTES)
    assert (await failure(oversized)).code == "TOO_COMPLEX"


async def test_inputs_past_a_limit_are_bad_input(admin, forum):
    guest, long = await admin.site.guest(), "x" * 60_000
    for field, call in {
        "body": admin.create_topic(forum, body=long),
        "title": admin.create_topic(forum, title=long),
        "clientKey": admin.create_topic(forum, clientKey=long),
        "guestName": guest.create_topic(forum, guestName=long),
        "name": guest.register(long),
        "email": guest.register("Ada", email=long),
        "password": guest.log_in("Admin", long),
        "about": admin.mutate("updateProfile", about=long),
        "tokens": admin.mark_read(*["x"] * (limits.TOKENS_PER_CALL + 1)),
        "query": admin.query(f'{{ search(query: "{long}") {{ nodes {{ id }} }} }}'),
        "first": admin.viewer("newTopics(first: 101) { nodes { id } }"),
        "wait": admin.query("{ changes(wait: 61) { cursor } }"),
    }.items():
        assert (await failure(call)).field == field


async def test_markdown_that_is_slow_or_swells_is_answered(admin):
    assert (await failure(admin.query(PREVIEW, body=SWELLING_MARKDOWN))).field == "body"
    results = await asyncio.gather(*(admin.send(PREVIEW, body=SLOW_MARKDOWN) for _ in range(2)))
    for result in results:
        assert result["data"] or "too long to format" in result["errors"][0]["message"]


async def test_a_cheap_query_for_a_huge_response_is_too_complex(admin, forum):
    topic = await admin.create_topic(forum)
    for _ in range(29):
        await admin.reply(topic.topic, "    " + "<" * 49_000)
    assert (await failure(admin.query(REPEATED_POSTS, id=topic.topic))).code == "TOO_COMPLEX"


async def test_a_flood_is_rate_limited(admin):
    search = '{ search(query: "word") { nodes { id } } }'
    results = await asyncio.gather(
        *(admin.send(search) for _ in range(3 * Action.SEARCH.per_visitor))
    )
    codes = {error["extensions"]["code"] for r in results for error in r.get("errors", ())}
    assert codes == {"RATE_LIMITED"}
