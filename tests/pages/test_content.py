"""What the server's HTML holds."""

import re

from readmark.server.pages.views import VIEWS
from tests.pages.support import forum_path, get, topic_path
from tests.support.addresses import address_of
from tests.support.processes import ROOT
from tests.uploads.support import drawn, upload


async def test_a_topic_comes_with_its_posts_and_describes_itself(site, admin, forum):
    picture = await upload(admin, drawn(), "roses.png")
    opening = await admin.create_topic(forum, "Pruning", f"Cut **hard**.\n\n{picture['markdown']}")
    reply = await (await site.member("Ada")).reply(opening.topic, "Not in frost")
    await admin.mutate("react", postId=reply.id, emoji="👍", reacted=True)
    url = site.url + topic_path(opening, "pruning")
    page = await get(site, url)

    assert (page.one("title"), page.one("h1")) == ("Pruning · readmark", "Pruning")
    assert page.all("article .prose") == ["Cut hard.", "Not in frost"]
    assert page.all("article .reaction") == ["👍 1"]
    assert page.one("meta[name=description]", "content") == "Cut hard."
    assert page.one("link[rel=canonical]", "href") == url
    names, values = (page.all("meta[property]", each) for each in ("property", "content"))
    assert dict(zip(names, values, strict=True)) == {
        "og:site_name": "readmark",
        "og:type": "article",
        "og:title": "Pruning",
        "og:description": "Cut hard.",
        "og:url": url,
        "og:image": site.url + picture["url"],
    }
    posting = page.posting
    assert (posting["@type"], posting["headline"]) == ("DiscussionForumPosting", "Pruning")
    assert (posting["url"], posting["text"], posting["author"]["name"]) == (
        url,
        "Cut hard.",
        "Admin",
    )
    [comment] = posting["comment"]
    assert (comment["text"], comment["author"]["name"]) == ("Not in frost", "Ada")
    assert comment["url"] == site.url + address_of(reply, "pruning")


async def test_files_and_pictures_are_worded_as_in_the_client(site, admin, forum):
    small, large = [await upload(admin, bytes(size), "a.bin") for size in (71, 1234)]
    foreign = "![a < b](https://example.org/a.png)"
    body = "\n\n".join([small["markdown"], large["markdown"], foreign])
    opening = await admin.create_topic(forum, body=body)
    assert (await get(site, topic_path(opening))).all(".prose p") == [
        "a.bin (71 bytes)",
        "a.bin (1.23 kB)",
        "Image: a < b",
    ]


async def test_a_page_is_the_same_for_every_caller(site, admin, forum):
    await admin.create_forum("Staff", readers=["staff"])
    opening = await admin.create_topic(forum)
    for path in "/", forum_path(forum), topic_path(opening):
        pages = [
            await get(site, path),
            await get(site, path, Accept="application/json"),
            await get(site, path, admin, **{"Accept-Language": "ru"}),
            await get(site, path, await site.guest(), Accept="text/html"),
        ]
        assert {(page.status, page.text) for page in pages} == {(200, pages[0].text)}
        assert "A topic" in pages[0].text


async def test_plain_links_lead_from_the_index_to_every_post(site, admin, forum, short_pages):
    inner = await admin.create_forum("Inner", parentId=forum)
    topics = [await admin.create_topic(inner, body=f"Topic {n}") for n in range(5)]
    for n in range(12):
        await admin.reply(topics[0].topic, f"Reply {n}")
    paths, read = ["/"], []
    for path in paths:
        page = await get(site, path)
        assert page.status == 200
        read += page.all(".prose")
        links = page.all("main a:not([rel=nofollow])", "href")
        paths += [link for link in dict.fromkeys(links) if link not in paths]
    assert sorted(read) == sorted(
        [f"Topic {n}" for n in range(5)] + [f"Reply {n}" for n in range(12)]
    )


