from contextlib import AsyncExitStack

import pytest

from readmark.core import clock
from readmark.services.reading.crowds import CROWD
from tests.support.docs import code_blocks
from tests.support.people import failure

FIELDS = "notificationCount notifications(first: 100) { nodes { kind post { id } } }"
LIVE = f"subscription {{ changes {{ viewer {{ {FIELDS} }} }} }}"


def listed(viewer):
    nodes = viewer["notifications"]["nodes"]
    assert viewer["notificationCount"] == len(nodes)
    return [(node["kind"], node["post"] and node["post"]["id"]) for node in nodes]


async def pending(person):
    return listed(await person.viewer(FIELDS))


async def watch(person, topic, watched=True):
    payload = await person.mutate(
        "watchTopic", "topic { isWatched }", topicId=topic, watched=watched
    )
    assert payload["topic"]["isWatched"] is watched


@pytest.fixture
async def ann(site):
    return await site.member("Ann")


@pytest.fixture
async def queue(admin):
    return await admin.create_forum(needsApproval=True)


async def test_a_mention_names_the_member_with_the_longest_name_that_fits(site, admin, forum):
    people = {name: await site.member(name) for name in ("Ann", "Ann Lee", "Иван", "张三", "a_b")}
    cases = {
        "Hi @ann, and (@ИВАН)": {"Ann", "Иван"},
        "@Ann Lee's idea": {"Ann Lee"},
        "@Ann Leeds **@a_b**": {"Ann", "a_b"},
        "@Ann\nLee @Ann": {"Ann"},
        "你好@张三你好": {"张三"},
        "@Anna @Ann_x @ Ann @Иванов me@Ann.example https://example.org/@Ann": set(),
        "`@Ann`\n\n```\n@Ann\n```\n\n    @Ann\n\n[link](https://example.org '@Ann')": set(),
        "@x " * 50 + "@Ann": set(),
    }
    for body, named in cases.items():
        post = await admin.create_topic(forum, body=body)
        for name, person in people.items():
            assert (("MENTION", post.id) in await pending(person)) == (name in named), (body, name)


async def test_reading_a_post_clears_its_notification_and_no_later_one(admin, forum, ann):
    opening = await ann.create_topic(forum, body="I am @Ann")
    first = await admin.reply(opening.topic)
    second = await admin.reply(opening.topic, "@Ann")
    await ann.reply(opening.topic)
    assert await pending(ann) == [("MENTION", second.id), ("REPLY", first.id)]
    await ann.read(first)
    assert await pending(ann) == [("MENTION", second.id)]
    await ann.mutate("markAllRead", token=await ann.read_all_token())
    assert await pending(ann) == []
    await ann.mutate("markUnread", postId=second.id)
    assert await pending(ann) == [("MENTION", second.id)]


async def test_a_watch_covers_the_posts_that_come_while_it_lasts(admin, forum, ann):
    topic = (await admin.create_topic(forum)).topic
    await watch(ann, topic)
    reply = await admin.reply(topic)
    await watch(ann, topic)
    assert await pending(ann) == [("REPLY", reply.id)]
    for _ in range(2):
        await watch(ann, topic, False)
    await admin.reply(topic)
    assert await pending(ann) == []


async def test_a_guest_who_has_posted_is_notified_and_stays_so_as_a_member(site, admin, forum):
    guest = await site.guest()
    other = await admin.create_topic(forum)
    assert (await failure(watch(guest, other.topic))).code == "FORBIDDEN"
    assert await pending(guest) == []
    own = await guest.create_topic(forum)
    reply = await admin.reply(own.topic)
    await admin.mutate("lockTopic", topicId=own.topic, locked=True)
    expected = [("LOCKED", own.id), ("REPLY", reply.id)]
    assert await pending(guest) == expected
    assert await pending(await guest.register("Bea")) == expected
    assert await pending(await guest.log_out()) == []


async def test_none_comes_from_what_is_ignored(admin, forum, ann):
    topic = (await ann.create_topic(forum)).topic
    await admin.reply(topic)
    await admin.reply(topic, "@Ann")
    for target in admin.id, topic, forum:
        await ann.mutate("ignore", targetId=target)
        assert await pending(ann) == []
        await ann.mutate("unignore", targetId=target)
        assert len(await pending(ann)) == 2


