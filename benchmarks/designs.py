"""The two usual designs as plain SQL on the same data, beside readmark's own statement."""

import random
import time
from statistics import median

from benchmarks.report import Report, table
from benchmarks.stage import Forum, connect
from readmark.core import clock
from readmark.models import database
from readmark.models.sql import flags
from tests.support.local import settings_from

# Posts numbered within their topic, and each visitor's place as such a number. Deleted posts keep
# their numbers, as they must if cursors are to stay valid.
_NUMBER = """
    CREATE TEMP TABLE numbered AS SELECT topic_id, position,
        row_number() OVER (PARTITION BY topic_id ORDER BY position) AS number
    FROM post WHERE topic_id = ANY($1)"""
_PREPARE = """
    CREATE TEMP TABLE highest AS SELECT topic_id, max(number) AS number FROM numbered GROUP BY 1;
    CREATE TEMP TABLE place AS SELECT m.id AS marker_id, n.topic_id, max(n.number) AS number
    FROM marker m CROSS JOIN numbered n
    LEFT JOIN read_cursor c ON c.marker_id = m.id AND c.topic_id = n.topic_id
    WHERE m.id <= {members} AND n.position <= GREATEST(m.floor, c.position) GROUP BY 1, 2;
    CREATE UNIQUE INDEX ON highest (topic_id);
    CREATE UNIQUE INDEX ON place (marker_id, topic_id);
    ANALYZE highest, place"""

_SUBTRACT = """
    SELECT h.topic_id, h.number - COALESCE(p.number, 0) FROM highest h
    LEFT JOIN place p ON p.marker_id = $1 AND p.topic_id = h.topic_id WHERE h.topic_id = ANY($2)"""

# It knows of deletions, own posts and ignores, so that it differs from ours in its way alone.
_SCAN = """
    WITH recent AS MATERIALIZED (
        SELECT topic_id, position, author_id FROM post WHERE position > $3 AND state = 1)
    SELECT p.topic_id, count(*) FROM recent p JOIN marker m ON m.id = $1
    LEFT JOIN read_cursor c ON c.marker_id = $1 AND c.topic_id = p.topic_id
    WHERE p.topic_id = ANY($2) AND p.position > GREATEST(m.floor, c.position)
      AND p.author_id <> m.author_id AND NOT EXISTS (
        SELECT 1 FROM ignored i WHERE i.marker_id = $1
          AND (i.kind, i.target_id) IN ((1, p.author_id), (2, p.topic_id)))
    GROUP BY 1"""


async def measure(report: Report, forum: Forum, count: int) -> None:
    members = list(forum.data.active_members[:count])
    random.Random(3).shuffle(members)
    horizon = clock.now() - 30 * clock.DAY
    location = database.locate(settings_from(forum.environment))
    async with connect(forum) as connection, database.connect(location):
        topics = await connection.fetchval("""SELECT array(
            SELECT id FROM topic WHERE forum_id = 1 ORDER BY last_position DESC LIMIT 50)""")
        await connection.execute(_NUMBER, topics)
        await connection.execute(_PREPARE.format(members=len(members)))

        async def ours(member):
            rows = await flags.OF_TOPICS.rows(
                visitors=[(0, member, 0)], pairs=[(0, topic) for topic in topics], horizon=horizon
            )
            return [(row[1], row[3] // 2) for row in rows]

        designs = {
            "readmark": ours,
            "highest post number minus cursor": lambda m: connection.fetch(_SUBTRACT, m, topics),
            "scan the period's posts": lambda m: connection.fetch(_SCAN, m, topics, horizon),
        }
        rows, exact = [], {}
        for name, counts_of in designs.items():
            times, wrong = [], 0
            for member in members:
                started = time.perf_counter()
                found = await counts_of(member)
                times.append(time.perf_counter() - started)
                counts = {row[0]: row[1] for row in found}
                right = exact.setdefault(member, counts)
                wrong += sum(counts.get(topic, 0) != right.get(topic, 0) for topic in topics)
            total = len(members) * len(topics)
            share = "the reference" if counts_of is ours else f"{wrong:,} of {total:,}"
            rows.append((name, f"{1000 * median(times):.2f}", share))
    header = ["Counts for 50 topics", "Median, ms", "Wrong counts"]
    report.notes += ["", *table(header, rows)]
