"""The statements with which imports store content, and remember where it came from."""

from typing import NamedTuple

from readmark.models.database import Sql
from readmark.models.tables.content import State
from readmark.models.tables.importing import LeadsTo


def insert_many(table: str, on_conflict: str, **types: str) -> Sql:
    """Takes `:rows`, as tuples of the columns whose SQL types are given."""
    start = f"INSERT INTO {table} ({', '.join(types)}) SELECT"
    arrays = (f"CAST(:rows__{n} AS {kind}[])" for n, kind in enumerate(types.values()))
    values = (f"json_extract(value, '$[{n}]')" for n in range(len(types)))
    return Sql(
        f"{start} * FROM unnest({', '.join(arrays)}) ON CONFLICT {on_conflict}",
        sqlite=f"""{start} {", ".join(values)} FROM json_each(:rows) WHERE TRUE
            ON CONFLICT {on_conflict}""",
    )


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
    position: int
    edited_at: int | None
    was_changed_here: bool
    topic_id: int
    digest: int | None


POSTS = Sql(f"""
    SELECT p.import_key, p.id, p.position, p.edited_at,
        p.state <> {State.VISIBLE} OR p.editor_id IS NOT NULL
            OR (SELECT 1 FROM post_revision r WHERE r.post_id = p.id LIMIT 1) IS NOT NULL,
        p.topic_id, p.import_digest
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

# Posts after `:after_id` that are within the tracking period go past `:last`, in their order.
MOVE_TO_PRESENT = Sql("""
    UPDATE post SET position = CAST(:last AS BIGINT) + recent.place FROM (
        SELECT id, row_number() OVER (ORDER BY position) AS place FROM post
        WHERE id > :after_id AND position + 0 > :horizon) recent
    WHERE post.id = recent.id RETURNING topic_id""")

REPLACE_TEXT = Sql("""
    UPDATE post SET body = :body, body_html = :html, edited_at = :edited_at,
        import_digest = :digest, version = version + 1
    WHERE id = :id""")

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
