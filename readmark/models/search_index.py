"""The indexes for searching posts and names, which a Tortoise model cannot describe.

The database keeps them up to date, so whoever writes or copies a table need not know of them.
Neither full-text index splits or folds words: they come ready, with a space between them.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from readmark.models.database import Sql, engine

WORDS = "array_to_tsvector(string_to_array(words, ' '))"

_PENDING_KB = 64

_ADD = "INSERT INTO search_index (rowid, words) VALUES (new.id, new.words);"
_REMOVE = """INSERT INTO search_index (search_index, rowid, words)
    VALUES ('delete', old.id, old.words);"""

_STATEMENTS = [
    Sql(
        # Each look-up reads the whole list of pending entries, so that is kept short.
        f"""CREATE INDEX IF NOT EXISTS search_index ON search_entry USING gin ({WORDS})
            WITH (gin_pending_list_limit = {_PENDING_KB})""",
        sqlite="""CREATE VIRTUAL TABLE IF NOT EXISTS search_index USING fts5(
            words, content = search_entry, content_rowid = id, detail = none, columnsize = 0,
            tokenize = "ascii tokenchars '_'")""",
    ),
    # PostgreSQL takes WORDS to be cheap, and would work it out for each row of a small table
    # instead of using the index. This function's cost stands in for that of a long post.
    Sql(
        """CREATE OR REPLACE FUNCTION costly_tsquery(spelled TEXT) RETURNS tsquery
            LANGUAGE plpgsql IMMUTABLE COST 100000
            AS 'BEGIN RETURN CAST(spelled AS tsquery); END'""",
        sqlite="",
    ),
    # For results in the order of their dates, which imported posts' ids do not follow.
    Sql("CREATE INDEX IF NOT EXISTS post_by_date ON post (created_at, id)"),
    # SQLite's own index on the column is in this order already.
    Sql('CREATE INDEX IF NOT EXISTS member_by_name ON member (name_key COLLATE "C")', sqlite=""),
    *(
        Sql(
            "",
            sqlite=f"""CREATE TRIGGER IF NOT EXISTS search_entry_{event.lower()}
                AFTER {event} ON search_entry BEGIN {steps} END""",
        )
        for event, steps in (("INSERT", _ADD), ("UPDATE", _REMOVE + _ADD), ("DELETE", _REMOVE))
    ),
]
# A new FTS5 table, unlike an index, does not take in the rows that are there.
_FILL = Sql("", sqlite="INSERT INTO search_index (search_index) VALUES ('rebuild')")

_PENDING_LIMIT = "ALTER INDEX search_index SET (gin_pending_list_limit = {})"
_LET_PILE_UP = Sql(_PENDING_LIMIT.format(2**20), sqlite="")
_KEEP_SHORT = Sql(_PENDING_LIMIT.format(_PENDING_KB), sqlite="")
# Many pending entries at once cost a fraction of what they do a few at a time.
MERGE_PENDING = Sql("SELECT gin_clean_pending_list('search_index')", sqlite="")


@asynccontextmanager
async def piling_up() -> AsyncIterator[None]:
    """In a transaction that ends soon, since searches wait for it. Then run `MERGE_PENDING`."""
    await _LET_PILE_UP.run()
    yield
    await _KEEP_SHORT.run()


async def create() -> None:
    """Adds what is missing."""
    is_new = "search_index" not in await engine().table_names()
    for statement in _STATEMENTS:
        await statement.run()
    if is_new:
        await _FILL.run()
