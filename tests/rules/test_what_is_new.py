"""The conditions under which a post is new, and the fields that follow from them."""

import pytest

from readmark.core import clock
from readmark.core.clock import DAY, HOUR
from tests.rules.helpers import forum_flags, let_pass, mark_all_read, new_among, thread
from tests.support.people import Flags, failure


async def test_a_topic_tells_how_many_posts_are_new_and_which_is_first(admin, forum, reader):
    posts = await thread(admin, forum, 4)
    await reader.read(posts[1])
    assert await new_among(reader, posts) == [2, 3]
    topic = await reader.node("Topic", posts[0].topic, "isNew newPostCount firstNewPost { id }")
    assert topic == {"isNew": True, "newPostCount": 2, "firstNewPost": {"id": posts[2].id}}


async def test_a_topic_and_its_new_posts_are_fresh_while_its_opening_post_is_new(
    admin, forum, reader
):
    opening, reply = await thread(admin, forum, 2)
    assert await reader.flags(opening.topic) == Flags(2, fresh=True)
    assert await reader.node("Post", reply.id, "isFresh") == {"isFresh": True}
    await reader.read(opening)
    assert await reader.flags(opening.topic) == Flags(1, fresh=False)
    assert await reader.node("Post", reply.id, "isFresh") == {"isFresh": False}
    await reader.mutate("markUnread", postId=opening.id)
    assert await reader.flags(opening.topic) == Flags(2, fresh=True)


async def test_a_topic_opened_by_an_ignored_author_can_be_new_but_not_fresh(
    site, admin, forum, reader
):
    opening = await (await site.guest()).create_topic(forum)
    await admin.reply(opening.topic)
    await reader.mutate("ignore", targetId=opening.author)
    assert await reader.flags(opening.topic) == Flags(1, fresh=False)
    assert await forum_flags(reader, forum) == (1, False)


async def test_a_forum_counts_its_topics_and_those_of_its_sub_forums(admin, forum, reader):
    child = await admin.create_forum("Child", parentId=forum)
    grandchild = await admin.create_forum("Grandchild", parentId=child)
    await admin.create_topic(forum)
    deep = await thread(admin, grandchild, 2)
    await reader.read(deep[0])
    flags = [await forum_flags(reader, each) for each in (forum, child, grandchild)]
    assert flags == [(2, True), (1, False), (1, False)]


async def test_the_sites_count_has_no_cap_and_agrees_with_its_list(admin, forum, guest):
    topics = [(await admin.create_topic(forum)).topic for _ in range(130)]
    first = await guest.viewer(
        "newTopicCount newTopics(first: 100) { nodes { id } pageInfo { endCursor } }"
    )
    cursor = first["newTopics"]["pageInfo"]["endCursor"]
    rest = await guest.viewer(f'newTopics(first: 100, after: "{cursor}") {{ nodes {{ id }} }}')
    listed = [topic["id"] for page in (first, rest) for topic in page["newTopics"]["nodes"]]
    assert (first["newTopicCount"], listed) == (130, topics[::-1])


@pytest.mark.parametrize("with_jobs", [False, True])
async def test_a_post_ages_out_of_badge_and_list_together(site, admin, forum, reader, with_jobs):
    lone, opening = await admin.create_topic(forum), await admin.create_topic(forum)
    clock.advance(2 * HOUR)
    await admin.reply(opening.topic)
    await let_pass(30 * DAY - 3 * HOUR, reader)
    for topics, flags in (
        ([opening.topic, lone.topic], Flags(2, fresh=True)),
        ([opening.topic], Flags(1)),
        ([], Flags(0)),
    ):
        if with_jobs:
            await site.run_jobs()
        assert await reader.new_topics() == topics
        assert await reader.flags(opening.topic) == flags
        assert await forum_flags(reader, forum) == (len(topics), flags.fresh)
        clock.advance(2 * HOUR)


@pytest.mark.parametrize("settings", [{"READMARK_TRACKING_PERIOD": "12h"}])
async def test_the_tracking_period_is_a_setting(admin, forum, member):
    post = await admin.create_topic(forum)
    clock.advance(11 * HOUR)
    assert await member.new_topics() == [post.topic]
    clock.advance(HOUR)
    assert await member.new_topics() == []


async def test_an_own_post_is_never_new_and_unread_posts_above_it_stay_new(admin, forum, reader):
    opening, own_topic = await admin.create_topic(forum), await reader.create_topic(forum)
    reply = await reader.reply(opening.topic)
    assert await new_among(reader, [opening, reply, own_topic]) == [0]
    await reader.read(opening)
    assert await reader.new_topics() == []


async def test_reading_the_last_visible_post_clears_a_topic(site, admin, forum, reader):
    posts = await thread(admin, forum, 3)
    await admin.mutate("deletePost", postId=posts[2].id)
    await admin.mutate("updateForum", forumId=forum, needsApproval=True)
    await (await site.guest()).reply(posts[0].topic)
    assert await reader.flags(posts[0].topic) == Flags(2, fresh=True)
    await reader.read(posts[1])
    assert await reader.flags(posts[0].topic) == Flags(0)
    assert await reader.new_topics() == []


