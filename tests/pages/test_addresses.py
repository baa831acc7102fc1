"""Addresses hold titles, and outlive them."""

import json
import shutil
import subprocess
from urllib.parse import unquote

import pytest

from readmark.core import paths
from tests.pages.support import forum_path, get, moved_to, topic_path
from tests.support.addresses import address_of, number
from tests.support.processes import ROOT

SLUGS = {
    "What's new in C++ 2.0?": "7-whats-new-in-c-2-0",
    "Как обрезать розы, и когда?": "7-как-обрезать-розы-и-когда",
    "如何修剪玫瑰？": "7-如何修剪玫瑰",
    "हिन्दी में": "7-हिन्दी-में",
    "ΟΔΟΣ Ｃａｆé": "7-οδος-café",
    "../a/b?c#d%2F": "7-a-b-c-d-2f",
    "❤️ 🙂": "7",
    "seventy " * 20: "7" + "-seventy" * 7,
    "𠮷" * 200: "7-" + "𠮷" * 60,
}


def test_a_title_in_any_script_becomes_part_of_the_address():
    made = {title: paths.topic(7, title) for title in SLUGS}
    assert all(path.isascii() for path in made.values())
    assert {title: unquote(path)[len("/topics/") :] for title, path in made.items()} == SLUGS


def test_the_web_client_makes_the_same_addresses():
    node = shutil.which("node") or pytest.skip("Node.js is not installed")
    script = """
        import { readFileSync } from "node:fs";
        import ts from "typescript";
        const code = ts.transpile(readFileSync("src/ui/paths.ts", "utf8"), { target: "esnext" });
        const { paths } = await import("data:text/javascript," + encodeURIComponent(code));
        const [id, post, titles] = JSON.parse(process.argv[1]);
        console.log(JSON.stringify(titles.map((title) => paths.post({ id, title }, post))));"""
    given = json.dumps([paths.global_id("Topic", 7), paths.global_id("Post", 81), list(SLUGS)])
    made = subprocess.check_output(
        [node, "--input-type=module", "-e", script, given], cwd=ROOT / "web"
    )
    assert json.loads(made) == [paths.post(7, 81, title) for title in SLUGS]


async def test_a_released_or_outdated_address_leads_to_the_present_one(site, admin, forum):
    opening = await admin.create_topic(forum)
    await admin.mutate("renameTopic", topicId=opening.topic, title="Розы 玫瑰")
    present = topic_path(opening, "%D1%80%D0%BE%D0%B7%D1%8B-%E7%8E%AB%E7%91%B0")
    for path in f"/topics/{opening.topic}", f"/topics/{opening.topic}/", topic_path(opening):
        assert await moved_to(site, path) == present
    query = f"?post={opening.id}"
    assert await moved_to(site, f"/topics/{opening.topic}{query}") == present + query
    assert (await get(site, present + query)).one("[data-target] .prose") == "An opening post"
    assert await moved_to(site, f"/forums/{forum}") == forum_path(forum)
    # Or a browser would go round in a circle once the topic has its first title again.
    assert "no-cache" in (await get(site, topic_path(opening))).headers["Cache-Control"]


async def test_an_address_follows_its_topic_through_merges_and_its_post_through_a_split(
    site, admin, forum
):
    first, second, third = [await admin.create_topic(forum) for _ in range(3)]
    reply = await admin.reply(first.topic)
    await admin.mutate("mergeTopics", topicId=first.topic, intoTopicId=second.topic)
    await admin.mutate("mergeTopics", topicId=second.topic, intoTopicId=third.topic)
    merged = f"{topic_path(third)}#merged={number(first.topic)}"
    assert await moved_to(site, f"/topics/{first.topic}?page=2") == merged
    split = await admin.mutate("splitTopic", "topic { id }", postIds=[reply.id], title="Aside")
    aside = reply._replace(topic=split["topic"]["id"])
    assert await moved_to(site, address_of(reply._replace(topic=third.topic))) == address_of(
        aside, "aside"
    )
    await admin.mutate("deletePost", postId=first.id)
    moved = await moved_to(site, f"/topics/{first.topic}?post={reply.id}")
    assert moved.startswith(f"{topic_path(aside, 'aside')}?post={reply.id}")


async def test_an_unknown_address_is_not_found_and_a_view_of_the_client_is(site, admin, forum):
    topic, listing = topic_path(await admin.create_topic(forum)), forum_path(forum)
    unknown = f"""/nonsense /topics/nonsense /topics/{forum} /topics/0 /topics/{"9" * 30} /topics/99
        /topics/%00%ff /%0A {topic}/more {topic}?page=2 {topic}?page=0 {topic}?page=x
        {topic}?page={"9" * 30} {listing}?after=x /forums/99 /forums/99/new-topic /people/x
        /settings/nonsense /forums/99/feed.atom /sitemap-topics-2.xml
        /sitemap-topics-{"9" * 12}.xml"""
    for path in unknown.split():
        assert (await get(site, path, Accept="text/html")).status == 404, path
    for path in "/search?q=x", "/admin/site", f"/people/{admin.id}", f"{listing}/new-topic":
        page = await get(site, path)
        assert (page.status, page.one("meta[name=robots]", "content")) == (200, "noindex")


async def test_a_quotation_mentions_by_a_readable_address(site, admin, forum):
    ada = await site.member("Ada")
    quoted = await ada.create_topic(forum)
    body = f"> [Ada wrote:]({address_of(quoted, 'розы')})\n> \n> Words"
    await admin.create_topic(forum, body=body)
    assert await ada.viewer("notificationCount") == {"notificationCount": 1}
