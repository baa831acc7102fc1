import re
from itertools import pairwise

import pytest

from readmark.gql.ids import page_cursor
from readmark.models.database import Sql, transaction
from readmark.models.tables.search import SearchEntry
from readmark.services.search import entries
from tests.search.support import found, ids, page
from tests.support.docs import code_blocks
from tests.support.people import failure
from tests.support.processes import ROOT


async def test_words_are_found_in_any_script_case_and_form(admin, forum):
    cases = {
        "The Quick brown fox": ["quick", "FOX the", "ｂｒｏｗｎ"],
        "Съешь ещё этих БУЛОК, чай": ["булок", "СЪЕШЬ", "еще", "ЧАЙ"],
        "我们喜欢数据库系统。用Python写": [
            "数据库",
            "喜欢",
            "库",
            "python",
            "系统 我们",
            "用python",
        ],
        "Straße, cafe\u0301, ΟΔΟΣ, ışık": ["STRASSE", "café", "cafe", "οδός", "IŞIK"],
        "コーヒーが好き 한국어를 हिन्दी ภาษาไทย": ["ｺｰﾋｰ", "한국어", "हिन्दी", "ไทย"],
        "un**believ**able `snake_case` hy\xadphen 3.14": [
            "unbelievable",
            "snake",
            "hyphen",
            "3.14",
        ],
        "x" * 5000: ["x" * 100],
    }
    posts = {body: await admin.create_topic(forum, "Sample", body) for body in cases}
    for body, queries in cases.items():
        for query in queries:
            assert await found(admin, query) == [posts[body].id], query
    for query in "qui", "quick булок", '"чаи"', "据数", "喜库", "strong", "हद":
        assert await found(admin, query) == [], query


async def test_the_databases_own_operators_are_just_text(admin, forum):
    both = await admin.create_topic(forum, body="cats or dogs, not near")
    cats = await admin.create_topic(forum, body="cats")
    for query in (
        '"cats',
        "cats**",
        "--cats",
        "- cats",
        "!cats",
        "^cats:",
        "cats'\\",
        "(cats",
        "cats <-> &|",
    ):
        assert await found(admin, query) == ids(cats, both), query
    for query in "cats OR dogs", "cats NOT dogs", "NEAR(cats dogs)", "cats | dogs":
        assert await found(admin, query) == ids(both), query
    for query in "", " ", '""', "*", "\u0301", "\u3164", "span_0", "title_topic", "words:cats":
        assert await found(admin, query) == [], query


async def test_bad_queries_and_cursors_are_refused(admin):
    for query in "a" * 201, "a\0", "\ud800":
        assert (await failure(found(admin, query))).code == "BAD_INPUT"
    for after in "x", page_cursor((1,)), page_cursor((-1, 1)), page_cursor((8, 1)):
        assert (await failure(found(admin, "a", after=after))).field == "after"


async def test_the_longest_post_and_query_fit(admin, forum):
    body = "".join(chr(0x20000 + n * n % 42_701) for n in range(50_000))
    post = await admin.create_topic(forum)
    edit = "mutation($input: EditPostInput!) { editPost(input: $input) { __typename } }"
    await admin.query(edit, input={"postId": post.id, "body": body})
    assert await found(admin, body[-200:]) == [post.id]


async def test_titles_rank_first_then_repeats_then_the_latest(admin, forum):
    ranked = [
        await admin.create_topic(forum, title, body)
        for title, body in [
            ("Red fox", "Look"),
            ("A fox", "It is red"),
            ("Sample", "red fox " * 4),
            ("Sample", "red fox " * 2),
            ("Sample", "red red fox"),
        ]
    ]
    older, newer = [await admin.reply(ranked[0].topic, "red fox") for _ in range(2)]
    await admin.reply(ranked[0].topic, "A title counts for the opening post alone")
    assert await found(admin, "red fox") == ids(*ranked, newer, older)
    assert await found(admin, "fox") == ids(
        ranked[1], ranked[0], ranked[2], ranked[3], newer, older, ranked[4]
    )