async def test_none_comes_from_an_unreadable_post(site, admin, forum, queue, ann):
    private = await admin.create_forum(readers=["staff"])
    hidden = await admin.create_topic(private, body="@Ann")
    assert (await failure(watch(ann, hidden.topic))).code == "NOT_FOUND"
    waiting = await (await site.guest()).create_topic(queue, body="@Ann")
    deleted = await admin.create_topic(forum, body="@Ann")
    await admin.mutate("deletePost", postId=deleted.id)
    own = await ann.create_topic(forum)
    await admin.reply(own.topic)
    await admin.mutate("lockTopic", topicId=own.topic, locked=True)
    await admin.mutate("moveTopic", topicId=own.topic, forumId=private)
    assert await pending(ann) == []
    await admin.mutate("approvePost", postId=waiting.id)
    assert await pending(ann) == [("MENTION", waiting.id)]


async def test_an_author_hears_the_latest_decision_on_each_post(admin, forum, queue, ann):
    post = await ann.create_topic(queue)
    by_post, by_topic = {"postId": post.id}, {"topicId": post.topic}
    for mutation, input, kind in [
        ("deletePost", by_post, "REJECTED"),
        ("restorePost", by_post, "RESTORED"),
        ("approvePost", by_post, "APPROVED"),
        ("editPost", by_post | {"body": "Shorter"}, "EDITED"),
        ("moveTopic", by_topic | {"forumId": forum}, "MOVED"),
        ("renameTopic", by_topic | {"title": "Clearer"}, "RENAMED"),
        ("lockTopic", by_topic | {"locked": True}, "LOCKED"),
        ("lockTopic", by_topic | {"locked": False}, "UNLOCKED"),
        ("deletePost", by_post, "DELETED"),
    ]:
        await admin.mutate(mutation, **input)
        assert await pending(ann) == [(kind, None if mutation == "deletePost" else post.id)]
    viewer = await ann.viewer("notifications { nodes { topic { id } topicTitle } }")
    assert viewer["notifications"]["nodes"] == [{"topic": None, "topicTitle": "Clearer"}]

    own = await admin.create_topic(forum)
    await admin.mutate("lockTopic", topicId=own.topic, locked=True)
    assert await pending(admin) == []


async def test_a_decision_is_cleared_by_reading_the_post_after_it(site, admin, forum, ann):
    opening = await admin.create_topic(forum)
    post = await ann.reply(opening.topic)
    early, early_for_all = await ann.read_token(post), await ann.read_all_token()
    await admin.mutate("editPost", postId=post.id, body="Shorter")
    await ann.mark_read(early)
    await ann.mutate("markAllRead", token=early_for_all)
    await ann.read(opening)
    await site.run_jobs()
    assert await pending(ann) == [("EDITED", post.id)]
    await ann.read(post)
    assert await pending(ann) == []

    await admin.mutate("deletePost", postId=post.id)
    elsewhere = await admin.create_forum()
    await ann.mutate("markAllRead", token=await ann.read_all_token(), forumId=elsewhere)
    assert await pending(ann) == [("DELETED", None)]
    await ann.mutate("markAllRead", token=await ann.read_all_token())
    assert await pending(ann) == []


async def test_each_change_to_notifications_is_live(site, admin, forum, queue, ann):
    phone, private = await site.log_in("Ann"), await admin.create_forum(readers=["staff"])
    post = await admin.create_topic(forum)
    own = await ann.create_topic(queue)
    await watch(ann, post.topic)
    async with await phone.subscribe(LIVE) as stream:

        async def becomes(*expected):
            await stream.until(lambda event: listed(event["viewer"]) == list(expected))

        await becomes()
        await admin.mutate("editPost", postId=post.id, body="@Ann")
        await becomes(("MENTION", post.id))
        await admin.mutate("editPost", postId=post.id, body="Nobody")
        await becomes()
        reply = await admin.reply(post.topic)
        await becomes(("REPLY", reply.id))
        await ann.read(reply)
        await becomes()
        reply = await admin.reply(post.topic)
        await becomes(("REPLY", reply.id))
        await watch(ann, post.topic, False)
        await becomes()
        await admin.mutate("renameTopic", topicId=own.topic, title="Clearer")
        await becomes(("RENAMED", own.id))
        [decision] = (await ann.viewer("notifications { nodes { id } }"))["notifications"]["nodes"]
        await ann.mutate("dismissNotification", notificationId=decision["id"])
        await becomes()
        mine = await ann.create_topic(forum)
        await becomes()
        await admin.mutate("lockTopic", topicId=mine.topic, locked=True)
        await becomes(("LOCKED", mine.id))
        await ann.read(mine)
        await becomes()
        await admin.mutate("editPost", postId=own.id, body="Shorter")
        await becomes(("EDITED", own.id))
        await admin.mutate("moveTopic", topicId=own.topic, forumId=private)
        await becomes()


