from tests.support.people import Flags, failure


async def thread(author, forum, length):
    opening = await author.create_topic(forum)
    return [opening] + [await author.reply(opening.topic) for _ in range(length - 1)]


async def split(admin, *posts):
    ids = [post.id for post in posts]
    return (await admin.mutate("splitTopic", "topic { id }", postIds=ids, title="B"))["topic"]["id"]


async def merge(admin, post, into):
    await admin.mutate("mergeTopics", topicId=post.topic, intoTopicId=into.topic)


async def are_new(person, *posts):
    return [(await person.node("Post", post.id, "isNew"))["isNew"] for post in posts]


async def test_a_split_keeps_every_posts_state(site, admin, forum):
    reader, returner, ignorer = [await site.guest() for _ in range(3)]
    posts = await thread(admin, forum, 5)
    await reader.read(posts[2])
    await returner.read(posts[4])
    await returner.mutate("markUnread", postId=posts[2].id)
    await ignorer.mutate("ignore", targetId=posts[0].topic)

    topic = await split(admin, posts[1], posts[3])

    assert await are_new(reader, *posts) == [False, False, False, True, True]
    assert await are_new(returner, *posts) == [False, False, True, True, True]
    assert await ignorer.new_topics() == []
    assert await reader.node("Topic", topic, "postCount posts { nodes { id opensTopic } }") == {
        "postCount": 2,
        "posts": {
            "nodes": [
                {"id": posts[1].id, "opensTopic": True},
                {"id": posts[3].id, "opensTopic": False},
            ]
        },
    }


async def test_splitting_off_the_opening_post_makes_the_next_one_open_the_topic(admin, forum):
    posts = await thread(admin, forum, 2)
    await split(admin, posts[0])
    assert await admin.node("Post", posts[1].id, "opensTopic") == {"opensTopic": True}


async def test_a_split_takes_some_but_not_all_posts_of_one_topic(admin, forum):
    one, other = await thread(admin, forum, 2), await thread(admin, forum, 2)
    for posts in [], one, [one[1], other[1]]:
        assert (await failure(split(admin, *posts))).field == "postIds"
    assert await admin.node("Forum", forum, "topicCount") == {"topicCount": 2}


async def test_a_merge_turns_no_unread_post_read_and_few_read_posts_new(site, admin, forum):
    reader = await site.guest()
    a1, b1 = await admin.create_topic(forum), await admin.create_topic(forum)
    a2, b2, a3 = [await admin.reply(post.topic) for post in (a1, b1, a1)]
    await reader.read(a3, b1)

    await merge(admin, b1, into=a1)

    assert await are_new(reader, a1, b1, a2, b2, a3) == [False, False, False, True, True]


async def test_a_merge_of_two_read_topics_makes_nothing_new(site, admin, forum):
    reader = await site.member("Reader")
    one, other = await thread(admin, forum, 2), await admin.create_topic(forum)
    await reader.reply(one[0].topic)
    last = await admin.reply(other.topic)
    await reader.read(one[1], last)
    await merge(admin, other, into=one[0])
    assert await reader.new_topics() == []


async def test_a_merge_keeps_a_mark_without_spreading_it_to_earlier_posts(site, admin, forum):
    a1, b1 = await admin.create_topic(forum), await admin.create_topic(forum)
    a2 = await admin.reply(a1.topic)
    reader = await site.guest()
    await reader.mutate("markUnread", postId=a2.id)
    await merge(admin, a1, into=b1)
    assert await are_new(reader, a1, b1, a2) == [False, False, True]


async def test_a_token_from_before_a_merge_marks_no_post_it_did_not_cover(site, admin, forum):
    reader = await site.guest()
    earlier, later = await admin.create_topic(forum), await admin.create_topic(forum)
    tokens = [await reader.read_token(later), await reader.read_token(earlier)]
    await merge(admin, earlier, into=later)
    assert await reader.mark_read(*tokens) == tokens
    assert await reader.flags(later.topic) == Flags(2, fresh=True)


async def test_a_guests_read_from_before_a_merge_covers_no_more_at_login(site, admin, forum):
    member, guest = await site.member("Ann"), await site.guest()
    earlier, later = await admin.create_topic(forum), await admin.create_topic(forum)
    await guest.read(later)
    await merge(admin, earlier, into=later)
    await guest.log_in("Ann")
    assert await are_new(member, earlier) == [True]


async def test_a_merged_topics_id_still_leads_to_its_posts(site, admin, forum):
    first, second, third = [await admin.create_topic(forum) for _ in range(3)]
    await merge(admin, first, into=second)
    await merge(admin, second, into=third)

    found = await admin.query("query($id: ID!) { topic(id: $id) { id postCount } }", id=first.topic)
    assert found["topic"] == {"id": third.topic, "postCount": 3}
    assert (await admin.reply(first.topic)).topic == third.topic
    assert (await failure(merge(admin, first, into=third))).field == "intoTopicId"


async def test_a_merge_comes_as_a_gone_topic_and_a_changed_one(site, admin, forum):
    reader = await site.guest()
    one, other = await admin.create_topic(forum), await admin.create_topic(forum)
    async with await reader.subscribe() as stream:
        await stream.next()
        await merge(admin, one, into=other)
        event = await stream.next()
    assert (event["reset"], event["goneTopicIds"]) == (False, [one.topic])
    assert [(t["id"], t["newPostCount"]) for t in event["topics"]] == [(other.topic, 2)]
    assert event["viewer"] == {"newTopicCount": 1}
