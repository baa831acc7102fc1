"""Fair shares as clients meet them. Time is counted in steps here, so no test depends on speed."""

import asyncio
import gc
import random
from contextlib import AsyncExitStack
from itertools import count

import pytest

from benchmarks.operations import operation
from readmark.core import clock, limits
from readmark.core.fair import metering, shares
from readmark.core.fair.work import Work
from readmark.models.engines import base
from readmark.models.sql.posts import PostRow
from readmark.server.keys import CONNECTIONS
from readmark.services.base.rate_limits import Action
from tests.support.people import Forwarded, failure

HOME, ELSEWHERE = "192.0.2.1", "198.51.100.1"
HEAVY = "{ forums { topics { nodes { posts(first: 1, aroundFirstNew: true) { nodes { id } } } } } }"
OFF = pytest.mark.parametrize("settings", [{"READMARK_RATE_LIMITS": "off"}], ids=["off"])


@pytest.fixture
def settings():
    return {"READMARK_RATE_LIMITS": "on"}


@pytest.fixture(autouse=True)
def step_takes(monkeypatch):
    """Each look at the processor's clock moves it on, and statements take no time."""

    def set_to(seconds):
        ticks = count()
        monkeypatch.setattr(metering, "thread_time", lambda: next(ticks) * seconds)

    set_to(0)
    monkeypatch.setattr(base, "_MOST_CHARGED_SECONDS", 0)
    monkeypatch.setattr(shares, "PATIENCE_SECONDS", 0)
    return set_to


async def guest_at(site, address):
    return await Forwarded(site, address).start_visit()


def use_up(site, person, seconds=1000):
    site.runtime.limiter.shares.charge(person.chain, person.token, seconds)


async def test_an_address_past_its_share_waits_and_nobody_else_does(site):
    heavy, neighbour, other = [await guest_at(site, at) for at in (HOME, HOME, ELSEWHERE)]
    use_up(site, heavy)
    assert (await failure(neighbour.viewer("id"))).code == "RATE_LIMITED"
    assert await other.viewer("id")
    refusal = await failure(heavy.viewer("id"))
    clock.advance(refusal.extensions["retryAfter"] * clock.SECOND)
    assert await heavy.viewer("id")


async def test_a_visitor_past_their_share_leaves_the_rest_to_their_address(site):
    heavy, neighbour = [await guest_at(site, HOME) for _ in range(2)]
    use_up(site, heavy, limits.ADDRESS_SECONDS - 0.5)
    assert (await failure(heavy.viewer("id"))).code == "RATE_LIMITED"
    assert await neighbour.viewer("id")


@pytest.mark.parametrize(("open_operations", "longest"), [(0, 1), (25, 2), (100, 5), (9999, 9)])
def test_refusals_spread_out_with_what_their_address_has_open(
    monkeypatch, open_operations, longest
):
    monkeypatch.setattr(shares, "PATIENCE_SECONDS", 1)
    monkeypatch.setattr(shares, "random", random.Random(0))
    waits = sorted(shares.refusal_seconds(open_operations) for _ in range(1000))
    assert waits[0] >= 1 and waits[-1] <= longest
    assert (waits[0], waits[500], waits[-1]) == pytest.approx((1, (1 + longest) / 2, longest), 0.1)


async def test_each_refusal_waits_once_by_what_its_address_has_open(site, monkeypatch):
    guest, asked = await guest_at(site, HOME), []
    monkeypatch.setattr(shares, "refusal_seconds", lambda open_: asked.append(open_) or 0.01)
    use_up(site, guest)
    run = site.runtime.limiter.shares.run
    refusals = await asyncio.gather(
        *(run(HOME, guest.token, lambda: asyncio.sleep(0)) for _ in range(3)),
        return_exceptions=True,
    )
    assert [refusal.code for refusal in refusals] == ["RATE_LIMITED"] * 3
    assert asked == [1, 2, 3]


async def test_a_query_that_takes_too_long_is_stopped(site, admin, forum, step_takes):
    await admin.create_topic(forum)
    guest = await guest_at(site, HOME)
    step_takes(limits.OPERATION_SECONDS / 5)
    assert (await failure(guest.query(HEAVY))).code == "TOO_COMPLEX"


async def test_a_mutation_that_has_begun_is_answered_whatever_it_takes(
    site, admin, forum, step_takes
):
    topic, guest = await admin.create_topic(forum), await guest_at(site, HOME)
    reply = """mutation($id: ID!) { createPost(input: {topicId: $id, body: "Hi", guestName: "Bo"})
        { post { topic { posts { nodes { id } } } } } }"""
    await guest.query(reply, id=topic.topic)
    step_takes(5)
    answer = await guest.query(reply, id=topic.topic)
    assert len(answer["createPost"]["post"]["topic"]["posts"]["nodes"]) == 3
    step_takes(0)
    assert (await failure(guest.query(reply, id=topic.topic))).code == "RATE_LIMITED"
    assert await site.rows("post") == 3


