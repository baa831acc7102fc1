import asyncio

import pytest

from readmark.importers.stackexchange.source import import_dump
from readmark.importers.stackexchange.staging import stage
from readmark.importers.store import job
from readmark.models.database import Sql
from tests.support.dumps import answer, at, comment, question, user, write_dump
from tests.support.people import PASSWORD, Flags, Posted, failure

FORUMS = """{ forums { id title description topics(first: 5) { nodes { id title postCount
    posts(first: 30) { nodes { id body createdAt editedAt author { id name kind } } } } } } }"""
OLD = [question(1, 0), answer(2, 1, 10), question(3, 20)]


@pytest.fixture
def run_import(site, tmp_path_factory):
    async def run(posts, progress=lambda *_: None, host=None, **files):
        folder = write_dump(tmp_path_factory.mktemp("dump"), posts=posts, **files)
        with stage(folder, lambda *_: None) as dump:
            return await import_dump(site.runtime, dump, "Imported", host, progress)

    return run


@pytest.fixture
async def guest(site):
    return await site.guest()


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(job, "BATCH", 2)


async def forums(person):
    return (await person.query(FORUMS))["forums"]


async def topics(person):
    """By title, each with its posts as a list."""
    found = [topic for forum in await forums(person) for topic in forum["topics"]["nodes"]]
    return {topic["title"]: topic | {"posts": topic["posts"]["nodes"]} for topic in found}


async def bodies(person):
    """For each forum, the bodies of each topic, the latest topic first."""
    found = []
    for forum in await forums(person):
        nodes = forum["topics"]["nodes"]
        assert all(topic["postCount"] == len(topic["posts"]["nodes"]) for topic in nodes)
        found.append([[post["body"] for post in topic["posts"]["nodes"]] for topic in nodes])
    return found


async def test_answers_and_comments_follow_their_question_by_time(run_import, guest, small_batches):
    await run_import(
        [*OLD, answer(4, 1, 30), answer(5, 1, 5)],
        comments=[comment(1, 2, 40), comment(2, 1, 7), comment(3, 3, 21)],
    )
    assert await bodies(guest) == [
        [
            ["question 1", "answer 5", "comment 2", "answer 2", "answer 4", "comment 1"],
            ["question 3", "comment 3"],
        ]
    ]


async def test_no_post_stands_before_what_it_answers(run_import, guest, small_batches):
    await run_import(
        [answer(1, 3, 10), answer(2, 3, 0), question(3, 10), answer(4, 3, 20)],
        comments=[comment(1, 3, 10), comment(2, 4, 15)],
    )
    posts = (await topics(guest))["Title 3"]["posts"]
    assert [(post["body"], post["createdAt"][14:16]) for post in posts] == [
        ("question 3", "10"),
        ("answer 1", "10"),
        ("answer 2", "00"),
        ("comment 1", "10"),
        ("answer 4", "20"),
        ("comment 2", "15"),
    ]


async def test_authors_are_told_apart_by_id_and_keep_their_names(run_import, guest):
    await run_import(
        [
            question(1, 0),
            answer(2, 1, 1),
            answer(3, 1, 2, OwnerUserId=-1),
            answer(4, 1, 3, OwnerUserId=7),
            answer(5, 1, 4, OwnerUserId=None, OwnerDisplayName="Gone"),
            answer(6, 1, 5, OwnerUserId=None),
        ],
        comments=[comment(1, 1, 6), comment(2, 1, 7, UserId=None, UserDisplayName="Gone")],
        users=[user(1, "Sam"), user(2, "Sam"), user(-1, "\u202e" + "x" * 50)],
    )
    authors = [post["author"] for post in (await topics(guest))["Title 1"]["posts"]]
    names = ["Sam", "Sam", "x" * 39 + "…", "user7", "Gone", "Unknown", "Sam", "Gone"]
    assert [author["name"] for author in authors] == names
    assert [authors.index(author) for author in authors] == [0, 1, 2, 3, 4, 5, 0, 4]
    assert {author["kind"] for author in authors} == {"IMPORTED"}