async def test_a_link_to_a_post_gives_the_page_that_holds_it(site, admin, forum, short_pages):
    opening = await admin.create_topic(forum)
    replies = [await admin.reply(opening.topic, f"Reply {n}") for n in range(5)]
    await admin.mutate("deletePost", postId=replies[0].id)
    path = topic_path(opening)
    page = await get(site, address_of(replies[3]))
    assert (page.all(".prose"), page.one("[data-target] .prose")) == (
        ["Reply 2", "Reply 3"],
        "Reply 3",
    )
    assert page.one("link[rel=canonical]", "href") == f"{site.url}{path}?page=2"
    assert (await get(site, f"{path}?post=last")).all("[data-target] .prose") == ["Reply 4"]
    assert (await get(site, address_of(replies[0]))).all(".prose") == ["An opening post", "Reply 1"]


async def test_what_people_wrote_stays_text(site, admin):
    words = """</script></title><x-a b="c">'&amp; {{ 7*7 }} %(name)s"""
    await admin.mutate("updateSite", name='<x-a b="c">', description=words)
    forum = await admin.create_forum(words, description=words)
    opening = await admin.create_topic(forum, words, f"`{words}`")
    slug = "script-title-x-a-b-c-amp-7-7-name-s"
    for path in "/", forum_path(forum, slug), topic_path(opening, slug):
        page = await get(site, path)
        assert (page.status, page.all("x-a")) == (200, [])
        assert page.one("meta[name=description]", "content") == words
    assert page.one("h1") == page.posting["headline"] == page.posting["text"] == words


async def test_a_page_is_in_the_sites_language_and_each_text_in_its_direction(site, admin, forum):
    await admin.mutate("updateSite", language="ru")
    opening = await admin.create_topic(forum, body="Hello!\n\n- `code` مرحبا!")
    await admin.reply(opening.topic)
    page = await get(site, topic_path(opening), **{"Accept-Language": "en"})
    assert page.one("html", "lang") == "ru"
    assert page.all(".trail a")[0] == "Разделы"
    assert page.one(".subtitle").endswith("1 ответ")
    assert page.all(".prose [dir=ltr]") == ["Hello!", "code"]
    assert page.all(".prose ul[dir=rtl] li[dir=rtl]") == ["code مرحبا!"]


async def test_a_topics_page_takes_three_statements_however_many_posts(site, admin, forum):
    opening = await admin.create_topic(forum)
    for name in "Ada", "Ben", "Cy":
        await (await site.member(name)).reply(opening.topic)
        with site.statements() as statements:
            await get(site, topic_path(opening))
        assert statements.count == 3


def test_the_server_knows_each_route_of_the_client():
    sources = "".join(file.read_text() for file in (ROOT / "web/src").rglob("*.tsx"))
    routes = set(re.findall(r'<Route\s+path="/([\w/-]+)"', sources))
    assert len(routes) > 20
    assert {route for route in routes if not re.fullmatch("|".join(VIEWS), route)} == {"rules"}


async def test_the_rules_are_served_and_linked_once_there_are_any(site, admin):
    assert (await get(site, "/rules")).status == 404
    assert "/rules" not in (await get(site, "/")).all("footer a", "href")
    picture = await upload(admin, drawn(), "map.png")
    await admin.mutate("updateSite", rules=f"Be **kind** <b>\n\n{picture['markdown']}")
    page = await get(site, "/rules")

    assert (page.one("title"), page.one(".prose")) == ("Rules · readmark", "Be kind <b>")
    assert page.one("link[rel=canonical]", "href") == f"{site.url}/rules"
    assert page.all("meta[name=robots]") == []
    async with site.http.get(site.url + page.one(".prose img", "src")) as shown:
        assert shown.status == 200
    assert "/rules" in (await get(site, "/")).all("footer a", "href")


async def test_a_profile_is_kept_from_search_engines(site):
    ada = await site.member("Ada")
    await ada.mutate("updateProfile", about="I grow roses")
    page = await get(site, f"/people/{ada.id}")
    assert page.one("meta[name=robots]", "content") == "noindex"
    assert not re.search(r"\bAda\b|roses", page.text)
