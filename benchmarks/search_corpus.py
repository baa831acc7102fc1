"""Generated posts for the search benchmark. It also runs with the last release's code."""

import pickle
import random
from itertools import accumulate, product

from readmark.core import clock
from readmark.models import search_index
from readmark.models.database import Mode, Sql, transaction
from readmark.models.sql.search import STORE
from readmark.models.tables.content import Forum, State

AUTHORS, FORUMS, POSTS_PER_TOPIC, WORDS_PER_POST, BATCH = 1000, 20, 10, 40, 10_000
SMALL_FORUM = FORUMS + 1
NEW_POSTS, WATCHES_EACH = 10_000, 100

_CLUSTERS = "ft", "ld", "lk", "lp", "mp", "nd", "nk", "rk", "rm", "rn", "rp", "sk"
_ENDS = [a + b for a in "aeiou" for b in _CLUSTERS]
_SYLLABLES = [a + b for a, b in product("bdfghklmnprv", "aeiou")]
_STARTS = ["", *_SYLLABLES, *map("".join, product(_SYLLABLES, repeat=2))]
# By Zipf's law: the first is in nearly every post, the 100th in one of 30, the last in one of
# 14,000. One time in four, a word has an English ending.
WORDS = [start + end for start in _STARTS for end in _ENDS][:50_000]
_ENDINGS = {"": 9, "s": 1, "ed": 1, "ing": 1}
_FORMS = [word + ending for word in WORDS for ending in _ENDINGS]
_WEIGHTS = list(
    accumulate(share / rank for rank in range(1, len(WORDS) + 1) for share in _ENDINGS.values())
)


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


_DROP_INDEX = [
    Sql("DROP INDEX search_index", sqlite="DROP TRIGGER search_entry_insert"),
    Sql("SET LOCAL maintenance_work_mem = '512MB'", sqlite=""),
]


def batches(count, make_entry, folder):
    """Topics, posts and their entries. They are kept in the folder, for the next database."""
    chance, visible = random.Random(1), State.VISIBLE.value
    # The latest posts lie within the tracking period, and nobody has read them.
    first_new, now = count - NEW_POSTS, clock.now()

    def text(length):
        return " ".join(chance.choices(_FORMS, cum_weights=_WEIGHTS, k=length))

    def position(post):
        return post + (now if post > first_new else -count - 1)

    def generate(openings):
        topics, posts, entries = [], [], []
        for first in openings:
            topic, ids = first // POSTS_PER_TOPIC + 1, range(first, first + POSTS_PER_TOPIC)
            forum, title = SMALL_FORUM if topic == 1 else chance.randint(1, FORUMS), text(6)
            ends = position(first), position(ids[-1])
            topics.append((topic, forum, visible, first, *ends, 1, 1, now, now, len(ids), title))
            for post in ids:
                author, body = chance.randint(1, AUTHORS), text(WORDS_PER_POST)
                html, date = f"<p>{body}</p>", now - count + post
                posts.append((post, topic, author, position(post), visible, date, body, html))
                entry = make_entry(post, author, forum, title if post == first else "", html)
                entries.append((post, entry))
        return topics, posts, entries

    for start in range(1, count + 1, BATCH):
        file = folder / f"batch-{start}"
        if not file.exists():
            openings = range(start, min(start + BATCH, count + 1), POSTS_PER_TOPIC)
            file.write_bytes(pickle.dumps(generate(openings)))
        yield pickle.loads(file.read_bytes())


async def fill(count, make_entry, folder):
    """The index is built at the end, which is much quicker."""
    chance, now = random.Random(1), clock.now()
    authors, topics = range(1, AUTHORS + 1), range(1, count // POSTS_PER_TOPIC + 1)
    async with transaction(Mode.BULK):
        await Forum.bulk_create([Forum(id=n + 1, title="Sample") for n in range(SMALL_FORUM)])
        await ADD_AUTHORS.run(rows=[(author, 0, now, "Sample") for author in authors])
        await Sql("""
            INSERT INTO marker (id, is_member, author_id, floor, first_floor, version,
                previous_version, seen_at)
            SELECT id, FALSE, id, 0, 0, 0, 0, created_at FROM author""").run()
        await ADD_WATCHES.run(
            rows=[(a, topic, 0) for a in authors for topic in chance.sample(topics, WATCHES_EACH)]
        )
        for statement in _DROP_INDEX:
            await statement.run()
        for topic_rows, post_rows, entries in batches(count, make_entry, folder):
            await ADD_TOPICS.run(rows=topic_rows)
            await ADD_POSTS.run(rows=post_rows)
            await STORE.run(entries=entries)
        await search_index.create()
        await Sql(
            "ANALYZE", sqlite="INSERT INTO search_index (search_index) VALUES ('rebuild')"
        ).run()
