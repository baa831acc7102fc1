import pytest

from tests.support.people import Flags
from tests.support.streams import TRANSPORTS


@pytest.mark.parametrize("transport", TRANSPORTS)
async def test_a_guest_hears_of_a_reply_and_clears_it_by_reading(site, admin, forum, transport):
    opening = await admin.create_topic(forum)
    guest, writer = await site.guest(), await site.guest()
    assert await guest.new_topics() == []

    async with await guest.subscribe(transport=transport) as stream:
        assert (await stream.next())["reset"]
        reply = await writer.reply(opening.topic)
        event = await stream.next()
        assert event["topics"] == [
            {"id": opening.topic, "isNew": True, "isFresh": False, "newPostCount": 1}
        ]
        assert event["viewer"] == {"newTopicCount": 1}
        assert await guest.flags(opening.topic) == Flags(1)

        await guest.read(reply)
        event = await stream.next()
        assert event["forums"] == [
            {"id": forum, "isNew": False, "isFresh": False, "newTopicCount": 0}
        ]
    assert await guest.new_topics() == []


async def test_read_state_follows_a_visitor_from_guest_to_member_and_back(site, admin, forum):
    visitor = await site.guest()
    first = await admin.create_topic(forum)
    second = await admin.reply(first.topic)
    other = await admin.create_topic(forum)
    await visitor.read(first)
    await visitor.register("Ann")
    assert await visitor.flags(first.topic) == Flags(1)

    await visitor.mutate("markUnread", postId=first.id)
    await visitor.mutate("ignore", targetId=other.topic)
    await site.run_jobs()
    assert await visitor.new_topics() == [first.topic]
    await visitor.log_out()
    assert await visitor.flags(first.topic) == Flags(2, fresh=True)
    assert await visitor.new_topics() == [other.topic, first.topic]

    await visitor.read(second)
    await visitor.log_in("Ann")
    await visitor.mutate("unignore", targetId=other.topic)
    assert await visitor.new_topics() == [other.topic]
    await visitor.mutate("markAllRead", token=await visitor.read_all_token(), forumId=forum)
    await site.run_jobs()
    page = await visitor.node(
        "Forum",
        forum,
        """newTopicCount topicCount latestTopic { id } topics(first: 5) { nodes {
            firstNewPost { id } posts(aroundFirstNew: true) { nodes { id isNew isFresh } } } }""",
    )
    assert (page["newTopicCount"], page["topicCount"]) == (0, 2)
    assert [len(topic["posts"]["nodes"]) for topic in page["topics"]["nodes"]] == [1, 2]
