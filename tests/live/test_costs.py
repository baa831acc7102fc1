"""What polls, posts and waiting cost the database."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from readmark.server.keys import HUB
from readmark.server.listening import raise_open_files_limit
from readmark.services.changes import hub
from tests.support.live import PUSHED, counts, eventually, forum_counts, poll


@pytest.fixture(autouse=True)
def _no_periodic_look(monkeypatch):
    """Its statement would be counted or not, by chance. So these tests also prove the wake-ups."""
    monkeypatch.setattr(hub, "LOOK_SECONDS", 3600)


async def test_a_poll_that_finds_nothing_is_one_statement(site, admin, forum):
    guest, member = await site.guest(), await site.member("Ann")
    await member.read(await admin.create_topic(forum))
    for visitor in guest, member:
        cursor = (await poll(visitor))["cursor"]
        with site.statements() as statements:
            assert counts(await poll(visitor, cursor)) == {}
        assert statements.count == 1


async def test_a_post_costs_no_more_for_1000_subscribers_than_for_10(site, admin, forum):
    raise_open_files_limit()
    topic, streams = (await admin.create_topic(forum)).topic, []

    async def subscribe(number):
        visitor = await site.guest()
        if number % 10 == 1:
            await visitor.register(f"Member {number}")
        elif number % 10 == 2:
            await visitor.read(latest)
        stream = await visitor.subscribe(transport=PUSHED[number % len(PUSHED)])
        streams.append(await stack.enter_async_context(stream))
        await stream.next()

    costs = []
    async with AsyncExitStack() as stack:
        for wanted in 10, 1000:
            latest = await admin.reply(topic)
            await asyncio.gather(*(stream.next() for stream in streams))
            for start in range(len(streams), wanted, 10):
                await asyncio.gather(*map(subscribe, range(start, start + 10)))
            with site.statements() as statements:
                await admin.reply(topic)
                events = await asyncio.gather(*(stream.next(120) for stream in streams))
            costs.append(statements.count)
            assert all(counts(event)[topic] >= 1 for event in events)
            assert all(forum_counts(event) == {forum: 1} for event in events)
            assert all(event["viewer"] == {"newTopicCount": 1} for event in events)
    print("Statements for 10 and for 1,000 subscribers:", costs)
    assert len(events) == 1000
    assert costs[1] <= costs[0] <= 30


async def test_waiting_holds_no_database_connection(site, admin, forum):
    """Many more wait than either database has connections, and a post still gets through."""
    async with AsyncExitStack() as stack:
        waiting = []
        for transport in [*PUSHED, "long poll"] * 15:
            stream = await (await site.guest()).subscribe(transport=transport)
            await stack.enter_async_context(stream)
            await stream.next()
            waiting.append(asyncio.create_task(stream.next()))
        await eventually(lambda: len(site.app[HUB]) == 60)
        post = await admin.create_topic(forum)
        assert [counts(event) for event in await asyncio.gather(*waiting)] == [{post.topic: 1}] * 60