async def test_nothing_in_a_deleted_topic_is_new(admin, forum, reader):
    posts = await thread(admin, forum, 2)
    await admin.mutate("deletePost", postId=posts[0].id)
    assert await reader.new_topics() == []
    assert await forum_flags(reader, forum) == (0, False)


async def test_a_restored_post_keeps_its_position(admin, forum, member, guest):
    posts = await thread(admin, forum, 3)
    await admin.mutate("deletePost", postId=posts[1].id)
    await member.read(posts[2])
    await admin.mutate("restorePost", postId=posts[1].id)
    assert await new_among(member, posts) == []
    assert await new_among(guest, posts) == [0, 1, 2]


async def test_a_waiting_post_gets_its_position_when_it_is_approved(site, admin, member):
    forum = await admin.create_forum(needsApproval=True)
    opening = await admin.create_topic(forum)
    waiting = await (await site.guest()).reply(opening.topic)
    await member.read(await admin.reply(opening.topic))
    await mark_all_read(member)
    newcomer = await site.guest()
    await admin.mutate("approvePost", postId=waiting.id)
    for person in member, newcomer:
        assert await new_among(person, [opening, waiting]) == [1]


async def test_a_forum_that_one_may_not_read_adds_nothing_nor_do_those_below(admin, forum, reader):
    closed = await admin.create_forum("Closed", parentId=forum, readers=["staff"])
    below = await admin.create_forum("Open", parentId=closed, readers=["everyone"])
    for each in closed, below:
        await admin.create_topic(each)
    assert await reader.new_topics() == []
    assert await forum_flags(reader, forum) == (0, False)


@pytest.mark.parametrize("kind", ["member", "guest", "topic", "forum", "forum above"])
async def test_what_is_ignored_adds_to_no_count(site, admin, forum, reader, kind):
    child = await admin.create_forum("Child", parentId=forum)
    writer = await (site.member("Ben") if kind == "member" else site.guest())
    post = await writer.create_topic(child)
    target = {"topic": post.topic, "forum": child, "forum above": forum}.get(kind, post.author)
    await reader.mutate("ignore", targetId=target)
    await writer.reply(post.topic)
    assert await reader.viewer("ignored { id }") == {"ignored": [{"id": target}]}
    assert await reader.flags(post.topic) == Flags(0)
    assert await new_among(reader, [post]) == await reader.new_topics() == []
    assert await forum_flags(reader, forum) == await forum_flags(reader, child) == (0, False)


async def test_an_ignored_authors_posts_are_still_returned(admin, forum, guest):
    post = await admin.create_topic(forum, body="Fold me")
    await guest.mutate("ignore", targetId=post.author)
    topic = await guest.node("Topic", post.topic, "posts { nodes { body author { isIgnored } } }")
    assert topic["posts"]["nodes"] == [{"body": "Fold me", "author": {"isIgnored": True}}]


async def test_ignoring_twice_or_lifting_no_ignore_succeeds_and_changes_nothing(
    admin, forum, reader
):
    post = await admin.create_topic(forum)
    for mutation, ignored in ("unignore", []), ("ignore", [{"id": post.topic}]), ("unignore", []):
        for _ in range(2):
            payload = await reader.mutate(
                mutation, "viewer { newTopicCount ignored { id } }", targetId=post.topic
            )
            assert payload["viewer"] == {"newTopicCount": 1 - len(ignored), "ignored": ignored}


async def test_only_other_authors_topics_and_forums_can_be_ignored(forum, member):
    post = await member.create_topic(forum)
    for target in post.id, post.author:
        failed = await failure(member.mutate("ignore", targetId=target))
        assert (failed.code, failed.field) == ("BAD_INPUT", "targetId")


async def test_an_edit_a_pin_a_lock_a_rename_or_a_move_changes_no_flag(admin, forum, member, guest):
    post, other = await admin.create_topic(forum), await admin.create_forum("Other")
    await member.read(post)
    await admin.mutate("editPost", postId=post.id, body="Edited")
    for mutation, input in {
        "pinTopic": {"pinned": True},
        "lockTopic": {"locked": True},
        "renameTopic": {"title": "Renamed"},
        "moveTopic": {"forumId": other},
    }.items():
        await admin.mutate(mutation, topicId=post.topic, **input)
        assert await member.new_topics() == []
        assert await guest.flags(post.topic) == Flags(1, fresh=True)
    assert [await forum_flags(guest, each) for each in (forum, other)] == [(0, False), (1, True)]


async def test_a_clock_that_ran_ahead_hides_no_later_post(admin, forum, reader):
    present = clock.now()
    clock.advance(DAY)
    early = await admin.create_topic(forum)
    await reader.read(early)
    await mark_all_read(reader)
    clock.set_to(present)
    later = await admin.reply(early.topic)
    assert await new_among(reader, [early, later]) == [1]
