"""The one definition of "new", and the statements made of it.

It covers all but whether the visitor may read the forum, or ignores it: `services.access` knows
that from the forum tree. Floor, cursors and marks are read in one statement, because compaction
moves what they say from one to another.

Each statement takes `:horizon`, the last position that is older than the tracking period, and
`:visitors` as (number, marker id, floor for a marker that has no row).
"""

from readmark.models.database import Sql
from readmark.models.sql.pages import HIGHEST
from readmark.models.tables.content import State
from readmark.models.tables.reading import Target

_WHO = """who AS MATERIALIZED (
    SELECT v.number, v.marker_id, COALESCE(m.author_id, 0) AS author_id,
        GREATEST(COALESCE(m.floor, v.floor), CAST(:horizon AS BIGINT),
            (SELECT forgotten_through FROM site WHERE id = 1)) AS floor
    FROM ROWS(:visitors AS number, marker_id, floor) v LEFT JOIN marker m ON m.id = v.marker_id)"""


def threshold(topic_id: str) -> str:
    """The position past which the topic's posts are unread for `who`."""
    return f"""LEAST(
        GREATEST(who.floor, COALESCE((
            SELECT c.position FROM read_cursor c
            WHERE c.marker_id = who.marker_id AND c.topic_id = {topic_id}), 0)),
        COALESCE((
            SELECT min(u.threshold) FROM unread_mark u
            WHERE u.marker_id = who.marker_id AND u.topic_id = {topic_id}
              AND u.version > :horizon), {HIGHEST}))"""


def _heeded(kind: Target, target_id: str, *, settled_only: bool = False) -> str:
    return f"""NOT EXISTS (
        SELECT 1 FROM ignored i
        WHERE i.marker_id = who.marker_id AND i.kind = {kind} AND i.target_id = {target_id}
          {"AND i.created_at <= :settled" if settled_only else ""})"""


def _standing(alias: str, *, settled_only: bool = False) -> str:
    visible = f"{alias}.state = {State.VISIBLE}"
    return f"({visible} OR {alias}.deleted_at > :settled)" if settled_only else visible


def _by_another(author_id: str, *, settled_only: bool = False) -> str:
    heeded = _heeded(Target.AUTHOR, author_id, settled_only=settled_only)
    return f"({author_id} <> who.author_id AND {heeded})"


def _topic_counts(*, settled_only: bool = False) -> str:
    heeded = _heeded(Target.TOPIC, "t.id", settled_only=settled_only)
    return f"{_standing('t', settled_only=settled_only)} AND {heeded}"


def _post_counts(*, settled_only: bool = False) -> str:
    by_another = _by_another("p.author_id", settled_only=settled_only)
    return f"{_standing('p', settled_only=settled_only)} AND {by_another}"


def is_new(*, settled_only: bool = False) -> str:
    """Whether post `p` in topic `t` is new for `who`.

    With `settled_only`, ignores and deletions from after `:settled` count as not there.
    """
    return f"""({_topic_counts(settled_only=settled_only)}
        AND {_post_counts(settled_only=settled_only)} AND p.position > {threshold("t.id")})"""


def with_visitors(statement: str) -> Sql:
    """A statement that can use the table `who`."""
    return Sql(f"WITH {_WHO} {statement}")


def _per_topic(topics: str, select: str) -> Sql:
    """`select` reads `who`: a row for each visitor and topic that has unread posts."""
    return Sql(f"""
        WITH {_WHO}, seen AS MATERIALIZED (
            SELECT who.number, who.marker_id, who.author_id, t.id AS topic_id, t.forum_id,
                t.author_id AS opener_id, t.first_position, t.last_author_id, t.last_position,
                {threshold("t.id")} AS threshold
            FROM {topics} WHERE {_topic_counts()})
        {select}""")


_UNREAD_TOPICS = "FROM seen who WHERE who.last_position > who.threshold"
_NEW_POSTS = f"""
    FROM post p WHERE p.topic_id = who.topic_id AND p.position > who.threshold
    AND {_post_counts()}"""
_IS_FRESH = f"(who.first_position > who.threshold AND {_by_another('who.opener_id')})"

