"""`onlyNew` finds exactly the matches whose `isNew` is true."""

from readmark.core import clock
from tests.search.support import all_pages, found, ids

FLAGS = '{ search(query: "otter", orderBy: OLDEST) { nodes { id isNew } } }'


async def assert_new(person, *posts):
    flagged = (await person.query(FLAGS))["search"]["nodes"]
    assert [post["id"] for post in flagged if post["isNew"]] == ids(*posts)
    for query in "otter", "ott*", "sea ott*", '"sea otters"':
        for order, step in ("OLDEST", 1), ("NEWEST", -1), ("RELEVANCE", -1):
            seen = await all_pages(person, query, onlyNew=True, orderBy=order, first=2)
            assert seen == ids(*posts)[::step]


async def test_it_follows_reads_marks_ignores_and_age(site, admin, forum):
    old = await admin.create_topic(forum, body="sea otters")
    ann, bob = await site.member("Ann"), await site.member("Bob")
    elsewhere = await admin.create_forum()
    first = await admin.create_topic(forum, body="sea otters")
    bobs = await bob.reply(first.topic, "sea otters")
    await bob.reply(first.topic, "beavers")
    far = await admin.create_topic(elsewhere, body="sea otters")
    await assert_new(ann, first, bobs, far)
    assert await found(ann, "otter", onlyNew=True, forumId=elsewhere) == ids(far)
    assert await found(ann, "otter", onlyNew=True, authorId=bob.id) == ids(bobs)
    await assert_new(admin, bobs)

    await ann.read(first)
    await assert_new(ann, bobs, far)
    for target, left in (bob.id, far), (first.topic, far), (elsewhere, bobs):
        await ann.mutate("ignore", targetId=target)
        await assert_new(ann, left)
        await ann.mutate("unignore", targetId=target)
    await ann.mutate("markUnread", postId=old.id)
    await assert_new(ann, old, bobs, far)
    await ann.mutate("markAllRead", token=await ann.read_all_token())
    await assert_new(ann)

    guest = await site.guest()
    late = await admin.reply(old.topic, "sea otters")
    await assert_new(guest, late)
    await assert_new(site.visitor())
    clock.advance(clock.now() - site.runtime.horizon() + clock.MINUTE)
    await assert_new(guest)