async def test_time_in_the_database_is_charged(site, monkeypatch):
    guest, ticks = await guest_at(site, HOME), count()
    monkeypatch.setattr(base, "_MOST_CHARGED_SECONDS", 1000)
    monkeypatch.setattr(base, "thread_time", lambda: -1000 * next(ticks))
    await guest.send("{ viewer { id } }")
    assert (await failure(guest.viewer("id"))).code == "RATE_LIMITED"


@pytest.mark.parametrize("transport", ["websocket", "sse"])
async def test_events_are_charged_to_their_subscriber(site, admin, forum, step_takes, transport):
    guest = await guest_at(site, HOME)
    query = f"subscription {{ changes {HEAVY} }}"
    async with await guest.subscribe(query, transport) as stream:
        await stream.next()
        step_takes(limits.OPERATION_SECONDS / 5)
        await admin.create_topic(forum)
        assert await stream.error() == "TOO_COMPLEX"


@pytest.mark.parametrize("transport", ["websocket", "sse"])
async def test_events_that_skip_the_executor_are_charged_too(
    site, admin, forum, step_takes, transport
):
    guest, other = await guest_at(site, HOME), await guest_at(site, ELSEWHERE)
    # Its text is then known, so the second one begins before any step is charged.
    await admin.create_topic(forum)
    async with await guest.subscribe("subscription { changes { reset } }", transport) as stream:
        await stream.next()
        step_takes(1000)
        await admin.create_topic(forum)
        assert await stream.next()
        step_takes(0)
        assert (await failure(guest.viewer("id"))).code == "RATE_LIMITED"
        await other.create_topic(forum, guestName="Visitor")
        assert await stream.next()
        assert await stream.error() == "RATE_LIMITED"


async def test_files_count_towards_their_address_and_not_their_visitor(site, step_takes):
    async def status(number, address):
        headers = {"X-Forwarded-For": address}
        async with site.http.get(f"{site.url}/uploads/{number}", headers=headers) as answer:
            return answer.status

    site.runtime.limiter.shares.charge(HOME, None, limits.VISITOR_SECONDS * 4)
    step_takes(1000)
    assert await status(1, HOME) == 404
    step_takes(0)
    assert await status(2, HOME) == 429
    assert await status(2, ELSEWHERE) == 404


async def test_an_address_has_only_so_many_streams(site, monkeypatch):
    monkeypatch.setattr(limits, "OPERATIONS_PER_ADDRESS", 2)
    guests = [await guest_at(site, HOME) for _ in range(3)]
    async with await guests[0].subscribe() as first, await guests[1].subscribe() as second:
        await first.next()
        await second.next()
        async with await guests[2].subscribe() as third:
            assert await third.error() == "RATE_LIMITED"


async def test_every_alias_of_a_change_counts_and_reads_do_not(site, admin, forum, monkeypatch):
    post, guest = await admin.create_topic(forum), await guest_at(site, HOME)
    monkeypatch.setattr(Action.CHANGE, "per_visitor", 2)
    ignore = f'ignore(input: {{ targetId: "{forum}" }}) {{ __typename }}'
    refusal = await failure(guest.query(f"mutation {{ a: {ignore} b: {ignore} c: {ignore} }}"))
    assert (refusal.code, await site.rows("ignored")) == ("RATE_LIMITED", 0)
    assert (await failure(guest.mutate("markUnread", postId=post.id))).code == "RATE_LIMITED"
    await guest.read(post)


async def test_long_texts_count_even_where_they_are_not_selected(site, admin, forum, monkeypatch):
    topic = (await admin.create_topic(forum, body="word " * 200)).topic
    for _ in range(7):
        await admin.reply(topic, "word " * 200)
    monkeypatch.setattr(limits, "FETCHED_TEXT", 50_000)
    pages = [f"a{size}: posts(first: {size}) {{ nodes {{ id }} }}" for size in range(10, 20)]
    assert await admin.node("Topic", topic, pages[0])
    assert (await failure(admin.node("Topic", topic, " ".join(pages)))).code == "TOO_COMPLEX"


async def test_fields_stop_fetching_once_one_has_passed_the_limit(admin, forum, monkeypatch):
    for _ in range(8):
        await admin.create_topic(forum, body="word " * 200)
    monkeypatch.setattr(limits, "FETCHED_TEXT", 10_000)
    fetched, count_text = [], Work.count_text
    monkeypatch.setattr(Work, "count_text", lambda w, n: (fetched.append(n), count_text(w, n)))
    searches = " ".join(f'a{n}: search(query: "word") {{ nodes {{ id }} }}' for n in range(60))
    assert (await failure(admin.query(f"{{ {searches} }}"))).code == "TOO_COMPLEX"
    await asyncio.sleep(0.2)
    assert 0 < len(fetched) < 30


