"""One side of the search benchmark: the last release's code or today's, by the import path.

    python -m benchmarks.search_worker released|today POSTS FOLDER

It fills the database that READMARK_* names. Then it times each call that comes as a line of JSON.
"""

import asyncio
import json
import sys
import time
from pathlib import Path

from benchmarks import search_corpus
from readmark.core.settings import load_settings
from readmark.models.sql.authors import AuthorRow
from readmark.models.sql.pages import Window
from readmark.models.tables.content import Forum

IS_RELEASED = sys.argv[1] == "released"

if IS_RELEASED:
    from readmark.services.runtime import open_runtime
    from readmark.services.visitor import Client

    from readmark.services import identify, search
    from readmark.services.search import _entry as make_entry

    def find(visitor, query, **filters):
        return search.find(visitor, search.wanted_words(query), Window(20), **filters)

else:
    from readmark.services.base import identify
    from readmark.services.base.runtime import open_runtime
    from readmark.services.base.visitor import Client
    from readmark.services.notifications import pending
    from readmark.services.search import entries, finding
    from readmark.services.search.query import parse
    from readmark.services.telling import badges

    def make_entry(post_id, author_id, forum_id, title, body_html):
        terms = entries.terms(title, body_html, "")
        return entries.entry(post_id, author_id, forum_id, terms)

    def find(visitor, query, order="RELEVANCE", **filters):
        asked = parse(query, visitor.site.language)
        return finding.find(visitor, asked, Window(20), order=finding.Order[order], **filters)


async def call(visitors, query=None, counts_of=0, **filters):
    """Returns the ids of the posts that a search found."""
    if query:
        return [hit.post.id for hit in await find(visitors[0], query, **filters)]
    if counts_of:
        await badges.count(visitors[:counts_of])
    else:
        await pending.pages([(Window(20), visitors[0])])
    return []


async def main(count, folder):
    async with open_runtime(load_settings()) as runtime:
        if not await Forum.exists():
            await search_corpus.fill(count, make_entry, folder)
        visitors = []
        for number in range(1, search_corpus.AUTHORS + 1):
            visitors.append(visitor := await identify.first_visit(runtime, Client()))
            visitor.marker_id, visitor.author = number, AuthorRow(number, "Sample", 0)
        print("null", flush=True)
        while line := await asyncio.to_thread(sys.stdin.readline):
            began = time.perf_counter()
            ids = await call(visitors, **json.loads(line))
            print(json.dumps([(time.perf_counter() - began) * 1000, ids]), flush=True)


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[2]), Path(sys.argv[3])))
