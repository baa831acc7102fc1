"""Events that are written for many at once say what the stock executor says to each."""

import asyncio
import random
from contextlib import AsyncExitStack, aclosing

import orjson
import pytest
from graphql import get_named_type, is_leaf_type, is_object_type

from benchmarks.operations import operation
from readmark.core import clock, signing
from readmark.gql import templates
from readmark.gql.abandoning import StockExecutor
from readmark.gql.context import Caller
from readmark.gql.operations import Operations, Request
from readmark.gql.plans import reader_of
from readmark.schema import schema
from readmark.server.keys import HUB
from readmark.services.base.visitor import Client
from readmark.services.changes import hub
from readmark.services.reading import crowds
from tests.support.live import PUSHED, counts, eventually, following

TYPES = schema._schema.type_map


@pytest.fixture
async def crowd(site, admin, forum, monkeypatch):
    """A topic, and people who each stand differently to it. Nobody ignores the admin."""
    monkeypatch.setattr(signing, "_NOISE_BYTES", 0)
    people = [await site.member(name) for name in ("Ann", "Bob", "Cy", "Di", "Eve")]
    people += [await site.guest(), await site.guest()]
    ann, bob, cy, di, eve, guest, _ = people
    opening = await admin.create_topic(await admin.create_forum("100%s \\0", parentId=forum))
    replies = [await who.reply(opening.topic, "Hello, @Eve") for who in (ann, bob, guest, ann)]
    await bob.read(replies[0])
    await cy.mutate("ignore", targetId=ann.id)
    await eve.mutate("ignore", targetId=await admin.create_forum("Ignored"))
    await di.read(replies[-1])
    await di.mutate("markUnread", postId=replies[1].id)
    await admin.mutate("startConversation", authorIds=[eve.id], body="Hello")
    return opening.topic, [*people, admin]


def selection(rng, type_, depth):
    """Random fields without arguments, some of them aliased, skipped or in a fragment."""
    usable = [
        name
        for name, field in type_.fields.items()
        if reader_of(type_, name) and name != "cursor"  # It holds the time.
        if is_leaf_type(inner := get_named_type(field.type)) or (depth and is_object_type(inner))
    ]
    parts = ["__typename"]
    for name in rng.sample(usable, min(len(usable), rng.randint(3, 8))):
        inner = get_named_type(type_.fields[name].type)
        below = "" if is_leaf_type(inner) else selection(rng, inner, depth - 1)
        form = rng.choice(["%s %s", "%s %s", "%s @include(if: $on) %s", "... { %s %s }"])
        parts.append(form % (rng.choice([name, f"{name}2: {name}"]), below))
    return "{ " + " ".join(parts) + " }"


async def both_ways(site, people, query, act, **variables):
    """For each: the event of `act`, whether it took the short cut, and a stock poll."""
    ours, stock = Operations(schema), Operations(schema, StockExecutor)
    callers = [Caller(site.runtime, site.app[HUB], Client(), token=one.token) for one in people]
    heard, waiting, cursors = {}, [], []

    async def poll(caller, text, **given):
        return await stock.execute(caller, stock.prepare(Request(text, given)))

    async def wait(number, events):
        heard[number] = await anext(events), False

    async with AsyncExitStack() as stack:
        for number, caller in enumerate(callers):

            def send(result, number=number):
                heard[number] = orjson.loads(result), True
                return True

            events = ours.stream(caller, ours.prepare(Request(query, variables)), send)
            await anext(await stack.enter_async_context(aclosing(events)))
            waiting.append(asyncio.create_task(wait(number, events)))
            cursors.append((await poll(caller, "{changes{cursor}}"))["data"]["changes"]["cursor"])
        await act()
        await eventually(lambda: len(heard) == len(callers))
        for task in waiting:
            task.cancel()
        await asyncio.wait(waiting)
    results = []
    for number, (caller, cursor) in enumerate(zip(callers, cursors, strict=True)):
        site.runtime.counts.clear()  # So that SQL counts anew.
        text = query.replace("subscription", "query", 1)
        results.append((*heard[number], await poll(caller, text, **variables, after=cursor)))
    return results