async def test_an_imported_author_cannot_log_in_and_holds_no_name(site, run_import, guest):
    await run_import(OLD, users=[user(1, "Sam")])
    assert (await failure(site.visitor().log_in("Sam", PASSWORD))).code == "UNAUTHENTICATED"
    member = await site.member("Sam")
    opening = (await topics(guest))["Title 1"]["posts"][0]
    assert member.id != opening["author"]["id"]


async def test_imported_posts_are_new_only_to_whoever_marks_them_unread(run_import, guest, admin):
    await run_import(OLD)
    assert await guest.new_topics() == await admin.new_topics() == []
    topic = (await topics(guest))["Title 1"]
    await guest.mutate("markUnread", postId=topic["posts"][1]["id"])
    assert await guest.new_topics() == [topic["id"]]
    async with await guest.subscribe() as stream:
        await stream.next()
        await run_import([*OLD, answer(4, 1, 30)])
        assert (await stream.next())["topics"][0]["newPostCount"] == 2
    assert await admin.new_topics() == []
    await guest.read(Posted((await topics(guest))["Title 1"]["posts"][2]["id"], None, None))
    assert await guest.flags(topic["id"]) == Flags(0)


async def test_subscribers_hear_of_a_new_forum(run_import, guest):
    async with await guest.subscribe() as stream:
        await stream.next()
        await run_import(OLD)
        assert (await stream.next())["reset"]


async def test_imported_posts_can_be_searched_for_as_they_now_read(run_import, guest):
    async def found(words):
        query = "query($words: String!) { search(query: $words) { nodes { body } } }"
        return [post["body"] for post in (await guest.query(query, words=words))["search"]["nodes"]]

    await run_import([question(1, 0, Title="Hittites"), answer(2, 1, 1, Body="chariots")])
    assert (await found("hittites"), await found("chariots")) == (["question 1"], ["chariots"])
    await run_import([question(1, 0), answer(2, 1, 1, Body="horses", LastEditDate=at(9))])
    assert (await found("chariots"), await found("horses")) == ([], ["horses"])


async def test_the_forum_and_its_questions_credit_their_source(run_import, guest):
    await run_import(OLD, host="sample.example.com")
    [forum] = await forums(guest)
    assert "sample.example.com" in forum["description"]
    assert "CC BY-SA" in forum["description"]
    assert "(https://sample.example.com/q/3)" in (await bodies(guest))[0][0][0]


async def test_only_a_question_stays_without_text(run_import, guest):
    outcome = await run_import(
        [question(1, 0, Body=None), answer(2, 1, 1, Body="<p> </p>")], comments=[comment(1, 2, 2)]
    )
    assert outcome.passed_over == {"posts without text": 1}
    assert await bodies(guest) == [[["Title 1", "comment 1"]]]


async def test_the_same_dump_again_adds_nothing_and_tells_no_subscriber(site, run_import, guest):
    await run_import(OLD, comments=[comment(1, 1, 1)])
    before = await forums(guest), await site.rows("author"), await site.rows("site_change")
    outcome = await run_import(OLD, comments=[comment(1, 1, 1)])
    assert (outcome.added, outcome.updated, outcome.forum_titles) == ({}, {}, ["Imported"])
    assert outcome.passed_over == {"posts that were imported before": 4}
    assert (
        await forums(guest),
        await site.rows("author"),
        await site.rows("site_change"),
    ) == before


async def test_a_newer_dump_adds_to_its_forum_though_its_first_question_is_gone(
    site, run_import, guest, admin
):
    await run_import(OLD)
    await admin.reply((await topics(guest))["Title 3"]["id"], "Written here")
    newer = [question(3, 20), answer(4, 3, 30), question(5, 40)]
    outcome = await run_import(newer, users=[user(1, "Sam")])
    assert (outcome.added, outcome.forum_titles) == ({"topics": 1, "posts": 2}, ["Imported"])
    assert outcome.passed_over == {"posts that were imported before": 1}
    assert await bodies(guest) == [
        [["question 3", "answer 4", "Written here"], ["question 5"], ["question 1", "answer 2"]]
    ]
    assert {topic["posts"][0]["author"]["name"] for topic in (await topics(guest)).values()} == {
        "Sam"
    }