async def test_pages_neither_skip_nor_repeat_while_posts_come_and_go(admin, forum):
    titled = [await admin.create_topic(forum, "Otter") for _ in range(3)]
    replies = [await admin.reply(titled[0].topic, "otter") for _ in range(4)]
    seen, after, more = [], None, True
    while more:
        result = await page(admin, "otter", first=2, after=after)
        seen += [post["id"] for post in result["nodes"]]
        more, after = result["pageInfo"].values()
        await admin.create_topic(forum, "Otter again")
        if seen[-1] != titled[0].id:
            await admin.mutate("deletePost", postId=seen[-1])
    assert seen == ids(*titled[::-1], *replies[::-1])


async def test_pages_run_across_far_apart_ids(site, admin, forum):
    posts = [await admin.create_topic(forum, body="otter")]
    async with transaction():
        for post_id in 32_767, 32_768, 70_000, 500_000:
            await Sql("""
                INSERT INTO post (id, topic_id, author_id, position, state, created_at, body,
                    body_html)
                SELECT CAST(:id AS BIGINT), topic_id, author_id, -CAST(:id AS BIGINT), state,
                    created_at, body, body_html FROM post WHERE id = 1""").run(id=post_id)
            await entries.reindex([post_id])
    everything = await found(admin, "otter")
    assert (len(everything), everything[-1]) == (5, posts[0].id)
    after = None
    for expected in everything:
        result = await page(admin, "otter", first=1, after=after)
        assert result["nodes"][0]["id"] == expected
        after = result["pageInfo"]["endCursor"]
    assert not result["pageInfo"]["hasNextPage"]


async def test_filters_by_forum_with_its_sub_forums_and_by_author(site, admin, forum):
    below, other = await admin.create_forum(parentId=forum), await admin.create_forum()
    ann = await site.member("Ann")
    first = await ann.create_topic(forum, body="otter")
    second = await admin.create_topic(below, body="otter")
    third = await ann.create_topic(other, body="otter")
    assert await found(ann, "otter", forumId=forum) == ids(second, first)
    assert await found(ann, "otter", authorId=ann.id) == ids(third, first)
    assert await found(ann, "otter", authorId=ann.id, forumId=other) == ids(third)
    assert await found(ann, "otter", forumId=ann.id) == []
    assert await found(ann, "otter", authorId=forum) == []


async def test_the_forum_filter_follows_posts_however_they_move(admin):
    forums = [await admin.create_forum() for _ in range(5)]
    topic = (await admin.create_topic(forums[0])).topic
    reply = await admin.reply(topic, "otter")
    other = (await admin.create_topic(forums[2])).topic
    moves = [
        ("moveTopic", {"topicId": topic, "forumId": forums[1]}),
        ("mergeTopics", {"topicId": topic, "intoTopicId": other}),
        ("deleteForum", {"forumId": forums[2], "moveTopicsTo": forums[3]}),
        ("moveTopic", {"topicId": other, "forumId": forums[4]}),
    ]
    for (mutation, input), (left, reached) in zip(moves, pairwise(forums), strict=True):
        await admin.mutate(mutation, **input)
        assert await found(admin, "otter", forumId=reached) == ids(reply)
        assert await found(admin, "otter", forumId=left) == []


async def test_what_the_viewer_may_not_read_leaves_no_trace(site, admin, forum):
    ann = await site.member("Ann")
    for body in "secret otter otter", "secret secret otter":
        await ann.create_topic(forum, body=body)
    before = await page(ann, "secret otter", first=2)

    private = await admin.create_forum(readers=["staff"])
    below = await admin.create_forum(parentId=private)
    queue = await admin.create_forum(needsApproval=True)
    hidden = [await admin.create_topic(place, "Secret otter") for place in (private, below)]
    await (await site.guest()).create_topic(queue, "Secret otter")
    deleted = await admin.create_topic(forum, "Secret otter")
    await admin.reply(deleted.topic, "secret otter")
    await admin.mutate("deletePost", postId=deleted.id)

    for outsider in ann, await site.guest():
        assert await page(outsider, "secret otter", first=2) == before
        assert await found(outsider, "secret", forumId=private) == []
        assert await found(outsider, "secret", authorId=admin.id) == []
    assert await found(admin, "secret", authorId=admin.id) == ids(*hidden[::-1])