# Also takes `:pairs` as (visitor's number, topic id).
_GIVEN_TOPICS = """
    ROWS(:pairs AS number, topic_id) pair
    JOIN who ON who.number = pair.number JOIN topic t ON t.id = pair.topic_id"""

_ALL_TOPICS = f"""(
    SELECT who.number, t.id AS topic_id FROM who CROSS JOIN topic t
    WHERE t.state = {State.VISIBLE} AND t.last_position > who.floor
    UNION
    SELECT who.number, u.topic_id FROM who JOIN unread_mark u ON u.marker_id = who.marker_id
    ) pair JOIN who ON who.number = pair.number JOIN topic t ON t.id = pair.topic_id"""

OF_TOPICS = _per_topic(
    _GIVEN_TOPICS,
    f"""SELECT who.number, who.topic_id, who.forum_id,
            (SELECT count(*) {_NEW_POSTS}), (SELECT min(p.position) {_NEW_POSTS}), {_IS_FRESH}
        {_UNREAD_TOPICS}""",
)

# For each visitor and forum: the new topics, the fresh ones, and the horizon at which that ends.
_BY_FORUM = f"""
    , found AS MATERIALIZED (
        SELECT who.number, who.marker_id, who.forum_id, who.topic_id, who.first_position,
            {_IS_FRESH} AS is_fresh,
            CASE WHEN {_by_another("who.last_author_id")} THEN who.last_position
                ELSE (SELECT max(p.position) {_NEW_POSTS}) END AS last_new
        {_UNREAD_TOPICS})
    SELECT number, forum_id, json_agg(topic_id), json_agg(topic_id) FILTER (WHERE is_fresh),
        LEAST(
            COALESCE(min(first_position) FILTER (WHERE is_fresh AND first_position > :horizon),
                {HIGHEST}),
            COALESCE(min(last_new) FILTER (WHERE last_new > :horizon), {HIGHEST}),
            COALESCE((
                SELECT min(u.version) FROM unread_mark u
                WHERE u.marker_id = found.marker_id AND u.version > :horizon), {HIGHEST}))
    FROM found WHERE last_new IS NOT NULL GROUP BY number, marker_id, forum_id"""

NEW_AMONG_TOPICS = _per_topic(_GIVEN_TOPICS, _BY_FORUM)

NEW_ON_SITE = _per_topic(_ALL_TOPICS, _BY_FORUM)

# Also takes `:pairs` as (visitor's number, post id).
NEW_AMONG_POSTS = with_visitors(f"""
    SELECT who.number, p.id, t.forum_id FROM ROWS(:pairs AS number, post_id) pair
    JOIN who ON who.number = pair.number
    JOIN post p ON p.id = pair.post_id JOIN topic t ON t.id = p.topic_id
    WHERE {is_new()}""")

_HOLDS_BACK = f"(t.forum_id IN :forums AND {is_new(settled_only=True)})"

# For one visitor: the first post past the floor that is new or that an undo could make new, and
# whether it is deleted. The counter comes from the same moment.
FIRST_TO_KEEP = with_visitors(f"""
    SELECT site.counter, kept.position, kept.is_deleted FROM site LEFT JOIN (
        SELECT p.position, p.state <> {State.VISIBLE} OR t.state <> {State.VISIBLE} AS is_deleted
        FROM post p JOIN topic t ON t.id = p.topic_id
        WHERE p.position > (SELECT floor FROM who)
          AND EXISTS (SELECT 1 FROM who WHERE {_HOLDS_BACK})
        ORDER BY p.position LIMIT 1) kept ON TRUE""")

# For one visitor: cursors for marker `:copy_id` in the `:public` forums, each as far on as
# compaction could take it, so that the copy is the same whether or not compaction has run.
COPY_AS_CURSORS = with_visitors(f"""
    INSERT INTO read_cursor (marker_id, topic_id, position)
    SELECT CAST(:copy_id AS BIGINT), topic_id, position FROM (
        SELECT p.topic_id, min(p.position) AS earliest,
            COALESCE(min(p.position) FILTER (WHERE {_HOLDS_BACK}) - 1, max(p.position)) AS position
        FROM who CROSS JOIN post p JOIN topic t ON t.id = p.topic_id
        WHERE p.position > who.floor AND t.forum_id IN :public GROUP BY p.topic_id) reached
    WHERE position >= earliest""")