async def test_an_edit_at_the_source_is_taken_unless_the_post_was_edited_here(
    run_import, guest, admin
):
    def edited(minute):
        return [row | {"Body": f"at {minute}", "LastEditDate": at(minute)} for row in OLD[:2]]

    await run_import(OLD[:2])
    opening, _ = (await topics(guest))["Title 1"]["posts"]
    await admin.mutate("editPost", postId=opening["id"], body="Edited here")
    assert (await run_import(edited(50))).updated == {"posts": 1}
    assert (await run_import(edited(40))).updated == {}
    assert await bodies(guest) == [[["Edited here", "at 50"]]]


async def test_a_newer_dump_respects_what_moderators_did(run_import, guest, admin):
    old = [*OLD, question(4, 21), question(5, 22)]
    await run_import(old)
    found, elsewhere = await topics(guest), await admin.create_forum()
    await admin.mutate("deletePost", postId=found["Title 1"]["posts"][1]["id"])
    await admin.mutate("deletePost", postId=found["Title 5"]["posts"][0]["id"])
    await admin.mutate(
        "mergeTopics", topicId=found["Title 3"]["id"], intoTopicId=found["Title 1"]["id"]
    )
    await admin.mutate("moveTopic", topicId=found["Title 4"]["id"], forumId=elsewhere)
    await run_import([*old, answer(6, 3, 30), answer(7, 4, 30), answer(8, 5, 30)])
    assert await bodies(guest) == [
        [["question 1", "question 3", "answer 6"]],
        [["question 4", "answer 7"]],
    ]


async def test_a_deleted_forum_comes_back_only_for_new_topics(run_import, guest, admin):
    await run_import(OLD[:2])
    [imported], elsewhere = await forums(guest), await admin.create_forum()
    await admin.mutate("deleteForum", forumId=imported["id"], moveTopicsTo=elsewhere)
    assert (await run_import(OLD[:2])).forum_titles == []
    assert await bodies(guest) == [[["question 1", "answer 2"]]]
    await run_import(OLD)
    assert await bodies(guest) == [[["question 1", "answer 2"]], [["question 3"]]]


async def test_another_sites_dump_gets_its_own_forum_and_authors(run_import, guest):
    await run_import(OLD, users=[user(1, "Sam")])
    # The same ids, and times that the first site used for other posts.
    other = [question(1, 10, Title="Other"), answer(2, 1, 20)]
    assert (await run_import(other, users=[user(1, "Kim")])).added["posts"] == 2
    assert [len(forum) for forum in await bodies(guest)] == [2, 1]
    names = {title: t["posts"][0]["author"]["name"] for title, t in (await topics(guest)).items()}
    assert names == {"Title 1": "Sam", "Title 3": "Sam", "Other": "Kim"}


async def test_a_forum_is_out_of_sight_until_a_later_run_makes_it_whole(
    site, run_import, admin, small_batches
):
    def crash(*_):
        raise InterruptedError

    posts = [*OLD, answer(4, 1, 30)]
    with pytest.raises(InterruptedError):
        await run_import(posts, progress=crash)
    assert (await site.rows("post"), await forums(admin)) == (2, [])
    found = await admin.query('{ search(query: "question") { nodes { id } } }')
    assert found["search"]["nodes"] == []
    assert (await run_import(posts)).added["posts"] == 2
    assert await bodies(admin) == [[["question 1", "answer 2", "answer 4"], ["question 3"]]]


async def test_two_imports_at_once_add_each_post_once(site, run_import, guest, small_batches):
    posts = [question(1, 0), *(answer(n, 1, n) for n in range(2, 21))]
    outcomes = await asyncio.gather(run_import(posts), run_import(posts))
    assert sum(outcome.added["posts"] for outcome in outcomes) == await site.rows("post") == 20
    assert [len(topic) for forum in await bodies(guest) for topic in forum] == [20]


@pytest.mark.parametrize("databases", ["postgres"], indirect=True)
async def test_postgresql_learns_that_the_tables_have_grown(run_import, small_batches):
    await run_import([question(n, n) for n in range(20)])
    assert await Sql("SELECT reltuples FROM pg_class WHERE relname = 'post'").value() >= 10