async def test_results_follow_approvals_edits_renames_moves_and_deletions(site, admin, forum):
    queue = await admin.create_forum(needsApproval=True)
    guest = await site.guest()
    post = await guest.create_topic(queue, "Otter", "river")
    await admin.mutate("approvePost", postId=post.id)
    assert await found(guest, "otter river") == [post.id]
    await admin.mutate("editPost", postId=post.id, body="lake")
    await admin.mutate("renameTopic", topicId=post.topic, title="Beaver")
    assert await found(guest, "otter") == await found(guest, "river") == []
    await admin.mutate("deletePost", postId=post.id)
    assert await found(guest, "beaver lake") == []
    await admin.mutate("restorePost", postId=post.id)
    await admin.mutate("moveTopic", topicId=post.topic, forumId=forum)
    assert await found(guest, "beaver lake", forumId=forum) == [post.id]

    async with transaction():
        await SearchEntry.all().delete()
    assert await found(guest, "beaver") == []


async def test_snippets_mark_the_words_and_keep_markup_as_text(admin, forum):
    cases = [
        ("script", "<script>x</b> & **y**", "&lt;<mark>script</mark>&gt;x&lt;/b&gt; &amp; y"),
        ("amp lt", "`&amp;` lt <", "&amp;<mark>amp</mark>; <mark>lt</mark> &lt;"),
        ("ЕЛКА", "Это\n\nЁлка.", "Это <mark>Ёлка</mark>."),
        ("数据库", "我的数据库，很好", "我的<mark>数据库</mark>，很好"),
        ("heading", "Only the title has it", "Only the title has it"),
    ]
    for query, body, snippet in cases:
        post = await admin.create_topic(forum, "Heading", body)
        assert (await page(admin, query))["nodes"][0] == {"id": post.id, "snippetHtml": snippet}
    assert await admin.node("Post", post.id, "snippetHtml") == {"snippetHtml": None}

    await admin.reply(post.topic, "before " * 5000 + "otter" + " after" * 100)
    [hit] = (await page(admin, "otter"))["nodes"]
    assert hit["snippetHtml"] == f"…{'before ' * 8}<mark>otter</mark>{' after' * 23}…"


async def test_a_full_page_takes_as_many_statements_as_one_hit(site, admin, forum):
    query = '{ search(query: "otter") { nodes { snippetHtml isNew topic { title isWatched } } } }'
    counts = []
    for added in 1, 10:
        for _ in range(added):
            await admin.create_topic(forum, body="otter")
        with site.statements() as statements:
            await admin.query(query)
        counts.append(statements.count)
    assert counts[0] == counts[1]


@pytest.mark.parametrize("settings", [{"READMARK_RATE_LIMITS": "on"}])
async def test_searching_is_rate_limited(site):
    guest = await site.guest()

    async def search_on():
        for _ in range(1000):
            await found(guest, "")

    assert (await failure(search_on())).code == "RATE_LIMITED"


async def test_a_title_stays_with_the_opening_post_through_splits_and_merges(admin, forum):
    first = await admin.create_topic(forum, "Otter")
    second, third = [await admin.reply(first.topic) for _ in range(2)]
    await admin.mutate("deletePost", postId=second.id)
    split = await admin.mutate("splitTopic", "topic { id }", postIds=[first.id], title="Beaver")
    assert (await found(admin, "otter"), await found(admin, "beaver")) == (ids(third), ids(first))
    await admin.mutate("restorePost", postId=second.id)
    assert await found(admin, "otter") == ids(second)
    await admin.mutate("mergeTopics", topicId=split["topic"]["id"], intoTopicId=first.topic)
    assert (await found(admin, "otter"), await found(admin, "beaver")) == (ids(first), [])


async def test_the_manuals_examples_work(admin):
    [example] = code_blocks("search.md", "graphql")
    manual = (ROOT / "docs/search.md").read_text()
    table = re.findall(r"^\| `(.+?)` \| (.+) \| (.+) \| .+ \|$", manual, re.M)
    assert len(table) == 10
    for words, body, other in table:
        place = await admin.create_forum()
        post = await admin.create_topic(place, body=body)
        await admin.reply(post.topic, other)
        result = await admin.query(example, words=words, forum=place, author=admin.id)
        assert [hit["id"] for hit in result["search"]["nodes"]] == [post.id], words
