"""A page shows only what a guest may read, and loading it leaves no trace."""

from tests.pages.support import forum_path, get, topic_path
from tests.support.addresses import address_of, number


async def test_what_a_guest_may_not_read_looks_like_what_is_not_there(site, admin, forum):
    private = await admin.create_forum("Hidden", readers=["staff"])
    inner = await admin.create_forum("Hidden", parentId=private)
    hidden, below = [await admin.create_topic(each, "Hidden") for each in (private, inner)]
    moved, merged, deleted = [await admin.create_topic(forum, "Hidden") for _ in range(3)]
    await admin.mutate("moveTopic", topicId=moved.topic, forumId=private)
    await admin.mutate("mergeTopics", topicId=merged.topic, intoTopicId=hidden.topic)
    await admin.mutate("deletePost", postId=deleted.id)
    checked = await admin.create_forum(needsApproval=True)
    waiting = await (await site.member("Ada")).create_topic(checked, "Hidden")

    paths = [f"/forums/{private}", forum_path(inner, "hidden"), f"/forums/{private}/new-topic"]
    for post in hidden, below, moved, merged, deleted, waiting:
        paths += f"/topics/{post.topic}", topic_path(post, "hidden"), address_of(post, "other")
    nothing = await get(site, "/topics/999")
    for person in None, admin:
        for path in paths:
            page = await get(site, path, person)
            assert (page.status, page.text, page.headers.get("Location")) == (
                404,
                nothing.text,
                None,
            )
    for path in "/", forum_path(forum), "/feed.atom", "/sitemap-forums.xml":
        assert "hidden" not in (await get(site, path, admin)).text.lower().replace(
            "aria-hidden", ""
        )
    for path in f"/forums/{number(private)}/feed.atom", "/sitemap-topics-1.xml":
        assert (await get(site, path, admin)).status == 404
    assert "sitemap-topics" not in (await get(site, "/sitemap.xml")).text


async def test_a_post_that_went_out_of_sight_is_not_followed(site, admin, forum):
    opening = await admin.create_topic(forum)
    reply = await admin.reply(opening.topic, "Withdrawn")
    split = await admin.mutate("splitTopic", "topic { id }", postIds=[reply.id], title="Withdrawn")
    private = await admin.create_forum(readers=["staff"])
    await admin.mutate("moveTopic", topicId=split["topic"]["id"], forumId=private)
    page = await get(site, address_of(reply), admin)
    assert (page.status, page.text) == (200, (await get(site, topic_path(opening))).text)
    assert "Withdrawn" not in page.text


async def test_loading_a_page_marks_nothing_and_stores_nothing(site, admin, forum):
    ada, guest = await site.member("Ada"), await site.guest()
    opening = await admin.create_topic(forum)
    tables = "marker", "read_cursor", "session", "author"
    before = [await site.rows(table) for table in tables]
    for path in "/", forum_path(forum), address_of(opening), "/feed.atom", "/sitemap.xml", "/gone":
        assert "Set-Cookie" not in (await get(site, path)).headers
        for person in ada, guest:
            await get(site, path, person)
    assert [await site.rows(table) for table in tables] == before
    assert await ada.new_topics() == await guest.new_topics() == [opening.topic]
