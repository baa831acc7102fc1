"""What members have read at the source, as floors and cursors.

Both only rise, and never past a post that was written here and is still unread.
"""

import sqlite3
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from readmark.importers.records import Post, Read
from readmark.importers.store import origins
from readmark.importers.store.job import Job, batches
from readmark.models.sql import imported_people as sql
from readmark.models.sql.imported_people import ImportedAuthor
from readmark.models.sql.importing import LAST_POSITION
from readmark.models.sql.pages import HIGHEST
from readmark.services.base import site_settings

# By a topic's key: the numbers of its posts that can be new, by their keys.
_Numbers = dict[str, dict[str, int]]


class RecentPosts:
    """The source's posts that can be new, in a temporary file."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute(
            "CREATE TABLE post (topic, key, number, PRIMARY KEY (topic, key)) WITHOUT ROWID"
        )
        self.earliest = HIGHEST

    def add(self, post: Post) -> None:
        self.earliest = min(self.earliest, post.created_at)
        row = post.topic.key, post.key, post.number
        self._database.execute("INSERT OR IGNORE INTO post VALUES (?, ?, ?)", row)

    def numbers_in(self, topic: str) -> dict[str, int]:
        return dict(self._database.execute("SELECT key, number FROM post WHERE topic = ?", [topic]))


class _Reading(NamedTuple):
    reader: ImportedAuthor
    topic_id: int
    # By post id, the numbers of the source's topic, and up to which they have read it.
    numbers: Mapping[int, int]
    through: int


async def add(job: Job, recent: RecentPosts) -> None:
    if recent.earliest == HIGHEST:
        return
    for batch in batches(_of_recent_topics(job, recent)):
        numbers = {read.topic: own for read, own in batch}
        await job.early(_store, ([read for read, _ in batch], numbers))
        await job.analyse_when_grown()


def _of_recent_topics(job: Job, recent: RecentPosts) -> Iterator[tuple[Read, dict[str, int]]]:
    for topic, reads in groupby(job.source.reads(recent.earliest - 1), lambda read: read.topic):
        if numbers := recent.numbers_in(topic):
            first = min(numbers.values())
            yield from ((read, numbers) for read in reads if read.through >= first)


async def _store(job: Job, batch: tuple[list[Read], _Numbers]) -> None:
    reads, by_key = batch
    people = await origins.authors(read.person for read in reads)
    posts = await origins.posts(key for own in by_key.values() for key in own)
    numbers, places = {}, {}
    for topic, own in by_key.items():
        numbers[topic] = {posts[key].id: number for key, number in own.items() if key in posts}
        # Moderators here may have split it.
        places[topic] = {posts[key].topic_id for key in own if key in posts}
    await _advance(
        job,
        [
            _Reading(people[person], topic_id, numbers[topic], through)
            for person, topic, through in reads
            if person in people and people[person].marker_id
            for topic_id in places[topic]
        ],
    )


async def make_history_for_others(job: Job) -> None:
    """A first import is new to nobody who was here before it.

    A floor rises where no other post lies above it. Otherwise it takes a cursor for each topic.
    """
    if not (forums := list((await origins.forum_ids(job.forums)).values())):
        return
    after = await sql.LAST_POSITION_ELSEWHERE.value(forums=forums, horizon=job.horizon) or 0
    through = await LAST_POSITION.value()
    await sql.ADD_EARLIER_CURSORS.run(forums=forums, horizon=job.horizon, after=after)
    await sql.RAISE_EARLIER_FLOORS.run(after=after, through=through)
    settings = await site_settings.load()
    runs = *settings.imported_runs, (after, through)
    await site_settings.store(settings.model_copy(update={"imported_runs": runs}))


async def pass_what_came_before(job: Job) -> None:
    """For members whom a later backup adds. Its posts stand at the present, whatever their dates,
    so the date of joining is no floor for them."""
    arrivals = sorted(job.arrivals.values(), key=lambda member: member.joined_at)
    since = job.horizon - job.runtime.settings.tracking_period
    if not (arrivals := [member for member in arrivals if member.joined_at > since]):
        return
    posts = await sql.POSTS_AFTER.rows(position=job.horizon)
    first, floors = 0, []
    for member in arrivals:
        while first < len(posts) and posts[first][1] <= member.joined_at:
            first += 1
        if first:
            floors.append((member.marker_id, posts[first - 1][0]))
    await sql.RAISE_FLOORS.run(rows=floors)
    # Those above the floor lie behind posts that were written here after the member joined.
    by_marker = dict(floors)
    readings = (
        _Reading(member, topic_id, {}, 0)
        for member in arrivals
        for floor in [max(by_marker.get(member.marker_id, 0), member.joined_at)]
        for topic_id in {
            t for position, at, t in posts if at <= member.joined_at and position > floor
        }
    )
    for batch in batches(readings):
        await _advance(job, batch)


async def _advance(job: Job, readings: Collection[_Reading]) -> None:
    tails: dict[int, list[tuple[int, int, int, int]]] = defaultdict(list)
    topic_ids = list({reading.topic_id for reading in readings})
    for topic_id, *post in await sql.TAILS.rows(ids=topic_ids, horizon=job.horizon):
        tails[topic_id].append(tuple(post))
    pairs = list({(reading.reader.marker_id, reading.topic_id) for reading in readings})
    before = {(row[0], row[1]): row[2] for row in await sql.READ_SO_FAR.rows(pairs=pairs)}
    cursors: dict[tuple[int | None, int], int] = {}
    for reader, topic_id, numbers, through in readings:
        pair, tail = (reader.marker_id, topic_id), tails[topic_id]
        start = bisect_right(tail, (cursors.get(pair) or before.get(pair, HIGHEST), HIGHEST))
        for place in range(start, len(tail)):
            position, post_id, author_id, created_at = tail[place]
            if numbers.get(post_id, HIGHEST) <= through or created_at <= reader.joined_at:
                cursors[pair] = position
            elif author_id != reader.id:
                break
    await sql.SET_CURSORS.run(rows=[(*pair, position) for pair, position in cursors.items()])
    job.changed_markers.update(marker_id for marker_id, _ in cursors if marker_id)
