"""Mentions and replies are notifications for as long as their post is new."""

from readmark.models.database import Sql
from readmark.models.sql.flags import is_new, threshold, with_visitors
from readmark.models.tables.content import State
from readmark.models.tables.notifications import Kind
from readmark.models.tables.reading import Target

# A visitor has at most one for a post, since decisions are about their own, which are never new.
# CROSS JOIN holds SQLite to starting from the visitor's own rows.
_PENDING = f"""
    SELECT who.number, t.forum_id, p.position AS at, p.id AS post_id, {Kind.MENTION} AS kind,
        0 AS decision_id
    FROM who CROSS JOIN mention n CROSS JOIN post p CROSS JOIN topic t
    WHERE n.member_id = who.author_id AND n.created_at > :horizon
      AND p.id = n.post_id AND t.id = p.topic_id AND {is_new()}
    UNION ALL
    SELECT who.number, t.forum_id, p.position, p.id, {Kind.REPLY}, 0
    FROM who CROSS JOIN watch w CROSS JOIN topic t CROSS JOIN post p
    WHERE w.watcher_id = who.author_id AND t.id = w.topic_id AND p.topic_id = t.id
      -- This follows from the next line, and rules out most watched topics at little cost.
      AND (t.last_position > who.floor
        OR EXISTS (SELECT 1 FROM unread_mark u WHERE u.marker_id = who.marker_id))
      AND p.position > GREATEST(w.since, {threshold("t.id")}) AND {is_new()}
      AND NOT EXISTS (
        SELECT 1 FROM mention n
        WHERE n.member_id = who.author_id AND n.post_id = p.id AND n.created_at > :horizon)
    UNION ALL
    SELECT who.number, t.forum_id, d.created_at, p.id, d.kind, d.id
    FROM who CROSS JOIN decision d CROSS JOIN post p CROSS JOIN topic t
    WHERE d.author_id = who.author_id AND d.created_at > :horizon
      AND p.id = d.post_id AND t.id = p.topic_id
      AND (t.state <> {State.DELETED} OR t.opening_post_id = p.id)
      AND NOT EXISTS (
        SELECT 1 FROM ignored i
        WHERE i.marker_id = who.marker_id AND i.kind = {Target.TOPIC} AND i.target_id = t.id)"""

COUNT_BY_FORUM = with_visitors(
    f"SELECT number, forum_id, count(*) FROM ({_PENDING}) pending GROUP BY number, forum_id"
)

# A page for each visitor and forum, since which forums count is not known here.
LATEST_BY_FORUM = with_visitors(f"""
    SELECT number, forum_id, at, post_id, kind, decision_id FROM (
        SELECT *, row_number() OVER (
            PARTITION BY number, forum_id ORDER BY at DESC, post_id DESC) AS place
        FROM ({_PENDING}) pending
        WHERE (at, post_id) < (CAST(:at AS BIGINT), CAST(:post_id AS BIGINT))) placed
    WHERE place <= :size ORDER BY at DESC, post_id DESC""")

# What decides whether an author is to hear of a topic. A guest whose marker is gone has no row.
RECIPIENT = Sql(f"""
    SELECT r.marker_id, r.member_id, r.is_admin,
        (SELECT json_agg(group_name) FROM membership WHERE member_id = r.member_id),
        (SELECT json_agg(target_id) FROM ignored
            WHERE marker_id = r.marker_id AND kind = {Target.FORUM}),
        (SELECT count(*) FROM ignored
            WHERE marker_id = r.marker_id AND kind = {Target.TOPIC} AND target_id = :topic_id)
    FROM (
        SELECT marker_id, id AS member_id, is_admin FROM member WHERE id = :author_id
        UNION ALL
        SELECT id, NULL, FALSE FROM marker WHERE author_id = :author_id AND NOT is_member) r""")

# Takes `:reads` as (topic id, position, the marker's version in the token).
CLEAR_READ = Sql("""
    DELETE FROM decision WHERE author_id = :author_id AND EXISTS (
        SELECT 1 FROM post p, ROWS(:reads AS topic_id, position, version) r
        WHERE p.id = decision.post_id AND r.topic_id = p.topic_id
          AND r.position >= COALESCE(p.position, r.position) AND r.version >= decision.version)
    RETURNING id""")

CLEAR_IN_FORUMS = Sql("""
    DELETE FROM decision WHERE author_id = :author_id AND version <= :version AND EXISTS (
        SELECT 1 FROM post p JOIN topic t ON t.id = p.topic_id
        WHERE p.id = decision.post_id AND t.forum_id IN :forums)""")
