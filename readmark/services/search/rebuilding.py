"""Writes the search index anew while the site runs, from the latest post to the first.

An entry is replaced in its place, so each post is found all along.
"""

import logging
from itertools import accumulate

from readmark.models.database import transaction
from readmark.models.sql import search as sql
from readmark.services.search import entries

log = logging.getLogger(__name__)

# On SQLite, other writes wait for a batch.
_MOST_POSTS = 500
_MOST_CHARACTERS = 100_000


async def begin() -> None:
    await sql.BEGIN_REBUILD.run(language=await entries.language())


async def rebuild_batch() -> bool:
    """False if nothing is left, or another process is at it. A batch commits with its progress."""
    if not await sql.IS_REBUILDING.value():
        return False
    async with transaction():
        below = await sql.CLAIM_REBUILD.value()
        if not below:
            return False
        posts = await sql.STALE_POSTS.rows(below=below, size=_MOST_POSTS)
        before = accumulate((length for _, length in posts), initial=0)
        ids = [
            post[0] for post, used in zip(posts, before, strict=False) if used < _MOST_CHARACTERS
        ]
        # Before the posts are read: an edit is then either seen here, or writes its entry later.
        await sql.LOCK_ENTRIES.run(ids=ids)
        await entries.reindex(ids)
        await sql.ADVANCE_REBUILD.run(below=min(ids, default=0))
    if not ids:
        log.info("The search index is rebuilt")
    return True
