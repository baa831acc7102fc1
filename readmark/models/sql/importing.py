"""The statements with which imports store content, and remember where it came from."""

from typing import NamedTuple

from readmark.models.database import Sql
from readmark.models.sql.pages import HIGHEST
from readmark.models.tables.content import State
from readmark.models.tables.importing import LeadsTo


def with_rows(start: str, end: str, **types: str) -> Sql:
    """Takes `:rows`, as tuples of the columns whose SQL types are given, and selects them."""
    arrays = ", ".join(f"CAST(:rows__{n} AS {kind}[])" for n, kind in enumerate(types.values()))
    values = ", ".join(f"json_extract(value, '$[{n}]') AS {name}" for n, name in enumerate(types))
    return Sql(
        f"{start} SELECT * FROM unnest({arrays}) given ({', '.join(types)}) {end}",
        sqlite=f"{start} SELECT {values} FROM json_each(:rows) WHERE TRUE {end}",
    )


def insert_many(table: str, on_conflict: str, **types: str) -> Sql:
    start = f"INSERT INTO {table} ({', '.join(types)})"
    return with_rows(start, f"ON CONFLICT {on_conflict}", **types)


ORIGINS = Sql("SELECT key, target_id, stated FROM origin WHERE key IN :keys")

NOTE_ORIGINS = insert_many(
    "origin",
    "(key) DO UPDATE SET target_id = excluded.target_id, stated = excluded.stated",
    key="TEXT",
    target_id="BIGINT",
    stated="TEXT",
)

FORGET_ORIGIN = Sql("DELETE FROM origin WHERE key = :key")

# It lists the imported sites, so that a login or a redirect finds them with one look-up.
SITES_KEY = "sites "

NOTE_ADDRESSES = insert_many(
    "old_address",
    "(path, site) DO UPDATE SET kind = excluded.kind, target_id = excluded.target_id",
    path="TEXT",
    site="INTEGER",
    kind="SMALLINT",
    target_id="BIGINT",
)


OLD_ADDRESSES = Sql("""
    SELECT path, kind, target_id FROM old_address
    WHERE path IN :paths AND site + 0 IN :sites ORDER BY site""")


class Destination(NamedTuple):
    kind: int
    id: int
    # Of a post.
    topic_id: int | None
    # Of a person, and whether they have an account.
    name: str | None
    marker_id: int | None


DESTINATIONS = Sql(f"""
    SELECT o.path, o.kind, o.target_id,
        CASE WHEN o.kind = {LeadsTo.POST} THEN
            (SELECT topic_id FROM post WHERE id = o.target_id) END,
        CASE WHEN o.kind = {LeadsTo.PERSON} THEN
            (SELECT name FROM author WHERE id = o.target_id) END,
        CASE WHEN o.kind = {LeadsTo.PERSON} THEN (SELECT COALESCE(
            (SELECT marker_id FROM member WHERE id = o.target_id),
            (SELECT max(id) FROM marker WHERE author_id = o.target_id))) END
    FROM old_address o WHERE o.path IN :paths AND o.site + 0 = :site
      AND (o.kind <> {LeadsTo.UPLOAD} OR (SELECT 1 FROM upload WHERE id = o.target_id) = 1)""")


class ImportedPost(NamedTuple):
    id: int
    # `HIGHEST` for one that has none yet.
    position: int
    edited_at: int | None
    was_changed_here: bool
    topic_id: int
    digest: int | None
    topic_key: str | None


POSTS = Sql(f"""
    SELECT p.import_key, p.id, COALESCE(p.position, {HIGHEST}), p.edited_at,
        p.state NOT IN ({State.VISIBLE}, {State.INCOMING}) OR p.editor_id IS NOT NULL
            OR (SELECT 1 FROM post_revision r WHERE r.post_id = p.id LIMIT 1) IS NOT NULL,
        p.topic_id, p.import_digest, p.import_topic_key
    FROM post p WHERE p.import_key IN :keys""")

AUTHOR_KEYS_OF_POSTS = Sql("""
    SELECT (SELECT import_key FROM author WHERE id = p.author_id)
    FROM post p WHERE p.import_key IN :keys""")


class Home(NamedTuple):
    topic_id: int
    forum_id: int
    merged_into_id: int | None


HOMES = Sql("SELECT id, forum_id, merged_into_id FROM topic WHERE id IN :ids")

POSTS_IN_TOPICS = Sql("SELECT id FROM post WHERE topic_id IN :ids")

TAKEN_POSITIONS = Sql("SELECT position FROM post WHERE position IN :positions")

