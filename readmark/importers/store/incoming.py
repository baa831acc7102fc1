"""What a later backup adds to forums that are in use.

Its posts and topics are stored in short transactions as `INCOMING`, which nobody sees. The last
transaction then only has to change their state. Those of an interrupted run wait for the next.
"""

from collections.abc import Collection, Iterable
from typing import Any

from readmark.core import clock
from readmark.importers.store import origins
from readmark.importers.store.job import Job
from readmark.models.sql import importing as sql
from readmark.models.sql import search_finding, topics
from readmark.services.base import imported_sites


async def note(job: Job, post_ids: Collection[int]) -> None:
    """Takes ids that follow one another."""
    job.site.incoming.append((min(post_ids), max(post_ids)))
    await imported_sites.store(job.source.site.key, job.site)


async def show(job: Job, _: None = None) -> None:
    """In the last transaction. Those without a position go past all that anyone has read."""
    if not job.site.incoming:
        return
    last = max(await sql.LAST_POSITION.value(), clock.now())
    topic_ids = list(set(await sql.SHOW_POSTS.column(ranges=job.site.incoming, last=last)))
    job.site.incoming = []
    await sql.SHOW_TOPICS.run(ids=topic_ids)
    await topics.RECOUNT.run(ids=topic_ids)
    homes = await origins.homes_by_id(topic_ids)
    job.shown.topics |= await in_sight((home.forum_id, home.topic_id) for home in homes.values())


async def in_sight(places: Iterable[Any]) -> set[Any]:
    """Each begins with its forum."""
    hidden = set(await search_finding.HIDDEN_FORUMS.column())
    return {place for place in places if place[0] not in hidden}
