"""The statements of the jobs. Each does one short batch, found through an index."""

from readmark.models.database import Sql

# A marker that someone is writing to is left for the next run.
LOCK_IDLE = Sql("""
    SELECT id FROM marker WHERE seen_at < :before AND NOT awaits_login
    ORDER BY seen_at LIMIT :size FOR UPDATE SKIP LOCKED""")

LOCK_DUE = Sql("""
    SELECT id FROM marker WHERE compact_at <= :now
    ORDER BY compact_at LIMIT :size FOR UPDATE SKIP LOCKED""")


def _has_rows(table: str) -> str:
    return f"(SELECT count(*) FROM (SELECT 1 FROM {table} WHERE marker_id = m.id LIMIT 1) r)"


HOLDINGS = Sql(f"""
    SELECT m.id, m.is_member, m.author_id, m.floor, m.first_floor, m.seen_at, mb.is_admin,
        (SELECT json_agg(group_name) FROM membership WHERE member_id = mb.id) AS group_names,
        {_has_rows("read_cursor")} AS has_cursors,
        {_has_rows("unread_mark")} + {_has_rows("guest_read")} AS has_other_reads,
        {_has_rows("ignored")} AS has_ignores
    FROM marker m LEFT JOIN member mb ON mb.marker_id = m.id WHERE m.id IN :ids""")

SETTLE = Sql("""
    UPDATE marker SET floor = GREATEST(marker.floor, v.floor), compact_at = NULLIF(v.again_at, 0)
    FROM ROWS(:settled AS id, floor, again_at) v WHERE marker.id = v.id""")

DELETE_BELOW_FLOOR = Sql("""
    DELETE FROM read_cursor WHERE marker_id IN :ids
      AND position <= (SELECT floor FROM marker WHERE id = read_cursor.marker_id) RETURNING 1""")

COUNT_CURSORS = Sql("""
    SELECT (SELECT count(*) FROM read_cursor WHERE marker_id IN :ids)
        + (SELECT count(*) FROM unread_mark WHERE marker_id IN :ids)
        + (SELECT count(*) FROM guest_read WHERE marker_id IN :ids)""")

RAISE_FORGOTTEN = Sql("""
    UPDATE site SET forgotten_through = LEAST(counter, :horizon)
    WHERE id = 1 AND forgotten_through < LEAST(counter, :horizon)""")

# The log loses its oldest rows first and skips none, so what is left of it has no gap.
OLD_SITE_CHANGES = Sql("""
    DELETE FROM site_change WHERE previous <= (
        SELECT max(previous) FROM (
            SELECT previous, counter FROM site_change ORDER BY previous LIMIT :size) oldest
        WHERE counter <= :through)
    RETURNING 1""")

ADD_JOB = Sql("""
    INSERT INTO job (name, due_at, holder, held_until, last_failed, last_removed)
    VALUES (:name, 0, 0, 0, FALSE, '{}') ON CONFLICT (name) DO NOTHING""")

CLAIM_JOB = Sql("""
    UPDATE job SET holder = :holder, held_until = :until
    WHERE name = :name AND due_at <= :due_by AND held_until <= :now RETURNING 1""")