async def test_random_selections_give_the_stock_executors_events(site, admin, crowd):
    (topic, people), rng, quick = crowd, random.Random(1), 0
    for number in range(16):
        field, type_ = [
            ("changes(", "Changes"),
            (f'topicChanges(topicId: "{topic}"', "TopicChanges"),
        ][number % 4 // 3]
        query = f"""subscription($after: String, $on: Boolean!) {{ {field} after: $after) {{
            reset @skip(if: $on) ... {selection(rng, TYPES[type_], 3)} }} }}"""
        for event, is_quick, expected in await both_ways(
            site, people, query, lambda: admin.reply(topic, "For @Bob"), on=rng.random() < 0.7
        ):
            assert event == expected or "errors" in expected, query
            assert ("errors" in event) == ("errors" in expected), query
            quick += is_quick
    assert quick >= 12 * len(people)


async def test_an_open_stream_keeps_its_counts_when_topics_are_numbered_anew(site, admin, crowd):
    topic, people = crowd
    query = """subscription($after: String) { changes(after: $after) {
        viewer { newTopicCount } } }"""
    await admin.create_topic(await admin.create_forum("Other"))

    async def reply_a_day_later():
        before = site.runtime.counts.bits()
        clock.advance(clock.DAY + clock.MINUTE)
        assert site.runtime.counts.bits() is not before
        await admin.reply(topic)

    for event, _, expected in await both_ways(site, people, query, reply_a_day_later):
        assert event == expected


@pytest.mark.parametrize("name", ["FollowChanges", "FollowTopic"])
async def test_the_web_clients_events_take_the_short_cut(site, admin, forum, crowd, name):
    topic, people = crowd
    query, variables = operation(name), {"id": topic} if name == "FollowTopic" else {}
    assert len(people) >= crowds.CROWD
    for act in (
        lambda: admin.reply(topic),
        lambda: admin.mutate("moveTopic", topicId=topic, forumId=forum),
    ):
        for event, is_quick, expected in await both_ways(site, people, query, act, **variables):
            for result in event, expected:
                next(iter(result["data"].values())).pop("cursor")
            assert (event, is_quick) == (expected, True)


@pytest.mark.parametrize(
    "fields",
    ["viewer { ignored { id } }", "topics { posts(last: 1) { nodes { id } } }", "topics { title }"],
)
async def test_interfaces_arguments_and_large_events_are_left_to_the_executor(
    site, admin, crowd, monkeypatch, fields
):
    topic, people = crowd
    if "title" in fields:
        monkeypatch.setattr(templates, "EVENT_SIZE", 100)
    query = f"subscription($after: String) {{ changes(after: $after) {{ {fields} }} }}"
    for event, is_quick, expected in await both_ways(
        site, people, query, lambda: admin.reply(topic)
    ):
        assert (event, is_quick) == (expected, False)


async def test_everyone_hears_of_a_post_that_takes_several_rounds(site, admin, forum, monkeypatch):
    monkeypatch.setattr(hub, "ROUND", 2)
    monkeypatch.setattr(hub, "LOOK_SECONDS", 3600)
    async with AsyncExitStack() as stack:
        streams = [
            await stack.enter_async_context(following(await site.guest(), transport))
            for transport in PUSHED * 2
        ]
        topic = (await admin.create_topic(forum)).topic
        for count in 1, 2:
            for stream in streams:
                assert counts(await stream.next()) == {topic: count}
            await admin.reply(topic)


async def test_an_edit_wakes_those_who_have_its_topic_open(site, admin, forum, monkeypatch):
    monkeypatch.setattr(hub, "LOOK_SECONDS", 3600)
    post = await admin.create_topic(forum)
    query = "subscription($id: ID!) { topicChanges(topicId: $id) { posts { body } } }"
    async with await (await site.guest()).subscribe(query, id=post.topic) as stream:
        await stream.next()
        for body in "Once", "Twice":
            await admin.mutate("editPost", postId=post.id, body=body)
            assert await stream.next() == {"posts": [{"body": body}]}