async def test_a_decision_in_a_forum_that_the_author_cannot_read_sends_nothing(admin, forum, ann):
    post = await ann.create_topic(forum)
    private = await admin.create_forum(readers=["staff"])
    await admin.mutate("moveTopic", topicId=post.topic, forumId=private)
    before = await ann.site.rows("marker_change")
    await admin.mutate("deletePost", postId=post.id)
    assert await ann.site.rows("marker_change") == before


async def test_pages_run_over_all_forums_latest_first(admin, forum, ann):
    forums = forum, await admin.create_forum()
    posts = [await admin.create_topic(forums[n % 3 // 2], body="@Ann") for n in range(7)]
    query = """query($after: String) { viewer { notifications(first: 2, after: $after) {
        nodes { post { id } } pageInfo { hasNextPage endCursor } } } }"""
    seen, after, more = [], None, True
    while more:
        page = (await ann.query(query, after=after))["viewer"]["notifications"]
        seen += [node["post"]["id"] for node in page["nodes"]]
        more, after = page["pageInfo"].values()
    assert seen == [post.id for post in reversed(posts)]


async def test_a_reply_and_its_events_cost_the_same_for_any_number_of_watchers(site, admin, forum):
    topic = (await admin.create_topic(forum)).topic
    costs, streams = [], []
    async with AsyncExitStack() as stack:
        for added in CROWD, 60:
            for _ in range(added):
                watcher = await site.member(f"Watcher {len(streams)}")
                await watch(watcher, topic)
                streams.append(await stack.enter_async_context(await watcher.subscribe(LIVE)))
                await streams[-1].next()
            tries = []
            # The least of a few, since the hub also looks for changes by itself.
            for _ in range(4):
                with site.statements() as statements:
                    reply = await admin.reply(topic)
                    for stream in streams:
                        assert listed((await stream.next())["viewer"])[0] == ("REPLY", reply.id)
                tries.append(statements.count)
            costs.append(min(tries))
    assert costs[0] == costs[1]


async def test_old_rows_are_pruned_and_that_changes_no_answer(site, admin, forum, ann):
    guest = await site.guest()
    await guest.create_topic(forum)
    mention = await admin.create_topic(forum, body="@Ann")
    await admin.mutate("deletePost", postId=(await ann.reply(mention.topic)).id)
    clock.advance(20 * clock.DAY)
    await site.run_jobs()
    assert len(await pending(ann)) == 2
    clock.advance(20 * clock.DAY)
    await ann.mutate("markUnread", postId=mention.id)
    assert await pending(ann) == []
    await site.run_jobs()
    assert await pending(ann) == []
    assert [await site.rows(table) for table in ("mention", "decision", "watch")] == [0, 0, 1]


async def test_a_split_and_a_merge_keep_watches_and_their_notifications(admin, forum, ann):
    other = await admin.create_topic(forum)
    own = await ann.create_topic(forum)
    reply = await admin.reply(own.topic)
    split = await admin.mutate("splitTopic", "topic { id }", postIds=[reply.id], title="Apart")
    assert await pending(ann) == [("REPLY", reply.id)]
    await admin.mutate("mergeTopics", topicId=split["topic"]["id"], intoTopicId=other.topic)
    later = await admin.reply(other.topic)
    assert await pending(ann) == [("REPLY", later.id), ("REPLY", reply.id)]


async def test_the_manuals_examples_work(admin, forum, ann):
    listing, badge, watching, dismissal = code_blocks("notifications.md", "graphql")
    topic = (await admin.create_topic(forum)).topic
    watched = await ann.query(watching, topic=topic, watched=True)
    assert watched["watchTopic"]["topic"] == {"isWatched": True}
    post = await ann.reply(topic)
    async with await ann.subscribe(badge) as stream:
        await admin.mutate("deletePost", postId=post.id)
        await stream.until(lambda event: event["viewer"]["notificationCount"] == 1)
    [decision] = (await ann.query(listing))["viewer"]["notifications"]["nodes"]
    dismissed = await ann.query(dismissal, id=decision["id"])
    assert dismissed["dismissNotification"]["viewer"] == {"notificationCount": 0}
