"""A change of the site's language. tests/upgrades/test_search.py has the released index."""

import asyncio

import pytest

from readmark.models.database import Sql, transaction
from readmark.services.search import entries, rebuilding
from readmark.services.search.rebuilding import rebuild_batch
from tests.operations.support import url_of
from tests.search.support import found, ids, rebuild
from tests.support.local import serve_locally
from tests.support.people import PASSWORD
from tests.support.processes import run_readmark

ENTRIES = Sql("SELECT id, words FROM search_entry ORDER BY id")


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(rebuilding, "_MOST_POSTS", 2)


async def assert_current():
    stored = dict(map(tuple, await ENTRIES.rows()))
    async with transaction():
        await entries.reindex(stored)
    assert dict(map(tuple, await ENTRIES.rows())) == stored


async def test_the_sites_language_adds_its_forms_to_new_posts_and_then_to_old(admin, forum):
    old = await admin.create_topic(forum, body="Zeitungen, printers, серверы")
    assert await found(admin, "Zeitung") == []
    await admin.mutate("updateSite", language="de-AT")
    new = await admin.reply(old.topic, "Zeitungen")
    assert await found(admin, "Zeitung") == ids(new)
    assert await found(admin, "Zeitungen printer сервер") == ids(old)
    await rebuild()
    assert await found(admin, "Zeitung") == ids(new, old)
    assert await found(admin, "Zeitung printer сервер") == ids(old)


async def test_forms_are_found_with_and_without_their_accents(admin, forum):
    await admin.mutate("updateSite", language="fr")
    post = await admin.create_topic(forum, body="Elles sont installées")
    for query in "installé", "installer", "installees":
        assert await found(admin, query) == ids(post), query


async def test_only_other_stems_start_a_rebuild(admin, forum):
    await admin.create_topic(forum)
    steps = {"ru": False, "zh-Hans": False, "pt": True, "pt-BR": False, "en": True}
    for language, rebuilds in steps.items():
        await admin.mutate("updateSite", language=language)
        assert bool(await rebuild()) == rebuilds, language


async def test_another_change_midway_starts_it_again(admin, forum):
    for _ in range(5):
        await admin.create_topic(forum, body="Zeitungen installées")
    await admin.mutate("updateSite", language="fr")
    await rebuild_batch()
    await admin.mutate("updateSite", language="de")
    await rebuild()
    await assert_current()


async def test_a_batch_that_fails_is_done_again(admin, forum, monkeypatch):
    for _ in range(6):
        await admin.create_topic(forum, body="Zeitungen")
    await admin.mutate("updateSite", language="de")
    await rebuild_batch()
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(entries, "terms", lambda *_: 1 / 0)
        await rebuild_batch()
    assert await rebuild() == 3  # Two with posts, and one that finds the end.
    assert len(await found(admin, "Zeitung")) == 6


async def test_an_edit_between_a_batchs_reading_and_writing_is_kept(admin, forum, monkeypatch):
    post = await admin.create_topic(forum, body="Zeitungen")
    await admin.mutate("updateSite", language="de")
    store, edits = entries.sql.STORE.run, []

    async def edit_first(**given):
        if not edits:
            edits.append(
                asyncio.create_task(admin.mutate("editPost", postId=post.id, body="Otter"))
            )
            await asyncio.wait(edits, timeout=0.5)  # It gets no further than the batch's lock.
        await store(**given)

    monkeypatch.setattr(entries.sql.STORE, "run", edit_first)
    await rebuild()
    await edits[0]
    assert (await found(admin, "otter"), await found(admin, "Zeitungen")) == (ids(post), [])


async def test_several_workers_beside_edits_moves_and_an_erasure(site, admin, forum):
    ann, other = await site.member("Ann"), await admin.create_forum()
    posts = [await who.create_topic(forum, body="Zeitungen") for who in [admin, ann] * 8]
    await admin.mutate("updateSite", language="de")
    await asyncio.gather(
        *(rebuild() for _ in range(3)),
        *(admin.mutate("editPost", postId=post.id, body="Wohnungen") for post in posts[:8:2]),
        *(admin.mutate("moveTopic", topicId=post.topic, forumId=other) for post in posts[4:12:2]),
        ann.mutate("eraseAccount", password=PASSWORD),
    )
    assert await rebuild() == 0
    assert await found(admin, "Zeitung") == ids(*posts[8::2])[::-1]
    assert await found(admin, "Wohnung", forumId=other) == ids(posts[6], posts[4])
    await assert_current()


async def test_a_copy_goes_on_where_its_source_was(environment, sqlite_databases):
    async with serve_locally(environment) as site:
        admin = await site.admin()
        forum = await admin.create_forum()
        for _ in range(4):
            await admin.create_topic(forum, body="Zeitungen")
        await admin.mutate("updateSite", language="de")
        await rebuild_batch()
    with sqlite_databases.empty() as target:
        run_readmark(environment, "copy-database", url_of(target)).check_returncode()
        async with serve_locally(target) as site:
            assert len(await found(site.visitor(), "Zeitung")) == 2
            await rebuild()
            assert len(await found(site.visitor(), "Zeitung")) == 4
