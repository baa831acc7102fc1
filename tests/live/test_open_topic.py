"""`topicChanges` follows the posts of one topic."""

import asyncio

import pytest

from readmark.server.keys import HUB
from tests.support.live import PUSHED, TOPIC_CHANGES, eventually, following
from tests.support.streams import TRANSPORTS

pytestmark = pytest.mark.parametrize("transport", TRANSPORTS)


def told(event):
    assert not event["reset"]
    return [(post["id"], post["body"]) for post in event["posts"]], event["gonePostIds"]


async def test_posts_come_as_they_are_added_edited_deleted_and_restored(
    site, admin, forum, transport
):
    opening, elsewhere = await admin.create_topic(forum), await admin.create_topic(forum)
    guest = await site.guest()
    async with following(guest, transport, TOPIC_CHANGES, topic=opening.topic) as stream:
        await admin.reply(elsewhere.topic)
        reply = await admin.reply(opening.topic, "One")
        assert (await stream.next())["posts"] == [{"id": reply.id, "body": "One", "isNew": True}]
        await admin.mutate("editPost", postId=reply.id, body="Two")
        assert told(await stream.next()) == ([(reply.id, "Two")], [])
        await admin.mutate("deletePost", postId=reply.id)
        assert told(await stream.next()) == ([], [reply.id])
        await admin.mutate("restorePost", postId=reply.id)
        assert told(await stream.next()) == ([(reply.id, "Two")], [])
        await admin.mutate("renameTopic", topicId=opening.topic, title="Renamed")
        assert (await stream.next())["topic"] == {"title": "Renamed"}


async def test_it_resumes_from_a_cursor(site, admin, forum, transport):
    guest, topic = await site.guest(), (await admin.create_topic(forum)).topic
    async with await guest.subscribe(TOPIC_CHANGES, transport, topic=topic) as stream:
        cursor = (await stream.next())["cursor"]
    first, gone, last = [await admin.reply(topic, body) for body in "abc"]
    await admin.mutate("deletePost", postId=gone.id)
    async with await guest.subscribe(TOPIC_CHANGES, transport, topic=topic, after=cursor) as stream:
        assert told(await stream.next()) == ([(first.id, "a"), (last.id, "c")], [gone.id])


async def test_a_post_that_waits_is_told_only_once_approved(site, admin, transport):
    forum = await admin.create_forum(needsApproval=True)
    topic, writer = (await admin.create_topic(forum)).topic, await site.guest()
    async with following(await site.guest(), transport, TOPIC_CHANGES, topic=topic) as stream:
        refused, waiting = await writer.reply(topic), await writer.reply(topic, "Waits")
        await writer.mutate("editPost", postId=refused.id, body="Edited")
        await admin.mutate("deletePost", postId=refused.id)
        await admin.mutate("approvePost", postId=waiting.id)
        assert told(await stream.next()) == ([(waiting.id, "Waits")], [])


async def test_it_ends_with_access_and_cannot_be_opened_without(site, admin, forum, transport):
    guest, topic = await site.guest(), (await admin.create_topic(forum)).topic
    async with following(guest, transport, TOPIC_CHANGES, topic=topic) as stream:
        waiting = asyncio.create_task(stream.next())
        await eventually(lambda: len(site.app[HUB]) == 1)
        await admin.mutate("updateForum", forumId=forum, readers=["staff"])
        await admin.reply(topic)
        event = await waiting
        assert (event["topic"], told(event)) == (None, ([], []))
        if transport in PUSHED:
            assert await stream.result() is None
            assert stream.completed
    async with await guest.subscribe(TOPIC_CHANGES, transport, topic=topic) as stream:
        assert await stream.error() == "NOT_FOUND"


async def test_logging_out_ends_it(site, admin, forum, transport):
    member, topic = await site.member("Ann"), (await admin.create_topic(forum)).topic
    async with following(member, transport, TOPIC_CHANGES, topic=topic) as stream:
        ending = asyncio.create_task(stream.error())
        await eventually(lambda: len(site.app[HUB]) == 1)
        await member.log_out()
        assert await ending == "UNAUTHENTICATED"
