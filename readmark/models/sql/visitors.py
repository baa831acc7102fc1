from typing import NamedTuple

from readmark.models.database import Sql
from readmark.models.sql.authors import is_banned
from readmark.models.tables.reading import Target


class VisitorRow(NamedTuple):
    """All that a request needs to know about the site and about who is asking."""

    number: int
    counter: int
    layout_version: int
    secret_hash: str | None
    session_used_at: int | None
    member_id: int | None
    marker_id: int
    is_admin: bool | None
    # Null while the marker has no row.
    version: int | None
    seen_at: int | None
    author_id: int | None
    author_name: str | None
    is_banned: bool | None
    lacks_address: bool | None
    # A guest's marker has become a member's.
    is_taken: bool
    # JSON lists, or null.
    groups: str | None
    ignored_forums: str | None


def _by_credential(version: str) -> Sql:
    """Takes `:asked` as (number, a session's or an API key's id or 0, a guest's marker id or 0)."""
    return Sql(f"""
        SELECT v.number, site.counter, site.layout_version,
            COALESCE(s.secret_hash, k.secret_hash), COALESCE(s.used_at, k.used_at),
            mb.id, COALESCE(mb.marker_id, v.marker_id), mb.is_admin, {version}, m.seen_at,
            a.id, a.name, {is_banned("a")}, mb.needs_address AND mb.confirmed_email IS NULL,
            (SELECT count(*) FROM member WHERE marker_id = v.marker_id) > 0,
            (SELECT json_agg(group_name) FROM membership WHERE member_id = mb.id),
            (SELECT json_agg(target_id) FROM ignored
                WHERE marker_id = COALESCE(mb.marker_id, v.marker_id) AND kind = {Target.FORUM})
        FROM ROWS(:asked AS number, session_id, marker_id) v
        JOIN site ON site.id = 1
        LEFT JOIN session s ON s.id = v.session_id
        LEFT JOIN api_key k ON k.id = v.session_id AND s.id IS NULL
        LEFT JOIN member mb ON mb.id = COALESCE(s.member_id, k.member_id)
        LEFT JOIN marker m ON m.id = COALESCE(mb.marker_id, v.marker_id)
        LEFT JOIN author a ON a.id = COALESCE(mb.id, m.author_id)""")


BY_CREDENTIAL = _by_credential("m.version")

# Also locks the marker. The version is null too if it moved while this waited for that lock.
BY_CREDENTIAL_LOCKING = _by_credential("""CASE
    WHEN m.version = (SELECT version FROM marker WHERE id = m.id FOR UPDATE) THEN m.version END""")

LANGUAGES = Sql("SELECT language, browser_language FROM member WHERE id = :id")

# Takes `:known` as (marker id, version), and lists the markers that have another version now.
PROBE = Sql("""
    SELECT counter, layout_version, (
        SELECT json_agg(v.marker_id) FROM ROWS(:known AS marker_id, version) v
        WHERE COALESCE((SELECT version FROM marker WHERE id = v.marker_id), 0) <> v.version)
    FROM site WHERE id = 1""")

# A row that is locked is skipped, so these wait for nobody. The next request tries again.
NOTE_MARKERS = Sql("""
    UPDATE marker SET seen_at = :now WHERE id IN (
        SELECT id FROM marker WHERE id IN :ids AND seen_at < :now FOR UPDATE SKIP LOCKED)""")

NOTE_SESSIONS = Sql("""
    UPDATE session SET used_at = :now WHERE id IN (
        SELECT id FROM session WHERE id IN :ids AND used_at < :now FOR UPDATE SKIP LOCKED)""")

NOTE_LANGUAGE = Sql("""
    UPDATE member SET browser_language = :language WHERE id IN (
        SELECT id FROM member WHERE id = :id AND COALESCE(browser_language, '') <> :language
        FOR UPDATE SKIP LOCKED)""")

NOTE_KEYS = Sql("""
    UPDATE api_key SET used_at = :now WHERE id IN (
        SELECT id FROM api_key WHERE id IN :ids FOR UPDATE SKIP LOCKED)""")
