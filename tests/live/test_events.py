"""What `changes` tells, on every transport."""

import pytest

from readmark.services.changes import touched
from tests.support.live import counts, following, forum_counts
from tests.support.streams import TRANSPORTS

pytestmark = pytest.mark.parametrize("transport", TRANSPORTS)


async def test_a_post_comes_as_its_topic_with_the_forums_above(site, admin, forum, transport):
    child = await admin.create_forum("Child", parentId=forum)
    await admin.create_forum("Unrelated")
    async with following(await site.guest(), transport) as stream:
        post = await admin.create_topic(child)
        event = await stream.next()
    assert event["topics"] == [
        {"id": post.topic, "isNew": True, "isFresh": True, "newPostCount": 1}
    ]
    assert forum_counts(event) == {forum: 1, child: 1}
    assert event["viewer"] == {"newTopicCount": 1}
    assert not event["reset"]


async def test_what_one_device_reads_or_ignores_reaches_the_others(site, admin, forum, transport):
    phone = await site.member("Ann")
    opening = await admin.create_topic(forum)
    reply = await admin.reply(opening.topic)
    async with following(await site.log_in("Ann"), transport) as laptop:

        async def expect(new_posts):
            event = await laptop.next()
            assert counts(event) == {opening.topic: new_posts}
            assert forum_counts(event) == {forum: min(new_posts, 1)}

        await phone.read(opening)
        await expect(1)
        await phone.read(reply)
        await expect(0)
        await phone.mutate("markUnread", postId=opening.id)
        await expect(2)
        await phone.mutate("ignore", targetId=opening.topic)
        await expect(0)
        await phone.mutate("unignore", targetId=opening.topic)
        await expect(2)


async def test_deleting_and_restoring_are_no_reset(site, admin, forum, transport):
    guest = await site.guest()
    opening = await admin.create_topic(forum)
    reply = await admin.reply(opening.topic)
    async with following(guest, transport) as stream:
        await admin.mutate("deletePost", postId=reply.id)
        assert counts(await stream.next()) == {opening.topic: 1}
        await admin.mutate("restorePost", postId=reply.id)
        assert counts(await stream.next()) == {opening.topic: 2}
        await admin.mutate("deletePost", postId=opening.id)
        event = await stream.next()
        assert (counts(event), event["goneTopicIds"]) == ({}, [opening.topic])
        assert forum_counts(event) == {forum: 0}
        await admin.mutate("restorePost", postId=opening.id)
        assert counts(await stream.next()) == {opening.topic: 2}


async def test_a_topic_moved_out_of_reach_is_gone_and_its_new_forum_untold(
    site, admin, forum, transport
):
    guest, private = await site.guest(), await admin.create_forum("Private", readers=["staff"])
    post = await admin.create_topic(forum)
    async with following(guest, transport) as stream:
        await admin.mutate("moveTopic", topicId=post.topic, forumId=private)
        event = await stream.next()
    assert (counts(event), event["goneTopicIds"]) == ({}, [post.topic])
    assert forum_counts(event) == {forum: 0}


async def test_bulk_changes_are_resets(site, admin, forum, transport):
    guest = await site.guest()
    post = await admin.create_topic(forum)
    async with following(guest, transport) as stream:
        for target in post.author, forum:
            for mutation, new_topics in ("ignore", 0), ("unignore", 1):
                await guest.mutate(mutation, targetId=target)
                event = await stream.next()
                assert (event["reset"], event["viewer"]["newTopicCount"]) == (True, new_topics)
        await guest.mutate("markAllRead", token=await guest.read_all_token())
        event = await stream.next()
        assert (event["reset"], event["viewer"]["newTopicCount"]) == (True, 0)


async def test_too_many_topics_at_once_are_a_reset(site, admin, forum, transport, monkeypatch):
    assert touched.MOST_TOPICS == 200
    monkeypatch.setattr(touched, "MOST_TOPICS", 2)
    guest = await site.guest()
    posts = [await admin.create_topic(forum) for _ in range(5)]
    async with following(guest, transport) as stream:
        await guest.read(*posts[:2])
        assert len(counts(await stream.next())) == 2
        await guest.read(*posts[2:])
        assert (await stream.next())["reset"]


async def test_what_is_hidden_ignored_or_anothers_sends_nothing(site, admin, forum, transport):
    viewer, other, bore = await site.guest(), await site.member("Bob"), await site.guest()
    private = await admin.create_forum("Private", readers=["staff"])
    below_private = await admin.create_forum("Below", parentId=private)
    dull = await admin.create_forum("Dull")
    queued = await admin.create_forum("Queued", needsApproval=True)
    dull_topic, by_bore = await admin.create_topic(forum), await bore.create_topic(forum)
    for target in dull, dull_topic.topic, bore.id:
        await viewer.mutate("ignore", targetId=target)
    async with following(viewer, transport) as stream:
        for unseen in private, below_private, dull:
            await admin.create_topic(unseen)
        await other.create_topic(queued)
        await admin.reply(dull_topic.topic)
        await bore.reply(by_bore.topic)
        await other.read(by_bore)
        await other.mutate("markAllRead", token=await other.read_all_token())
        await admin.mutate("updateForum", forumId=private, title="Renamed")
        seen = await admin.create_topic(forum)
        event = await stream.next()
    assert (counts(event), event["goneTopicIds"]) == ({seen.topic: 1}, [])
    assert forum_counts(event) == {forum: 1}


async def test_a_lost_permission_resets_and_then_tells_nothing(site, admin, forum, transport):
    member = await site.member("Ann")
    await admin.mutate("createGroup", name="club")
    await admin.mutate("addGroupMember", group="club", authorId=member.id)
    club = await admin.create_forum("Club", readers=["club"])
    closing = await admin.create_forum("Closing")
    async with following(member, transport) as stream:
        for lost, mutation, input in (
            (club, "removeGroupMember", {"group": "club", "authorId": member.id}),
            (closing, "updateForum", {"forumId": closing, "readers": ["staff"]}),
        ):
            post = await admin.create_topic(lost)
            assert counts(await stream.next()) == {post.topic: 1}
            await admin.mutate(mutation, **input)
            event = await stream.next()
            assert (event["reset"], event["viewer"]["newTopicCount"]) == (True, 0)
            await admin.reply(post.topic)
        seen = await admin.create_topic(forum)
        assert counts(await stream.next()) == {seen.topic: 1}


async def test_logging_out_ends_that_devices_streams_and_no_others(site, admin, forum, transport):
    phone = await site.member("Ann")
    async with (
        following(site.visitor(phone.token), transport) as on_phone,
        following(await site.log_in("Ann"), transport) as on_laptop,
    ):
        await phone.log_out()
        assert await on_phone.error() == "UNAUTHENTICATED"
        post = await admin.create_topic(forum)
        assert counts(await on_laptop.next()) == {post.topic: 1}


async def test_registering_ends_the_guests_streams_and_a_ban_the_members(site, admin, transport):
    visitor = await site.guest()
    async with following(site.visitor(visitor.token), transport) as stream:
        await visitor.register("Ann")
        assert await stream.error() == "UNAUTHENTICATED"
    async with following(visitor, transport) as stream:
        await admin.mutate("banAuthor", authorId=visitor.id)
        assert await stream.error() == "UNAUTHENTICATED"