# For each range of positions, the one after its last post.
NEXT_POSITIONS = Sql("""
    SELECT r.low, COALESCE((
        SELECT max(position) + 1 FROM post WHERE position >= r.low AND position < r.high), r.low)
    FROM ROWS(:ranges AS low, high) r""")

LAST_POSITION = Sql("""
    SELECT GREATEST(counter, COALESCE((SELECT max(position) FROM post), 0)) FROM site""")

# Those without a position go past `:last` by their dates, but none before a post above it.
SHOW_POSTS = Sql(f"""
    UPDATE post SET state = {State.VISIBLE},
        position = COALESCE(position, CAST(:last AS BIGINT) + incoming.place)
    FROM (
        SELECT id, row_number() OVER (ORDER BY placed_at, id) AS place FROM (
            SELECT p.id,
                max(p.created_at) OVER (PARTITION BY p.topic_id ORDER BY p.id) AS placed_at
            FROM ROWS(:ranges AS low, high) r CROSS JOIN post p
            WHERE p.id BETWEEN r.low AND r.high AND p.state = {State.INCOMING}) dated) incoming
    WHERE post.id = incoming.id RETURNING topic_id""")

SHOW_TOPICS = Sql(f"""
    UPDATE topic SET state = {State.VISIBLE} WHERE id IN :ids AND state = {State.INCOMING}""")

REPLACE_TEXTS = with_rows(
    """UPDATE post SET body = v.body, body_html = v.html, edited_at = v.edited_at,
        import_digest = v.digest, version = version + 1 FROM (""",
    ") v WHERE id = v.post_id",
    post_id="BIGINT",
    body="TEXT",
    html="TEXT",
    edited_at="BIGINT",
    digest="BIGINT",
)

WITHDRAW_POSTS = Sql(f"""
    UPDATE post SET state = {State.DELETED}, deleted_at = :now, deleted_by_moderator = TRUE
    WHERE id IN :ids AND state = {State.VISIBLE} RETURNING topic_id""")

# Only where that post still opens the topic.
WITHDRAW_TOPICS = Sql(f"""
    UPDATE topic SET state = {State.DELETED}, deleted_at = :now
    WHERE id IN :ids AND state = {State.VISIBLE} AND opening_post_id IN :post_ids RETURNING id""")

REACT = insert_many(
    "reaction", "DO NOTHING RETURNING post_id", post_id="BIGINT", emoji="TEXT", author_id="BIGINT"
)

ATTACH = insert_many(
    "attachment", "DO NOTHING", upload_id="BIGINT", holder="SMALLINT", holder_id="BIGINT"
)

DETACH = Sql(
    "DELETE FROM attachment WHERE holder = :holder AND holder_id IN :ids RETURNING upload_id"
)

KEEP_UPLOADS = Sql("UPDATE upload SET was_attached = TRUE, due_at = NULL WHERE id IN :ids")

UPLOADS_AMONG = Sql("SELECT id FROM upload WHERE id IN :ids")

MESSAGES_IN = Sql("""
    SELECT conversation_id, id, position, author_id, is_deleted FROM message
    WHERE conversation_id IN :ids ORDER BY conversation_id, position""")

SET_LAST_MESSAGES = Sql("""
    UPDATE conversation SET last_position = v.position FROM ROWS(:rows AS given_id, position) v
    WHERE id = v.given_id""")

STAYS = Sql("""
    SELECT conversation_id, member_id, id, read_through, left_at FROM participant
    WHERE conversation_id IN :ids ORDER BY id""")

READ_MESSAGES = Sql("""
    UPDATE participant SET read_through = v.position FROM ROWS(:rows AS stay_id, position) v
    WHERE id = v.stay_id""")

WITHDRAW_MESSAGES = Sql("""
    UPDATE message SET is_deleted = TRUE, body = '', body_html = ''
    WHERE id IN :ids AND NOT is_deleted RETURNING conversation_id""")

RESOLVE_REPORTS = Sql("""
    UPDATE message_report SET resolved_at = :now
    WHERE message_id IN :ids AND resolved_at IS NULL""")

MARKER_OF = Sql("SELECT marker_id FROM member WHERE id = :id")

# PostgreSQL keeps a plan that it made for small tables until they are analysed again.
ANALYSE = Sql(
    "ANALYZE (SKIP_LOCKED) post (id, topic_id, author_id, position, state), topic, author, marker,"
    " member, origin (key), old_address (path), message (id, conversation_id), read_cursor",
    sqlite="",
)
