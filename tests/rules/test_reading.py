"""markRead, markAllRead and markUnread."""

import asyncio

import pytest

from readmark.core import clock
from readmark.core.clock import DAY, HOUR
from tests.rules.helpers import let_pass, mark_all_read, new_among, read_rows, thread
from tests.support.people import Flags, Site, failure
from tests.support.processes import Server


async def test_fetching_a_topic_marks_nothing(site, admin, forum, reader):
    posts = await thread(admin, forum, 2)
    before = await read_rows(site)
    await reader.node("Topic", posts[0].topic, "posts { nodes { bodyHtml isNew readToken } }")
    assert await new_among(reader, posts) == [0, 1]
    assert await read_rows(site) == before


async def test_posts_on_later_pages_stay_new(admin, forum, reader):
    posts = await thread(admin, forum, 5)
    topic = await reader.node("Topic", posts[0].topic, "posts(first: 3) { nodes { readToken } }")
    payload = await reader.mutate(
        "markRead",
        "topics { newPostCount } forums { id isFresh }",
        tokens=[topic["posts"]["nodes"][-1]["readToken"]],
    )
    assert payload == {"topics": [{"newPostCount": 2}], "forums": [{"id": forum, "isFresh": False}]}
    assert await new_among(reader, posts) == [3, 4]


async def test_bad_tokens_come_back_rejected_and_the_others_count(site, admin, forum, reader):
    posts = good, anothers, overtaken, moved, deleted = [
        await admin.create_topic(forum) for _ in range(5)
    ]
    bad = [await reader.read_token(post) for post in (overtaken, moved, deleted)]
    bad += [await (await site.guest()).read_token(anothers), await reader.read_all_token()]
    bad += ["", "é\0", (await reader.read_token(anothers))[:-8] + "AAAAAAAA"]
    closed = await admin.create_forum("Closed", readers=["staff"])
    await reader.mutate("markUnread", postId=overtaken.id)
    await admin.mutate("moveTopic", topicId=moved.topic, forumId=closed)
    await admin.mutate("deletePost", postId=deleted.id)

    assert await reader.mark_read(await reader.read_token(good), *bad) == bad
    await admin.mutate("moveTopic", topicId=moved.topic, forumId=forum)
    await admin.mutate("restorePost", postId=deleted.id)
    assert await new_among(reader, posts) == [1, 2, 3, 4]


async def test_the_token_of_a_post_that_was_since_deleted_counts(admin, forum, reader):
    posts = await thread(admin, forum, 3)
    token = await reader.read_token(posts[1])
    await admin.mutate("deletePost", postId=posts[1].id)
    assert await reader.mark_read(token) == []
    assert await new_among(reader, posts) == [2]


async def test_the_token_of_a_waiting_post_covers_nothing_even_after_approval(admin, guest):
    forum = await admin.create_forum(needsApproval=True)
    opening = await admin.create_topic(forum)
    waiting = await guest.reply(opening.topic)
    token = await guest.read_token(waiting)
    await admin.mutate("approvePost", postId=waiting.id)
    await guest.mark_read(token)
    assert await new_among(guest, [opening]) == [0]


async def test_late_repeated_and_racing_reads_end_at_the_furthest_post(admin, forum, reader):
    posts = await thread(admin, forum, 8)
    tokens = [await reader.read_token(post) for post in posts]
    racing = [reader.mark_read(tokens[index]) for index in (3, 6, 0, 5, 6, 1, 4)]
    assert await asyncio.gather(*racing) == [[]] * 7
    assert await reader.mark_read(tokens[2], tokens[1]) == []
    assert await new_among(reader, posts) == [7]


async def test_a_read_that_was_answered_survives_a_crash(site, admin, forum, environment, guest):
    posts = await thread(admin, forum, 2)
    assert await new_among(guest, posts) == [0, 1]
    with Server(environment) as server:
        async with Site(server.url) as other:
            await other.visitor(guest.token).read(posts[0])
            server.kill()
    assert await new_among(guest, posts) == [1]


@pytest.mark.parametrize("in_forum", [False, True])
async def test_marking_all_read_leaves_what_came_after_the_token(admin, forum, reader, in_forum):
    shown = await admin.create_topic(forum)
    token = await reader.read_all_token()
    later = [await admin.reply(shown.topic), await admin.create_topic(forum)]
    await mark_all_read(reader, token, forum if in_forum else None)
    assert await new_among(reader, [shown, *later]) == [1, 2]


