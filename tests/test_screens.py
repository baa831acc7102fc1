"""A list or a topic from one statement gives what a statement for each field gives."""

import random

import pytest

from benchmarks.operations import operation
from readmark.core import clock, signing
from readmark.models.sql.flags import FEW_IGNORES
from tests.rules.helpers import thread

TOPICS, THREAD, MARK_READ = map(operation, ["Topics", "Thread", "MarkRead"])


def field_by_field(query):
    """Nothing looks ahead past a directive."""
    for name in "isFresh", "newPostCount":
        assert name in query
        query = query.replace(name, f"{name} @include(if: true)")
    return query


async def test_after_any_history_both_ways_agree(site, admin, forum, monkeypatch):
    monkeypatch.setattr(signing, "_NOISE_BYTES", 0)
    rng, moderated = random.Random(1), await admin.create_forum("Queue", needsApproval=True)
    people = [await site.member("Reader"), await site.member("Writer"), await site.guest()]
    forums = [forum, moderated]
    posts = [await admin.create_topic(place) for place in forums * 2]
    await people[0].mutate("watchTopic", topicId=posts[0].topic, watched=True)
    ignored, seen = set(), set()
    for step in range(60):
        person, post = rng.choice(people), rng.choice(posts)
        match rng.choice(["answer", "answer", "reply", "read", "unread", "ignore", "delete"]):
            case "answer":
                posts.append(await admin.reply(post.topic))
            case "reply":
                await person.reply(post.topic)
            case "read":
                await person.read(post)
            case "unread":
                await person.mutate("markUnread", postId=post.id)
            case "ignore":
                target = rng.choice([post.topic, admin.id, rng.choice(forums)])
                ignored ^= {(person, target)}
                name = "ignore" if (person, target) in ignored else "unignore"
                await person.mutate(name, targetId=target)
            case "delete" if post not in posts[:4]:
                posts.remove(post)
                await admin.mutate("deletePost", postId=post.id)
        for query, variables in (
            (TOPICS, {"id": rng.choice(forums), rng.choice(["first", "last"]): 2}),
            (THREAD, {"id": post.topic, "first": (0, 1, 5)[step % 3], "aroundFirstNew": True}),
            (THREAD, {"id": post.topic, "last": 2}),
        ):
            answer = await person.query(query, **variables)
            assert answer == await person.query(field_by_field(query), **variables)
        seen |= {(name, bool(value)) for name, value in answer["topic"].items()}
    for name in "firstNewPost", "isFresh", "isIgnored", "isWatched", "waitingPosts":
        assert {(name, True), (name, False)} <= seen


@pytest.mark.parametrize("count", [FEW_IGNORES - 1, FEW_IGNORES + 1])
async def test_few_ignores_and_many_are_all_shown(site, admin, forum, count):
    member = await site.member("Reader")
    topics = [(await admin.create_topic(forum)).topic for _ in range(count)][::-1]
    for topic in topics:
        await member.mutate("ignore", targetId=topic)
    answer = await member.query(TOPICS, id=forum, first=30)
    assert [node["isIgnored"] for node in answer["forum"]["topics"]["nodes"]] == [True] * count
    opened = f'{{ topic(id: "{topics[-1]}") {{ isNew isIgnored }} }}'
    assert (await member.query(opened))["topic"]["isIgnored"]


@pytest.mark.parametrize("size", [0, 1, 5, 10])
async def test_a_page_around_a_post_has_a_fifth_before_it(admin, forum, size):
    posts = await thread(admin, forum, 9)
    await admin.mutate("deletePost", postId=posts.pop(2).id)
    ids = [post.id for post in posts]
    for number, post in enumerate(posts):
        answer = await admin.query(THREAD, id=post.topic, first=size, around=post.id)
        page, start = answer["topic"]["posts"], max(0, number - size // 5)
        assert [node["id"] for node in page["nodes"]] == ids[start : start + size]
        assert page["pageInfo"]["hasPreviousPage"] == (start > 0)
        assert page["pageInfo"]["hasNextPage"] == (start + size < len(ids))


async def test_the_clients_requests_take_few_statements(site, admin, forum):
    member = await site.member("Reader")
    posts = await thread(admin, forum, 3)
    token = await member.read_token(posts[0])
    for query, variables, count in (
        (TOPICS, {"id": forum}, 2),
        (THREAD, {"id": posts[0].topic, "aroundFirstNew": True}, 2),
        (MARK_READ, {"tokens": [], "spans": [{"from": token, "through": token}]}, 6),
    ):
        with site.statements() as statements:
            await member.query(query, **variables)
        assert statements.count <= count


async def test_the_viewers_counts_take_one_statement_until_they_may_have_changed(
    site, admin, forum
):
    async def counts():
        with site.statements() as statements:
            viewer = await member.viewer("notificationCount unreadMessageCount")
        return *viewer.values(), statements.count - 1

    member = await site.member("Reader")
    post = await admin.create_topic(forum, body="Hello, @Reader")
    assert [await counts(), await counts()] == [(1, 0, 1), (1, 0, 0)]
    await admin.mutate("startConversation", authorIds=[member.id], body="Hello")
    assert await counts() == (1, 1, 1)
    await member.read(post)
    assert await counts() == (0, 1, 1)
    await admin.reply(post.topic, "Again, @Reader")
    clock.advance(30 * clock.DAY - clock.MINUTE)
    assert (await counts())[:2] == (1, 1)
    clock.advance(2 * clock.MINUTE)
    assert (await counts())[:2] == (0, 1)
