"""robots.txt, sitemaps and feeds, each read by a real parser."""

from urllib.robotparser import RobotFileParser

import feedparser
import pytest
from lxml import etree

from tests.pages.support import forum_path, get, topic_path
from tests.support.addresses import number
from tests.uploads.support import drawn, upload


async def listed_in(site, path):
    sitemap = etree.fromstring((await get(site, path)).text.encode())
    return [loc.text for loc in sitemap.iter("{http://www.sitemaps.org/schemas/sitemap/0.9}loc")]


async def feed_at(site, path):
    got = await get(site, path)
    headers = {name.lower(): value for name, value in got.headers.items()}
    feed = feedparser.parse(got.text.encode(), response_headers=headers)
    assert (feed.version, feed.bozo) == ("atom10", False)
    return feed


async def test_robots_txt_leads_to_sitemaps_that_list_each_public_address_once(
    site, admin, forum, short_pages
):
    private = await admin.create_forum(readers=["staff"])
    topics = [await admin.create_topic(f) for f in (forum, forum, private, private, private, forum)]
    robots = RobotFileParser()
    robots.parse((await get(site, "/robots.txt")).text.splitlines())
    [index] = robots.site_maps()
    parts = await listed_in(site, index)
    listed = [url for part in parts for url in await listed_in(site, part)]
    public = ["/", forum_path(forum), *(topic_path(topics[n]) for n in (0, 1, 5))]
    assert (len(parts), listed) == (3, [site.url + path for path in public])
    for url in listed:
        assert robots.can_fetch("*", url)
        assert (await get(site, url)).one("link[rel=canonical]", "href") == url
    assert not robots.can_fetch("*", "/search?q=roses")


async def test_a_feed_has_the_newest_topics_of_the_site_or_of_a_forum(site, admin, forum):
    inner, other = await admin.create_forum(parentId=forum), await admin.create_forum()
    own = f"/forums/{number(forum)}/feed.atom"
    assert (await feed_at(site, own)).entries == []
    picture = await upload(admin, drawn(), "roses.png")
    first = await admin.create_topic(forum, "A <b> & ]]>", f"**Bold** \uffff {picture['markdown']}")
    await admin.create_topic(inner, "Inner")
    await admin.create_topic(other, "Other")
    await admin.reply(first.topic)

    entries = (await feed_at(site, "/feed.atom")).entries
    assert [entry.title for entry in entries] == ["Other", "Inner", "A <b> & ]]>"]
    entry = entries[-1]
    assert (entry.link, entry.author) == (site.url + topic_path(first, "a-b"), "Admin")
    assert entry.published_parsed == entry.updated_parsed
    assert "<strong>Bold</strong>" in entry.content[0].value
    assert f'src="{site.url}{picture["url"]}"' in entry.content[0].value

    await admin.mutate("renameTopic", topicId=first.topic, title="Renamed")
    _, renamed = (await feed_at(site, own)).entries
    assert (renamed.id, renamed.title) == (entry.id, "Renamed")
    offered = (await get(site, forum_path(forum))).all("link[rel=alternate]", "href")
    assert offered == [own, "/feed.atom"]


@pytest.mark.parametrize("settings", [{"READMARK_PUBLIC_URL": "https://forum.example.org"}])
async def test_addresses_start_with_the_public_one(site):
    for path in "/", "/robots.txt", "/sitemap.xml", "/feed.atom":
        text = (await get(site, path)).text
        assert "https://forum.example.org/" in text
        assert site.url not in text