@pytest.mark.parametrize("in_forum", [False, True])
async def test_marking_all_read_covers_ignored_and_deleted_posts(admin, forum, reader, in_forum):
    ignored, deleted = await admin.create_topic(forum), await admin.create_topic(forum)
    await reader.mutate("ignore", targetId=ignored.topic)
    await admin.mutate("deletePost", postId=deleted.id)
    await mark_all_read(reader, forum=forum if in_forum else None)
    await reader.mutate("unignore", targetId=ignored.topic)
    await admin.mutate("restorePost", postId=deleted.id)
    assert await reader.new_topics() == []


async def test_marking_a_forum_read_covers_its_readable_sub_forums_only(admin, forum, reader):
    child = await admin.create_forum("Child", parentId=forum)
    closed = await admin.create_forum("Closed", parentId=forum, readers=["staff"])
    other = await admin.create_forum("Other")
    posts = [await admin.create_topic(each) for each in (forum, child, closed, other)]
    await mark_all_read(reader, forum=forum)
    await admin.mutate("updateForum", forumId=closed, readers=["everyone"])
    assert await new_among(reader, posts) == [2, 3]


async def test_a_topic_keeps_its_state_when_it_enters_or_leaves_a_cleared_forum(
    admin, forum, reader
):
    other = await admin.create_forum("Other")
    leaving, entering = await admin.create_topic(forum), await admin.create_topic(other)
    await mark_all_read(reader, forum=forum)
    await admin.mutate("moveTopic", topicId=leaving.topic, forumId=other)
    await admin.mutate("moveTopic", topicId=entering.topic, forumId=forum)
    assert await reader.new_topics() == [entering.topic]


async def test_marking_all_read_takes_only_the_visitors_own_token(admin, forum, member, guest):
    post = await admin.create_topic(forum)
    for token in "forged", await member.read_all_token(), await guest.read_token(post):
        failed = await failure(mark_all_read(guest, token))
        assert (failed.code, failed.field) == ("BAD_INPUT", "token")
    assert await guest.new_topics() == [post.topic]


async def test_marking_unread_brings_back_that_post_and_the_later_ones(admin, forum, reader):
    posts = await thread(admin, forum, 4)
    await mark_all_read(reader)
    await reader.mutate("markUnread", postId=posts[1].id)
    assert await new_among(reader, posts) == [1, 2, 3]
    await reader.read(posts[2])
    assert await new_among(reader, posts) == [3]
    await mark_all_read(reader)
    assert await reader.new_topics() == []


async def test_marking_unread_leaves_earlier_unread_posts_unread(admin, forum, reader):
    posts = await thread(admin, forum, 3)
    await reader.mutate("markUnread", postId=posts[2].id)
    assert await new_among(reader, posts) == [0, 1, 2]


async def test_a_post_of_any_age_stays_marked_unread_for_one_more_period(site, admin, forum):
    posts = await thread(admin, forum, 2)
    clock.advance(100 * DAY)
    guest = await site.guest()
    await guest.mutate("markUnread", postId=posts[0].id)
    await let_pass(10 * DAY, guest)
    await guest.mutate("markUnread", postId=posts[1].id)
    for span, new in (20 * DAY - HOUR, [0, 1]), (2 * HOUR, [1]), (10 * DAY, []):
        await let_pass(span, guest)
        assert await new_among(guest, posts) == new
        await site.run_jobs()
        assert await new_among(guest, posts) == new
        assert len(await guest.new_topics()) == bool(new)


async def test_own_deleted_and_ignored_posts_are_not_new_when_marked_unread(
    site, admin, forum, reader
):
    opening, deleted = await thread(admin, forum, 2)
    await reader.reply(opening.topic)
    ignored = await (await site.guest()).reply(opening.topic)
    await admin.mutate("deletePost", postId=deleted.id)
    await reader.mutate("ignore", targetId=ignored.author)
    await reader.mutate("markUnread", postId=opening.id)
    assert await reader.flags(opening.topic) == Flags(1, fresh=True)


async def test_no_token_from_before_undoes_marking_unread(site, admin, forum, reader):
    posts = await thread(admin, forum, 2)
    token, all_token = await reader.read_token(posts[1]), await reader.read_all_token()
    await reader.mark_read(token)
    await reader.mutate("markUnread", postId=posts[1].id)
    await let_pass(29 * DAY, reader)
    await site.run_jobs()
    assert await reader.mark_read(token) == [token]
    await mark_all_read(reader, all_token)
    await mark_all_read(reader, all_token, forum)
    assert await new_among(reader, posts) == [1]
