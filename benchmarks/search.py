"""Times search and notifications, without HTTP, in the database that READMARK_* names.

    python -m benchmarks.search [POSTS]

An empty database is first filled with generated posts, a million by default.
"""

import asyncio
import random
import statistics
import sys
import time
from itertools import accumulate

from readmark.core import clock
from readmark.core.settings import load_settings
from readmark.models.database import Sql, transaction
from readmark.models.sql.authors import AuthorRow
from readmark.models.sql.pages import Window
from readmark.models.tables.content import Forum, State
from readmark.services.base import identify
from readmark.services.base.runtime import open_runtime
from readmark.services.base.visitor import Client
from readmark.services.content import search, search_entries, search_query
from readmark.services.notifications import pending
from readmark.services.telling import badges

AUTHORS, FORUMS, POSTS_PER_TOPIC, WORDS_PER_POST, BATCH = 1000, 20, 10, 40, 10_000
SMALL_FORUM = FORUMS + 1
NEW_POSTS, WATCHES_EACH = 10_000, 100
# By Zipf's law: w1 is in nearly every post, w100 in one of 30, w50000 in one of 14,000.
WORDS = [f"w{rank}" for rank in range(1, 50_001)]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, 50_001)))

SEARCHES = {
    "the commonest word": ("w1", {}),
    "a word in 3% of posts": ("w100", {}),
    "a rare word": ("w50000", {}),
    "a word that no post has": ("absent", {}),
    "a common word and a rare one": ("w1 w50000", {}),
    "five common words": ("w1 w2 w3 w4 w5", {}),
    "the 50 commonest words, which no post has together": (" ".join(WORDS[:50]), {}),
    "the commonest word, by one author": ("w1", {"author_id": 7}),
    "the commonest word, in one of 20 forums": ("w1", {"forum_id": 7}),
    "the commonest word, in a forum of ten posts": ("w1", {"forum_id": SMALL_FORUM}),
}


def inserter(table, *, texts, numbers):
    """Takes `rows` with the numbers first."""
    columns = ", ".join(numbers + texts)
    kinds = ["BIGINT"] * len(numbers) + ["TEXT"] * len(texts)
    arrays = ", ".join(f"CAST(:rows__{i} AS {kind}[])" for i, kind in enumerate(kinds))
    values = ", ".join(f"json_extract(value, '$[{i}]')" for i in range(len(kinds)))
    return Sql(
        f"INSERT INTO {table} ({columns}) SELECT * FROM unnest({arrays})",
        sqlite=f"INSERT INTO {table} ({columns}) SELECT {values} FROM json_each(:rows)",
    )


ADD_AUTHORS = inserter("author", numbers=["id", "kind", "created_at"], texts=["name"])
ADD_WATCHES = inserter("watch", numbers=["watcher_id", "topic_id", "since"], texts=[])
ADD_POSTS = inserter(
    "post",
    numbers=["id", "topic_id", "author_id", "position", "state", "created_at"],
    texts=["body", "body_html"],
)
ADD_TOPICS = inserter(
    "topic",
    numbers=[
        *("id", "forum_id", "state", "opening_post_id", "first_position", "last_position"),
        *("author_id", "last_author_id", "created_at", "last_post_at", "post_count"),
    ],
    texts=["title"],
)


async def fill(count):
    chance, visible = random.Random(1), State.VISIBLE.value
    # The latest posts lie within the tracking period, and nobody has read them.
    first_new, now = count - NEW_POSTS, clock.now()

    def text(length):
        return " ".join(chance.choices(WORDS, cum_weights=WEIGHTS, k=length))

    def position(post):
        return post + (now if post > first_new else -count - 1)

    def post_row(post):
        topic, body = (post - 1) // POSTS_PER_TOPIC + 1, text(WORDS_PER_POST)
        author = chance.randint(1, AUTHORS)
        return post, topic, author, position(post), visible, now, body, f"<p>{body}</p>"

    def topic_row(opening):
        topic = (opening - 1) // POSTS_PER_TOPIC + 1
        forum = SMALL_FORUM if topic == 1 else chance.randint(1, FORUMS)
        positions = position(opening), position(opening + POSTS_PER_TOPIC - 1)
        return topic, forum, visible, opening, *positions, 1, 1, now, now, POSTS_PER_TOPIC, text(6)

    authors, topics = range(1, AUTHORS + 1), range(1, count // POSTS_PER_TOPIC + 1)
    async with transaction():
        await Forum.bulk_create([Forum(id=n + 1, title="Sample") for n in range(SMALL_FORUM)])
        await ADD_AUTHORS.run(rows=[(author, 0, now, "Sample") for author in authors])
        await Sql("""
            INSERT INTO marker (id, is_member, author_id, floor, first_floor, version,
                previous_version, seen_at)
            SELECT id, FALSE, id, 0, 0, 0, 0, created_at FROM author""").run()
        await ADD_WATCHES.run(
            rows=[(a, topic, 0) for a in authors for topic in chance.sample(topics, WATCHES_EACH)]
        )
    indexing = 0
    for start in range(1, count + 1, BATCH):
        ids = range(start, min(start + BATCH, count + 1))
        async with transaction():
            await ADD_TOPICS.run(rows=list(map(topic_row, ids[::POSTS_PER_TOPIC])))
            await ADD_POSTS.run(rows=list(map(post_row, ids)))
            began = time.perf_counter()
            await search_entries.reindex(ids)
            indexing += time.perf_counter() - began
    async with transaction():
        await Sql("ANALYZE", sqlite="").run()
    print(f"Indexed {count / indexing:,.0f} posts a second")


async def report(name, function, *arguments, **options):
    times = []
    for _ in range(9):
        began = time.perf_counter()
        await function(*arguments, **options)
        times.append(time.perf_counter() - began)
    print(f"{statistics.median(times) * 1000:8.1f} ms  {name}")


async def main(count):
    settings = load_settings().model_copy(update={"rate_limits": False})
    async with open_runtime(settings) as runtime:
        if not await Forum.exists():
            await fill(count)
        visitors = [await identify.first_visit(runtime, Client()) for _ in range(AUTHORS)]
        for number, visitor in enumerate(visitors, 1):
            visitor.marker_id, visitor.author = number, AuthorRow(number, "Sample", 0)
        for name, (query, filters) in SEARCHES.items():
            wanted = search_query.parse(query, "en")
            await report(name, search.find, visitors[0], wanted, Window(20), **filters)
        await report("one visitor's notification count", badges.count, visitors[:1])
        await report("one visitor's first 20", pending.pages, [(Window(20), visitors[0])])
        await report("1,000 visitors' notification counts", badges.count, visitors)


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000))
