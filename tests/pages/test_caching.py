"""Validators, and the share of work that pages come out of."""

import pytest

from tests.pages.support import forum_path, get, topic_path
from tests.support.people import BROWSER


async def test_a_page_answers_304_until_what_it_shows_has_changed(site, admin, forum):
    opening, ada = await admin.create_topic(forum), await site.member("Ada")
    private = await admin.create_forum(readers=["staff"])
    topic = topic_path(opening)
    paths = "/", forum_path(forum), topic, "/feed.atom", "/sitemap.xml", "/sitemap-topics-1.xml"
    tags = {path: (await get(site, path)).headers["ETag"] for path in paths}

    await admin.create_topic(private)
    await ada.read(opening)
    for path, tag in tags.items():
        # A proxy that compresses makes the tag weak.
        again = await get(site, path, ada, **{"If-None-Match": f'"other", W/{tag}'})
        assert (again.status, again.text, again.headers["ETag"]) == (304, "", tag)

    tag = tags[topic]
    for change in (
        lambda: ada.reply(opening.topic),
        lambda: admin.mutate("editPost", postId=opening.id, body="Better"),
        lambda: ada.mutate("react", postId=opening.id, emoji="👍", reacted=True),
        lambda: admin.mutate("updateForum", forumId=forum, title="Garden"),
        lambda: admin.mutate("updateSite", accentColor="#aa0000"),
    ):
        await change()
        page = await get(site, topic, **{"If-None-Match": tag})
        assert page.status == 200
        tag = page.headers["ETag"]
    await admin.mutate("moveTopic", topicId=opening.topic, forumId=private)
    assert (await get(site, topic, **{"If-None-Match": f"{tag}, *"})).status == 404


async def test_a_304_brings_the_cookie_and_the_same_policy_and_is_for_no_shared_cache(site):
    first = await get(site, "/")
    again = await get(site, "/", **{"If-None-Match": first.headers["ETag"], "User-Agent": BROWSER})
    assert (again.status, again.headers["Cache-Control"]) == (304, "private, no-cache")
    assert again.headers["Set-Cookie"].startswith("readmark=")
    assert again.headers["Content-Security-Policy"] == first.headers["Content-Security-Policy"]


@pytest.mark.parametrize("settings", [{"READMARK_RATE_LIMITS": "on"}])
async def test_pages_come_out_of_the_callers_share(site):
    member = await site.member("Ada")
    site.runtime.limiter.shares.charge("127.0.0.1", None, 5)
    for path in "/", "/sitemap.xml", "/feed.atom":
        refused = await get(site, path)
        assert refused.status == 429
        assert int(refused.headers["Retry-After"]) > 0
    assert (await get(site, "/", member)).status == 200
