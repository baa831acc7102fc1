"""The released search index answers while it is written anew."""

import json
import random

from readmark.models.database import Sql, transaction
from readmark.models.sql import search as sql
from readmark.services.search import rebuilding
from readmark.upgrades import search_index
from tests.operations.support import eventually, url_of
from tests.search import model
from tests.search.support import all_pages, found, rebuild
from tests.support.people import Site
from tests.support.processes import Server, run_readmark
from tests.upgrades.releases import run_with

RELEASED_ENTRIES = """
import json, sys
from readmark.services.search import _entries
print(json.dumps(_entries(json.loads(sys.argv[1]))))"""


async def test_no_result_is_lost_or_wrong_at_any_stage(site, admin, released_code, monkeypatch):
    monkeypatch.setattr(rebuilding, "_MOST_POSTS", 20)
    chance = random.Random(2)
    posts = await model.write_posts(chance, site, admin, 50)
    sources = await sql.SOURCES.rows(ids=await Sql("SELECT id FROM post").column())
    given = json.dumps([list(source)[:5] for source in sources])
    entries = json.loads(run_with(released_code, {}, "-c", RELEASED_ENTRIES, given).stdout)
    async with transaction():
        await sql.STORE.run(entries=entries)
        await search_index.run()

    for advance in rebuilding.rebuild_batch, rebuild, rebuild:
        stale_below = await sql.UPGRADING_BELOW.value() or 0
        for _ in range(50):
            parts, text, options = model.some_query(chance, posts)
            hits = model.expected(posts, parts, **options)
            seen = await all_pages(admin, text, first=8, **options)
            # The two things that the manual says have to wait for a post's turn.
            waits = any(p.kind == "prefix" and p.words[0][:3] in ("spa", "tit") for p in parts)
            due = {p.id for rank, p in hits if p.number >= stale_below or (rank < 7 and not waits)}
            assert due <= set(seen) <= {post.id for _, post in hits}, (text, options)
            # The released index ranks C++ and C# as it does C.
            is_ranked_as_later = not (waits or any({"c", "c++", "c#"} & {*p.words} for p in parts))
            if is_ranked_as_later or options["orderBy"] != "RELEVANCE":
                assert [id for id in seen if id in due] == [p.id for _, p in hits if p.id in due]
        await advance()
    assert stale_below == 0


async def test_servers_rebuild_a_restored_backup_by_themselves(
    stored, old_environment, released_code, tmp_path
):
    backup = f"sqlite://{tmp_path}/backup.sqlite3"
    run_with(released_code, old_environment, "-m", "readmark", "copy-database", backup)
    with stored.databases.empty() as target:
        run_readmark(target, "copy-database", "--from", backup, url_of(target)).check_returncode()
        with Server(target) as server:
            async with Site(server.url) as site:
                exact = await found(site.visitor(), "lighthouse")
                assert len(exact) == 2

                async def has_forms():
                    return await found(site.visitor(), "lighthouses") == exact

                await eventually(has_forms)
