"""The statements with which imports store people, and what those have read and chosen."""

from typing import NamedTuple

from readmark.models.database import Sql
from readmark.models.sql.importing import insert_many, with_rows
from readmark.models.tables.content import State
from readmark.models.tables.people import AuthorKind


class ImportedAuthor(NamedTuple):
    id: int
    name: str
    kind: int
    joined_at: int
    banned_until: int
    # Of one who is a member, or will be once the import is whole.
    marker_id: int | None


AUTHORS = Sql("""
    SELECT a.import_key, a.id, a.name, a.kind, a.created_at, a.banned_until, COALESCE(
        (SELECT marker_id FROM member WHERE id = a.id),
        (SELECT max(id) FROM marker WHERE author_id = a.id))
    FROM author a WHERE a.import_key IN :keys""")

AUTHOR_IDS = Sql("SELECT import_key, id, kind FROM author WHERE import_key IN :keys")

KEYS_OF_MEMBERS = Sql(f"""
    SELECT import_key FROM author WHERE kind = {AuthorKind.MEMBER}
      AND substr(import_key, 1, length(CAST(:site AS TEXT))) = :site""")

NAMES_AMONG = Sql("""
    SELECT name_key, look_as_typed, look_folded FROM member
    WHERE name_key IN :keys OR look_as_typed IN :looks OR look_folded IN :looks""")

ALL_NAMES = Sql("SELECT name_key, look_as_typed, look_folded FROM member")

GUEST_KEYS_AMONG = Sql("SELECT guest_key FROM author WHERE guest_key IN :looks")

MAKE_MEMBERS = Sql(f"UPDATE author SET kind = {AuthorKind.MEMBER} WHERE id IN :ids")

RENAME_AUTHORS = with_rows(
    "UPDATE author SET name = v.name FROM (",
    f") v WHERE id = v.author_id AND kind = {AuthorKind.IMPORTED}",
    author_id="BIGINT",
    name="TEXT",
)

JOIN_GROUPS = insert_many("membership", "DO NOTHING", member_id="BIGINT", group_name="TEXT")

ADD_IDENTITIES = insert_many(
    "external_identity",
    "DO NOTHING RETURNING id",
    member_id="BIGINT",
    source="TEXT",
    subject="TEXT",
    manages="BOOLEAN",
)


class ChoiceTable(NamedTuple):
    """Both take `:rows` as (its owner, what is chosen), and return a row for each change."""

    add: Sql
    remove: Sql


def _choices(table: str, owner: str, target: str, time: str, kind: int = 0) -> ChoiceTable:
    given = "ROWS(:rows AS owner_id, chosen_id) v"
    column, value, is_of_kind = (
        ("kind, ", f"{kind}, ", f"c.kind = {kind} AND") if kind else [""] * 3
    )
    return ChoiceTable(
        Sql(f"""INSERT INTO {table} ({column}{owner}, {target}, {time})
            SELECT {value}owner_id, chosen_id, CAST(:time AS BIGINT) FROM {given} WHERE TRUE
            ON CONFLICT DO NOTHING RETURNING id"""),
        Sql(f"""DELETE FROM {table} WHERE id IN (SELECT c.id FROM {given} JOIN {table} c
            ON {is_of_kind} c.{owner} = v.owner_id AND c.{target} = v.chosen_id) RETURNING id"""),
    )


def ignores(kind: int) -> ChoiceTable:
    return _choices("ignored", "marker_id", "target_id", "created_at", kind)


TOPIC_WATCHES = _choices("watch", "watcher_id", "topic_id", "since")
FORUM_WATCHES = _choices("forum_watch", "member_id", "forum_id", "since")

COUNT_IGNORES = Sql(
    "SELECT marker_id, count(*) FROM ignored WHERE marker_id IN :ids GROUP BY marker_id"
)

TAILS = Sql(f"""
    SELECT topic_id, position, id, author_id, created_at FROM post
    WHERE topic_id IN :ids AND position > :horizon AND state = {State.VISIBLE}
    ORDER BY topic_id, position""")

POSTS_AFTER = Sql("""
    SELECT position, created_at, topic_id FROM post WHERE position > :position ORDER BY position""")

# A marker that pruning has removed has no row here.
READ_SO_FAR = Sql("""
    SELECT v.marker_id, v.topic_id, GREATEST(m.floor, COALESCE((
        SELECT position FROM read_cursor WHERE marker_id = v.marker_id AND topic_id = v.topic_id
    ), 0)) FROM ROWS(:pairs AS marker_id, topic_id) v CROSS JOIN marker m
    WHERE m.id = v.marker_id""")

SET_CURSORS = Sql("""
    INSERT INTO read_cursor (marker_id, topic_id, position)
    SELECT marker_id, topic_id, position FROM ROWS(:rows AS marker_id, topic_id, position) v
    WHERE TRUE ON CONFLICT (marker_id, topic_id) DO UPDATE SET position = excluded.position""")

RAISE_FLOORS = Sql("""
    UPDATE marker SET floor = v.position FROM ROWS(:rows AS marker_id, position) v
    WHERE id = v.marker_id AND floor < v.position""")

LAST_POSITION_ELSEWHERE = Sql("""
    SELECT position FROM post p WHERE position > :horizon
      AND NOT (SELECT forum_id IN :forums FROM topic WHERE id = p.topic_id)
    ORDER BY position DESC LIMIT 1""")

RAISE_EARLIER_FLOORS = Sql("""
    UPDATE marker SET floor = :through
    WHERE floor >= :after AND floor < :through AND NOT awaits_login""")

ADD_EARLIER_CURSORS = Sql("""
    INSERT INTO read_cursor (marker_id, topic_id, position)
    SELECT m.id, t.id, t.last_position FROM (
        SELECT id, last_position FROM topic WHERE forum_id IN :forums AND last_position > :horizon
    ) t JOIN marker m ON m.floor < t.last_position
    WHERE m.floor < :after AND NOT m.awaits_login ON CONFLICT DO NOTHING""")

# The next count of these badges is not announced, unless their markers have changed since.
# One that is due already stays so. With `:for_all`, members without a row get one.
HUSH_BADGES = Sql("""
    INSERT INTO badge (member_id, count, version, due_at, turn)
    SELECT mb.id, CAST(NULL AS BIGINT), COALESCE(m.version, 0), CAST(NULL AS BIGINT), 1
    FROM member mb LEFT JOIN marker m ON m.id = mb.marker_id
    WHERE :for_all OR mb.id IN (SELECT member_id FROM badge) ORDER BY mb.id
    ON CONFLICT (member_id) DO UPDATE
    SET count = NULL, version = excluded.version, turn = badge.turn + 1
    WHERE COALESCE(badge.due_at, 1) <> 0""")

PICTURES_AMONG = Sql("SELECT id FROM upload WHERE id IN :ids AND media_type IS NOT NULL")