@pytest.mark.parametrize("transport", ["websocket", "sse"])
async def test_an_address_keeps_only_so_many_large_requests_open(site, monkeypatch, transport):
    monkeypatch.setattr(limits, "LARGE_REQUEST_BYTES_PER_ADDRESS", 150_000)
    guest, padding = await guest_at(site, HOME), "x" * 100_000
    async with await guest.subscribe(transport=transport, padding=padding) as stream:
        await stream.next()
        assert (await failure(guest.query(HEAVY, padding=padding))).code == "RATE_LIMITED"
        assert await guest.query(HEAVY)
        assert await Forwarded(site, ELSEWHERE).query(HEAVY, padding=padding)


async def test_an_operations_rows_are_freed_without_the_collector(site, admin, forum):
    topic = (await admin.create_topic(forum)).topic
    gc.collect()
    gc.disable()
    try:
        await admin.node("Topic", topic, "posts { nodes { id } }")
        assert not any(type(found) is PostRow for found in gc.get_objects())
    finally:
        gc.enable()


async def unread_answers(site, admin, forum, stack):
    """Gives a function that asks for 20 MB and reads only the headers, and the server's count."""
    topic = (await admin.create_topic(forum, body="word " * 10_000)).topic
    for _ in range(3):
        await admin.reply(topic, "word " * 10_000)
    bodies = " ".join(f"a{number}: body" for number in range(100))
    body = {"query": f'{{ topic(id: "{topic}") {{ posts {{ nodes {{ {bodies} }} }} }} }}'}

    async def ask(address):
        headers = Forwarded(site, address).headers
        return await stack.enter_async_context(
            site.http.post(admin.url, json=body, headers=headers)
        )

    return ask, site.app[CONNECTIONS].unsent._backlogs


async def test_an_address_gets_no_more_large_answers_until_it_reads(site, admin, forum):
    async with AsyncExitStack() as stack:
        ask, _ = await unread_answers(site, admin, forum, stack)
        first, _, third = [await ask(HOME) for _ in range(3)]
        assert (await third.json())["errors"][0]["extensions"]["code"] == "RATE_LIMITED"
        assert await Forwarded(site, HOME).viewer("id")
        assert len(await first.read()) > 20_000_000
        assert (await ask(HOME)).content_length > 20_000_000


@OFF
async def test_the_process_drops_the_oldest_unread_answer(site, admin, forum, monkeypatch):
    monkeypatch.setattr(limits, "UNSENT_BYTES_PER_PROCESS", 45_000_000)
    async with AsyncExitStack() as stack:
        ask, backlogs = await unread_answers(site, admin, forum, stack)
        _, *later = [await ask(f"192.0.2.{number}") for number in range(3)]
        assert [backlog.address for backlog in backlogs.values()] == ["192.0.2.1", "192.0.2.2"]
        for answer in later:
            assert len(await answer.read()) > 20_000_000


@OFF
async def test_the_setting_lifts_the_shares(site, admin, forum, step_takes):
    await admin.create_topic(forum)
    guest = await guest_at(site, HOME)
    use_up(site, guest)
    step_takes(100)
    assert await guest.query(HEAVY)


async def test_a_topic_lists_only_its_first_waiting_posts(site, admin, monkeypatch):
    monkeypatch.setattr(limits, "WAITING_POSTS", 2)
    forum, guest = await admin.create_forum(needsApproval=True), await site.guest()
    for topic in [(await admin.create_topic(forum)).topic for _ in range(2)]:
        posts = [{"id": (await guest.reply(topic, guestName="Bo")).id} for _ in range(3)]
        assert await guest.node("Topic", topic, "waitingPosts { id }") == {
            "waitingPosts": posts[:2]
        }


async def test_a_class_of_40_behind_one_address_notices_nothing(site, admin, forum, step_takes):
    post = await admin.create_topic(forum)
    # That is about twice what a step takes.
    step_takes(0.0001)

    async def pupil(number):
        person = await guest_at(site, HOME)
        await person.register(f"Pupil {'abcdefgh'[number % 8]}{'mnpqr'[number // 8]}")
        async with await person.subscribe(operation("FollowChanges")) as stream:
            await stream.next()
            await asyncio.gather(
                person.query(operation("ForumCounts")),
                person.query(operation("Topics"), id=forum, first=30),
                person.query(operation("Thread"), id=post.topic, first=20, aroundFirstNew=True),
            )
            reply = await person.reply(post.topic)
            await person.query(operation("MarkRead"), tokens=[await person.read_token(reply)])
            await stream.next()

    await asyncio.gather(*map(pupil, range(40)))
    assert await site.rows("post") == 41
