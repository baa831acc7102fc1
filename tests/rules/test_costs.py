"""How many SQL statements requests run, and what the cache of counts spares."""

import pytest

from readmark.core import clock
from readmark.models.database import Sql
from readmark.models.sql.flags import FEW_IGNORES
from readmark.services.base.count_cache import CountCache
from readmark.services.content import flags
from tests.rules.helpers import forum_flags, log_rows, mark_all_read, thread

AUTHOR = "name isIgnored"
POST = f"isNew isFresh readToken viewerCanEdit author {{ {AUTHOR} }} topic {{ title isNew }}"
TOPIC = f"""isNew isFresh newPostCount isIgnored viewerCanReply author {{ {AUTHOR} }}
    lastPostAuthor {{ {AUTHOR} }} forum {{ newTopicCount }} firstNewPost {{ id isNew }}"""
FORUM = "isNew isFresh newTopicCount isIgnored topicCount latestTopic { isNew } parent { isNew }"
LISTS = {
    "topics": f"{{ forums {{ topics(first: 50) {{ nodes {{ {TOPIC} }} }} }} }}",
    "new topics": f"{{ viewer {{ newTopics(first: 50) {{ edges {{ node {{ {TOPIC} }} }} }} }} }}",
    "forums": f"{{ forums {{ {FORUM} children {{ isNew }} }} }}",
    "ignored": "{ viewer { ignored { ... on Author { name } } } }",
    "nested": f"""{{ forums {{ topics(first: 2) {{ nodes {{
        isNew posts(first: 50) {{ nodes {{ {POST} }} }} }} }} }} }}""",
    "first new pages": """{ viewer { newTopics(first: 50) { nodes {
        posts(first: 5, aroundFirstNew: true) { nodes { isNew } } } } } }""",
}


async def cost(site, call):
    with site.statements() as statements:
        await call
    return statements.count


@pytest.fixture
def computed(monkeypatch):
    """For each computation of flags, its (visitor, topic) pairs, or None for the whole site."""
    computed, compute = [], flags.compute

    async def record(statement, visitors, **more):
        computed.append(len(more["pairs"]) if more else None)
        return await compute(statement, visitors, **more)

    monkeypatch.setattr(flags, "compute", record)
    return computed


async def test_a_list_runs_as_many_statements_for_50_items_as_for_one(site, admin, forum, member):
    async def grow():
        child, writer = await admin.create_forum(parentId=forum), await site.guest()
        await admin.create_topic(child)
        await writer.reply((await admin.create_topic(forum)).topic)
        await admin.reply(long_topic)
        await member.mutate("ignore", targetId=writer.id)

    async def costs():
        await member.new_topics()
        return {name: await cost(site, member.query(query)) for name, query in LISTS.items()}

    long_topic = (await admin.create_topic(forum)).topic
    # Fewer ignores than that would save the short lists one statement.
    for _ in range(FEW_IGNORES):
        writer = await site.guest()
        await writer.reply(long_topic)
        await member.mutate("ignore", targetId=writer.id)
    await grow()
    for_few = await costs()
    for _ in range(49):
        await grow()
    assert await costs() == for_few


@pytest.mark.parametrize("in_forum", [False, True])
async def test_marking_all_read_runs_as_many_statements_whatever_the_backlog(
    site, admin, forum, member, in_forum
):
    costs = []
    for backlog in 1, 40:
        for _ in range(backlog):
            await admin.create_topic(forum)
        costs.append(await cost(site, mark_all_read(member, forum=forum if in_forum else None)))
        assert await member.new_topics() == []
    assert costs[0] == costs[1]
    assert await site.rows("read_cursor") == (41 if in_forum else 0)


async def test_posting_and_reading_cost_the_same_with_more_readers_or_tokens(site, admin, forum):
    costs = []
    for count in 1, 15:
        guests = [await site.guest() for _ in range(count)]
        posts = [await admin.create_topic(forum) for _ in range(count)]
        for guest in guests[1:]:
            await guest.read(posts[0])
        tokens = [await guests[0].read_token(post) for post in posts]
        reading = await cost(site, guests[0].mark_read(*tokens))
        costs.append((reading, await cost(site, admin.reply(posts[0].topic))))
    assert costs[0] == costs[1]


async def test_noting_activity_costs_no_write_per_request(site, admin, forum, reader):
    await reader.read(await admin.create_topic(forum))
    clock.advance(clock.HOUR)
    costs = [await cost(site, reader.viewer("id")) for _ in range(5)]
    assert costs[0] > 1 and costs[1:] == [1] * 4


async def test_a_repeated_read_changes_no_row_and_sends_no_event(site, admin, forum, member):
    posts = await thread(admin, forum, 2)
    await member.read(posts[1])
    logged = await log_rows(site)
    await member.read(*posts)
    assert await log_rows(site) == logged
    assert len(await Sql("SELECT * FROM read_cursor").rows()) == 1


async def test_content_waits_for_no_flags_that_were_not_asked_for(admin, forum, reader, computed):
    await thread(admin, forum, 2)
    await reader.query("{ forums { topics { nodes { title posts { nodes { readToken } } } } } }")
    assert computed == []


async def test_asking_again_recomputes_no_count(site, admin, forum, reader, computed):
    await admin.create_topic(forum)
    query = "{ viewer { newTopicCount } forums { isNew isFresh newTopicCount } }"
    first = await reader.query(query)
    assert computed == [None]
    assert await cost(site, reader.query(query)) == 1
    await site.run_jobs()
    assert await reader.query(query) == first and computed == [None]


async def test_a_post_or_a_read_recounts_only_its_topic(admin, forum, reader, computed):
    posts = [await admin.create_topic(forum) for _ in range(5)]
    assert await forum_flags(reader, forum) == (5, True)
    await admin.create_topic(forum)
    assert await forum_flags(reader, forum) == (6, True)
    await reader.read(posts[0])
    assert await forum_flags(reader, forum) == (5, True)
    assert computed == [None, 1, 1]


async def test_a_cached_count_ends_when_a_post_that_it_counts_ages_out(admin, forum, member):
    opening = await admin.create_topic(forum)
    clock.advance(20 * clock.MINUTE)
    await admin.reply(opening.topic)
    clock.advance(30 * clock.DAY - 30 * clock.MINUTE)
    for expected in (1, True), (1, False), (0, False):
        assert await forum_flags(member, forum) == expected
        clock.advance(20 * clock.MINUTE)


@pytest.mark.parametrize(("capacity", "kept"), [(2400, 3), (400, 0)])
async def test_the_cache_keeps_to_its_size_and_those_it_drops_get_right_counts(
    site, admin, forum, capacity, kept
):
    site.runtime.counts = CountCache(capacity)
    guests = [await site.guest() for _ in range(6)]
    post = await admin.create_topic(forum)
    for guest in guests * 2:
        assert await guest.new_topics() == [post.topic]
    assert len(site.runtime.counts) == kept
