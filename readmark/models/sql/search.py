"""Writing the full-text index."""

from readmark.models.database import Sql

# GIN gives its matches all at once and in no order. So each entry names the span of ids that it
# lies in, and PostgreSQL goes through the spans from the latest until the page is full.
SPAN = 32_768


def span_word(post_id: int) -> str:
    return f"span_{post_id // SPAN}"


_LANGUAGE = "COALESCE((SELECT language FROM search_state), '')"
LANGUAGE = Sql(f"SELECT {_LANGUAGE}")

SOURCES = Sql(f"""
    SELECT p.id, p.author_id, t.forum_id,
        CASE WHEN t.opening_post_id = p.id THEN t.title ELSE '' END AS title, p.body_html,
        {_LANGUAGE}
    FROM post p JOIN topic t ON t.id = p.topic_id WHERE p.id IN :ids ORDER BY p.id""")

_REPLACE = """ON CONFLICT (id) DO UPDATE SET words = excluded.words
    WHERE search_entry.words <> excluded.words"""

# Takes `:entries` as (post id, words).
STORE = Sql(
    f"""INSERT INTO search_entry (id, words)
        SELECT * FROM unnest(CAST(:entries__0 AS BIGINT[]), CAST(:entries__1 AS TEXT[]))
        {_REPLACE}""",
    sqlite=f"""INSERT INTO search_entry (id, words)
        SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(:entries)
        WHERE TRUE {_REPLACE}""",
)

REPLACE_IN_TOPIC = Sql("""
    UPDATE search_entry SET words = replace(words, :old, :new)
    WHERE id IN (SELECT id FROM post WHERE topic_id = :topic_id)""")

_PAST_ALL = "COALESCE((SELECT max(id) + 1 FROM post), 0)"


def _begin_rebuild(condition: str) -> Sql:
    return Sql(f"""
        INSERT INTO search_state (id, language, stale_below, is_upgrading)
        SELECT 1, CAST(:language AS TEXT), {_PAST_ALL}, FALSE WHERE {condition}
        ON CONFLICT (id) DO UPDATE
        SET language = excluded.language, stale_below = excluded.stale_below""")


BEGIN_REBUILD = _begin_rebuild("TRUE")
SET_LANGUAGE = _begin_rebuild(f"{_LANGUAGE} <> :language")

IS_REBUILDING = Sql("SELECT 1 FROM search_state WHERE stale_below > 0")
UPGRADING_BELOW = Sql("SELECT stale_below FROM search_state WHERE is_upgrading")
CLAIM_REBUILD = Sql("""
    SELECT stale_below FROM search_state WHERE stale_below > 0 FOR UPDATE SKIP LOCKED""")
STALE_POSTS = Sql("""
    SELECT id, length(body_html) FROM post WHERE id < :below ORDER BY id DESC LIMIT :size""")
LOCK_ENTRIES = Sql("SELECT id FROM search_entry WHERE id IN :ids ORDER BY id FOR UPDATE", sqlite="")
ADVANCE_REBUILD = Sql("""
    UPDATE search_state SET stale_below = CAST(:below AS BIGINT),
        is_upgrading = is_upgrading AND CAST(:below AS BIGINT) > 0""")
