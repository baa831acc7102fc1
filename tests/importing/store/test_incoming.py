"""A later backup is stored beside visitors' writes, and nothing of it shows until it is whole."""

import asyncio

import pytest

from readmark.core import clock
from readmark.core.errors import SetupError
from readmark.importers.records import Reaction
from readmark.importers.store import job
from readmark.importers.store import posts as storing
from tests.importing.store.old_site import ago, new_for, posts_of, topics_of
from tests.importing.store.test_addresses import leads_to
from tests.support.people import PASSWORD

SEEN = """{ search(query: "later") { nodes { id } }
    forums { topicCount topics(first: 9) { nodes { title postCount
        posts(first: 9) { nodes { body author { name } reactions { emoji } } } } } } }"""


@pytest.fixture
def all_but_the_end(old, monkeypatch):
    """Stores every post of the backup, and is then interrupted."""

    def interrupt(step, done, _):
        if step == "Storing posts" and done == len(old.posts()):
            raise InterruptedError

    async def run():
        old.site = old.site._replace(taken_at=clock.now())
        with pytest.raises(InterruptedError):
            await old.bring(interrupt)

    monkeypatch.setattr(job, "BATCH", 2)
    return run


@pytest.mark.parametrize("is_history", [False, True])
async def test_its_posts_are_stored_early_and_show_all_at_once(
    site, old, admin, all_but_the_end, is_history
):
    old.site = old.site._replace(is_history=is_history)
    old.person("Writer", can_log_in=False)
    old.topic("First", 5)
    await old.bring()
    before = await admin.query(SEEN)
    old.persons["Writer"] = old.persons["Writer"]._replace(name="Renamed")
    old.person("Stranger", can_log_in=False)
    like = Reaction("Stranger", "❤️", ago(1))
    old.change_post("First", text="First, reworded later", edited_at=ago(1), reactions=[like])
    old.reply("First", "Later reply", 2, by="Stranger")
    old.topic("Later", 3)
    old.reply("Later", "Later still", 1)
    await all_but_the_end()

    assert (await site.rows("post"), await admin.query(SEEN)) == (4, before)
    assert await admin.new_topics() == []
    for address in "/t/2", "/t/2/2", "/u/stranger":
        assert await leads_to(admin, address) is None
    await old.bring()
    assert len((await admin.query(SEEN))["search"]["nodes"]) == await site.rows("post") == 4
    assert "Renamed" in str(await admin.query(SEEN))
    assert await leads_to(admin, "/t/2/2")
    assert await new_for(admin) == (
        set() if is_history else {"Later reply", "Later", "Later still"}
    )


async def test_they_are_new_whatever_was_done_here_meanwhile(site, old, admin, all_but_the_end):
    for title in "Kept", "Merged":
        old.topic(title, 5)
    await old.bring()
    posts, reader = await posts_of(admin), await site.member("Reader")
    old.reply("Merged", "Later", 2)
    old.reply("Merged", "Dated earlier", 3)
    await all_but_the_end()
    kept = posts["Kept"].topic
    await admin.mutate("mergeTopics", topicId=posts["Merged"].topic, intoTopicId=kept)
    await admin.reply(kept, "Written here")
    await reader.mutate("markAllRead", token=await reader.read_all_token())
    await site.run_jobs()
    old.reply("Merged", "Last", 1)
    await old.bring()
    [topic] = (await topics_of(reader)).values()
    later = ["Later", "Dated earlier", "Last"]
    assert [post["body"] for post in topic["posts"]] == ["Kept", "Merged", "Written here", *later]
    assert await new_for(reader) == set(later)


async def test_what_an_interrupted_run_left_follows_the_next_backup(site, old, all_but_the_end):
    old.forum("Staff", readers=["staff"])
    old.person("Ada")
    old.topic("First", 5)
    await old.bring()
    older = old.site
    for text in "Spam", "Typo":
        old.reply("First", text, 2)
    old.reply("First", "Hers", 2, by="Ada")
    old.topic("Made private", 2)
    await all_but_the_end()
    old.site, newer = older, old.site
    with pytest.raises(SetupError, match="A newer backup"):
        await old.bring()

    old.site = newer
    await (await site.log_in("Ada")).mutate("eraseAccount", password=PASSWORD)
    old.change_post("Spam", is_withdrawn=True)
    old.change_post("Typo", text="Mended")
    old.change_topic("Made private", forum="Staff")
    await old.bring()
    bodies = set(await posts_of(await site.guest()))
    assert bodies & {"First", "Spam", "Typo", "Mended", "Hers", "Made private"} == {
        "First",
        "Mended",
    }


@pytest.fixture
async def four_edits(old, admin, monkeypatch):
    """In the next backup. Its last transaction has room for two."""
    monkeypatch.setattr(job, "BATCH", 2)
    monkeypatch.setattr(storing, "_MOST_REINDEXED", 1)
    for title in "ABCD":
        old.topic(title, 5)
    await old.bring()
    for title in "ABCD":
        old.change_post(title, text=f"{title} later")


async def test_two_runs_at_once_add_each_post_once_and_miss_no_edit(old, admin, four_edits):
    for title in "ABCD":
        old.reply(title, f"To {title}", 1)
    one, other = await asyncio.gather(old.bring(), old.bring())
    assert (one.added + other.added, one.updated + other.updated) == ({"posts": 4}, {"posts": 4})
    assert await new_for(admin) == {f"To {title}" for title in "ABCD"}
    assert len((await admin.query(SEEN))["search"]["nodes"]) == 4


async def test_edits_that_were_to_follow_the_end_come_with_the_next_run(
    old, admin, four_edits, monkeypatch
):
    async def interrupt(_):
        raise InterruptedError

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(job.Job, "take_overflow", interrupt)
        await old.bring()
    assert set(await posts_of(admin)) == {"A later", "B later", "C", "D"}
    assert (await old.bring()).updated == {"posts": 2}
    assert len((await admin.query(SEEN))["search"]["nodes"]) == 4
    assert await new_for(admin) == set()
