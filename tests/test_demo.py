import asyncio
from random import Random

from readmark.core import clock
from readmark.importers import demo
from readmark.importers.demo import chatter, words
from tests.support.people import PASSWORD, failure

FORUMS = """{ forums { id title description
    children { id viewerCanCreateTopic topics(first: 20) { nodes { id } } } } }"""


async def test_the_demo_is_a_nested_forum_that_says_what_it_is_and_lets_guests_post(site):
    await demo.populate(site.runtime)
    guest = await site.guest()
    start, *sections = (await guest.query(FORUMS))["forums"]
    assert "demo" in start["description"]
    assert "generated" in start["description"]
    children = [child for section in sections for child in section["children"]]
    assert len(children) == len(words.SUBJECTS)
    assert all(child["topics"]["nodes"] and child["viewerCanCreateTopic"] for child in children)
    assert await guest.new_topics() == []
    await guest.reply(children[0]["topics"]["nodes"][0]["id"])


async def test_the_demo_shows_pictures_files_code_and_reactions(site):
    await demo.populate(site.runtime)
    shown = await (await site.guest()).query("""{ site { logoUrl } search(query: "reactions") {
        nodes { topic { posts { nodes { bodyHtml reactions { count } author { avatarUrl } } } } } }
    }""")
    opening, reply = shown["search"]["nodes"][0]["topic"]["posts"]["nodes"]
    assert "<img" in opening["bodyHtml"] and 'class="download"' in opening["bodyHtml"]
    assert "code-keyword" in reply["bodyHtml"] and 'class="mention"' in reply["bodyHtml"]
    assert opening["reactions"] == [{"count": 3}, {"count": 1}]
    for address in shown["site"]["logoUrl"], opening["author"]["avatarUrl"]:
        async with site.http.get(site.url + address) as response:
            assert response.content_type.startswith("image/")


async def test_the_demo_has_posts_in_other_scripts_that_its_suggested_searches_find(site):
    await demo.populate(site.runtime)
    guest = await site.guest()
    for word in "установка", "论坛", "اليمين", "שלום":
        found = await guest.query(
            "query($q: String!) { search(query: $q) { nodes { id } } }", q=word
        )
        assert found["search"]["nodes"]


async def test_a_second_start_adds_nothing_and_replaces_the_admins_password(site):
    first = await demo.populate(site.runtime)
    before = [await site.rows(table) for table in ("forum", "post", "member")]
    second = await demo.populate(site.runtime)
    assert [await site.rows(table) for table in ("forum", "post", "member")] == before
    assert (await failure(site.visitor().log_in(*first))).code == "UNAUTHENTICATED"
    admin = await site.visitor().log_in(*second)
    await admin.create_forum()
    for password in "", PASSWORD, second.password:
        attempt = site.visitor().log_in(words.NAMES[0], password)
        assert (await failure(attempt)).code == "UNAUTHENTICATED"


async def test_generated_posts_light_up_new_and_fresh_flags(site):
    await demo.populate(site.runtime)
    guest, random = await site.guest(), Random(0)
    for _ in range(20):
        await chatter.post_once(site.runtime, random)
    flags = [await guest.flags(topic) for topic in await guest.new_topics()]
    assert {flag.fresh for flag in flags} == {True, False}
    assert sum(flag.new_posts for flag in flags) == 20


async def test_the_demo_keeps_posting_after_a_forum_is_closed(site, monkeypatch):
    admin = await site.visitor().log_in(*await demo.populate(site.runtime))
    for child in (await admin.query(FORUMS))["forums"][1]["children"]:
        await admin.mutate("updateForum", forumId=child["id"], readers=["staff"])
    monkeypatch.setattr(chatter, "pause_after", lambda posts: 0.01)
    before = await site.rows("post")
    task = asyncio.create_task(demo.keep_posting(site.runtime))
    while await site.rows("post") < before + 15:
        assert not task.done()
        await asyncio.sleep(0.05)
    task.cancel()
    await asyncio.wait([task])


def test_a_demo_left_on_for_a_year_writes_under_30_000_posts():
    assert chatter.pause_after(0) < 5
    assert sum(map(chatter.pause_after, range(30_000))) * clock.SECOND > 365 * clock.DAY
