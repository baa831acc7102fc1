"""Writes to a visitor's read state. The caller holds the marker's lock."""

from readmark.models.database import Sql
from readmark.models.sql import lifecycle

LOCK = Sql("""
    SELECT id, floor, seen_at, awaits_login FROM marker WHERE id IN :ids ORDER BY id FOR UPDATE""")

END_WAIT = Sql("""
    UPDATE marker SET awaits_login = FALSE, seen_at = :now
    WHERE id = (SELECT marker_id FROM member WHERE id = :member_id) AND awaits_login""")

CREATE = Sql("""
    INSERT INTO marker (id, is_member, author_id, floor, first_floor, version, previous_version,
        seen_at, compact_at)
    VALUES (:id, :is_member, :author_id, :floor, :first_floor, 0, 0, :now, :now)
    ON CONFLICT (id) DO NOTHING""")

_ONLY_FORWARD = """
    ON CONFLICT (marker_id, topic_id) DO UPDATE SET position = excluded.position
    WHERE read_cursor.position < excluded.position"""

ADVANCE = Sql(f"""
    INSERT INTO read_cursor (marker_id, topic_id, position)
    SELECT CAST(:marker_id AS BIGINT), topic_id, position FROM ROWS(:reads AS topic_id, position) r
    WHERE position > (SELECT floor FROM marker WHERE id = :marker_id) {_ONLY_FORWARD}""")

ADVANCE_MARKS = Sql("""
    UPDATE unread_mark SET threshold = r.position FROM ROWS(:reads AS topic_id, position) r
    WHERE unread_mark.marker_id = :marker_id AND unread_mark.topic_id = r.topic_id
      AND unread_mark.threshold < r.position""")

RAISE_FLOOR = Sql("UPDATE marker SET floor = :floor WHERE id = :marker_id AND floor < :floor")

_RAISE_MARKS = """
    UPDATE unread_mark SET threshold = :through
    WHERE marker_id = :marker_id AND version <= :version AND threshold < :through"""

READ_MARKS_ON_SITE = Sql(_RAISE_MARKS)

READ_MARKS_IN_FORUMS = Sql(f"""
    {_RAISE_MARKS} AND (SELECT forum_id FROM topic WHERE id = topic_id) IN :forums""")

READ_FORUMS = Sql(f"""
    INSERT INTO read_cursor (marker_id, topic_id, position)
    SELECT CAST(:marker_id AS BIGINT), p.topic_id, max(p.position)
    FROM post p JOIN topic t ON t.id = p.topic_id
    WHERE p.position > :floor AND p.position <= :through AND t.forum_id IN :forums
    GROUP BY p.topic_id {_ONLY_FORWARD}""")

COPY_MARKS = Sql("""
    INSERT INTO unread_mark (marker_id, topic_id, threshold, version)
    SELECT CAST(:copy_id AS BIGINT), u.topic_id, u.threshold, u.version
    FROM unread_mark u JOIN topic t ON t.id = u.topic_id
    WHERE u.marker_id = :marker_id AND u.version > :horizon AND t.forum_id IN :forums""")

_DELETE = Sql("DELETE FROM marker WHERE id IN :ids")


async def clear(marker_ids: list[int]) -> None:
    """Remove all that the tables declare to go with these markers."""
    for statement in lifecycle.OF_MARKERS:
        await statement.run(ids=marker_ids)


async def remove(marker_ids: list[int]) -> None:
    await clear(marker_ids)
    await _DELETE.run(ids=marker_ids)
