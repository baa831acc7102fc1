"""What "new" means in SQL, and the statements made of it.

It covers all but whether the visitor may read the forum, or ignores it: `services.base.access`
knows that from the forum tree. Floor, cursors and marks are read in one statement, because
compaction moves what they say from one to another.

Each statement takes `:horizon`, the last position that is older than the tracking period, and
`:visitors` as (number, marker id, floor for a marker that has no row).

Look-ups are scalar subqueries, which always use their index. With EXISTS or a join, PostgreSQL
may hash everyone's rows instead.
"""

from readmark.models.database import Sql
from readmark.models.sql import posts, topics, uploads
from readmark.models.sql.pages import HIGHEST
from readmark.models.sql.places import PLACE
from readmark.models.sql.visibility import is_shown
from readmark.models.tables.content import State
from readmark.models.tables.reading import Target

# Of `who`, from a given row `v` and its marker `m`.
READ_STATE = """v.number, v.marker_id, COALESCE(m.author_id, 0) AS author_id,
    GREATEST(COALESCE(m.floor, v.floor), CAST(:horizon AS BIGINT),
        (SELECT forgotten_through FROM site WHERE id = 1)) AS floor,
    (SELECT min(version) FROM unread_mark WHERE marker_id = v.marker_id AND version > :horizon)
        AS oldest_mark"""

# Most visitors have no mark and ignore nothing, which is found out once and not for each row.
_WHO = f"""who AS MATERIALIZED (
    SELECT {READ_STATE},
        (SELECT 1 FROM ignored WHERE marker_id = v.marker_id LIMIT 1) IS NULL AS ignores_nothing
    FROM ROWS(:visitors AS number, marker_id, floor) v LEFT JOIN marker m ON m.id = v.marker_id)"""


def threshold(topic_id: str, cursor: str | None = None) -> str:
    """The position past which the topic's posts are unread for `who`."""
    own = f"marker_id = who.marker_id AND topic_id = {topic_id}"
    cursor = cursor or f"(SELECT position FROM read_cursor WHERE {own})"
    mark = f"(SELECT min(threshold) FROM unread_mark WHERE {own} AND version > :horizon)"
    return f"""LEAST(
        GREATEST(who.floor, COALESCE({cursor}, 0)),
        COALESCE(CASE WHEN who.oldest_mark IS NOT NULL THEN {mark} END, {HIGHEST}))"""


def _not_ignored(kind: Target, target_id: str) -> str:
    return f"""(who.ignores_nothing OR (
        SELECT 1 FROM ignored i
        WHERE i.marker_id = who.marker_id AND i.kind = {kind} AND i.target_id = {target_id})
        IS NULL)"""


def _by_another(author_id: str) -> str:
    return f"({author_id} <> who.author_id AND {_not_ignored(Target.AUTHOR, author_id)})"


# Whether topic `t` and post `p` can be new for `who`, if unread.
TOPIC_COUNTS = f"t.state = {State.VISIBLE} AND {_not_ignored(Target.TOPIC, 't.id')}"
POST_COUNTS = f"p.state = {State.VISIBLE} AND {_by_another('p.author_id')}"


def is_new() -> str:
    """Whether post `p` in topic `t` is new for `who`."""
    return f"({TOPIC_COUNTS} AND {POST_COUNTS} AND p.position > {threshold('t.id')})"


def with_visitors(statement: str) -> Sql:
    """A statement that can use the table `who`."""
    return Sql(f"WITH {_WHO} {statement}")


def _with_pairs(statement: str) -> Sql:
    """Also takes `:pairs` as (visitor's number, topic or post id), for the table `asked`.

    Planned as part of the rest, this join can come out quadratic.
    """
    return with_visitors(f""", asked AS MATERIALIZED (
        SELECT who.*, pair.item_id FROM ROWS(:pairs AS number, item_id) pair
        JOIN who ON who.number = pair.number) {statement}""")


def unpack_count_and_fresh(packed: int) -> tuple[int, bool]:
    """A topic's number of new posts, and whether its opening post is among them."""
    count, opening_posts = divmod(packed, 2)
    return count, opening_posts == 1


# Of topic `t`. A subquery has one column, and a second would pass over the posts again.
_PACKED_COUNT_AND_FRESH = f"""CASE WHEN t.last_position > who.floor OR who.oldest_mark IS NOT NULL
    THEN (SELECT 2 * count(*) + count(*) FILTER (WHERE p.position = t.first_position)
    FROM post p WHERE p.topic_id = t.id AND {is_new()}) ELSE 0 END"""

_PAIRED_TOPICS = "FROM asked who CROSS JOIN topic t WHERE t.id = who.item_id"

OF_TOPICS = _with_pairs(f"""
    SELECT who.number, t.id, t.forum_id, {_PACKED_COUNT_AND_FRESH} {_PAIRED_TOPICS}""")

# A screen brings fewer ignores than this with it, as (id, kind, target id). Takes `:marker_id`.
FEW_IGNORES = 16
_FEW_IGNORES = f"""CASE WHEN NOT who.ignores_nothing THEN (
    SELECT json_agg(json_build_array(id, kind, target_id))
    FROM (SELECT * FROM ignored WHERE marker_id = :marker_id LIMIT {FEW_IGNORES}) few) END"""

# For one visitor. A row ends with its last author's name, kind and avatar, and the few ignores.
WITH_PAGES_OF_TOPICS = topics.in_forums(
    f"WITH {_WHO}",
    f""", {_PACKED_COUNT_AND_FRESH}, latest.name, latest.kind, {uploads.avatar_of("latest")},
        {_FEW_IGNORES}""",
    "LEFT JOIN author latest ON latest.id = t.last_author_id CROSS JOIN who",
)


# What follows is `is_new` by topic, with each threshold worked out once.


def _seen(cursor: str | None = None) -> str:
    return f"""
        SELECT who.number, who.marker_id, who.author_id, who.oldest_mark, who.ignores_nothing,
            t.id AS topic_id, t.forum_id, t.author_id AS opener_id, t.first_position,
            t.last_author_id, t.last_position, {threshold("t.id", cursor)} AS threshold"""


def _unread(seen: str) -> str:
    """The topics that have unread posts, as `who`. The OFFSET keeps the subquery in one piece."""
    return f"FROM ({seen} LIMIT {HIGHEST} OFFSET 0) who WHERE who.last_position > who.threshold"


_NEW_POSTS = f"""
    FROM post p WHERE p.topic_id = who.topic_id AND p.position > who.threshold
    AND {POST_COUNTS}"""
_IS_FRESH = f"(who.first_position > who.threshold AND {_by_another('who.opener_id')})"

_GIVEN_TOPICS = _unread(f"{_seen()} {_PAIRED_TOPICS} AND {TOPIC_COUNTS}")

FIRST_NEW_POSTS = _with_pairs(f"""
    SELECT first_new.number, {posts.COLUMNS} FROM (
        SELECT who.number, (SELECT min(p.position) {_NEW_POSTS}) AS position {_GIVEN_TOPICS}
        LIMIT {HIGHEST} OFFSET 0) first_new
    CROSS JOIN post p {posts.JOINS} WHERE p.position = first_new.position""")


# For one visitor, among the topics `:ids` that are not in `:closed` forums: pages around the first
# new post. A row ends with the few ignores, and with its topic and what the visitor sees of that
# as one list, which is much cheaper to repeat than columns. The LIMIT 1 and the second `:ids` keep
# the planner from scanning all topics.
OPEN_TOPICS = posts.in_topics(
    f"""WITH {_WHO}, opened AS MATERIALIZED (
        SELECT t.id, t.forum_id, t.state, t.revision, t.is_locked, t.opening_post_id,
            (SELECT min(p.position) {_NEW_POSTS}) AS first_new, {_FEW_IGNORES} AS ignores,
            json_build_array({topics.COLUMNS}, {uploads.avatar_of("a")},
                (SELECT 1 FROM watch WHERE watcher_id = who.author_id AND topic_id = t.id),
                (SELECT 1 FROM post WHERE topic_id = t.id AND state = {State.WAITING} LIMIT 1),
                (SELECT count(*) {_NEW_POSTS})) AS seen
        FROM (
            SELECT who.marker_id, who.author_id, who.ignores_nothing, t.id AS topic_id,
                CASE WHEN {TOPIC_COUNTS} THEN {threshold("t.id")} END AS threshold
            FROM (SELECT * FROM who LIMIT 1) who CROSS JOIN topic t
            WHERE t.id IN :ids AND t.state = {State.VISIBLE} AND t.forum_id NOT IN :closed
            LIMIT {HIGHEST} OFFSET 0) who
        JOIN topic t ON t.id = who.topic_id JOIN author a ON a.id = t.author_id
        WHERE t.id IN :ids)""",
    ", t.first_new, t.ignores, t.seen",
    "JOIN opened t ON t.id = parent.id JOIN author a ON a.id = p.author_id",
    at="(SELECT first_new FROM opened WHERE id = parent.id)",
)


def _new_topics(unread: str) -> str:
    """The topics that are new, each with the positions whose ageing out would change that."""
    return f"""FROM (
        SELECT who.number, who.oldest_mark, {PLACE} AS place,
            CASE WHEN {_IS_FRESH} THEN who.first_position END AS fresh_at,
            CASE WHEN {_by_another("who.last_author_id")} THEN who.last_position
                ELSE (SELECT max(p.position) {_NEW_POSTS}) END AS last_new
        {unread} LIMIT {HIGHEST} OFFSET 0) found WHERE last_new IS NOT NULL"""


# Of those: the fresh ones' places, the others', and the horizon at which that ends.
_FOUND = f"""json_build_array(
    json_agg(place) FILTER (WHERE fresh_at IS NOT NULL),
    json_agg(place) FILTER (WHERE fresh_at IS NULL),
    LEAST(
        COALESCE(min(fresh_at) FILTER (WHERE fresh_at > :horizon), {HIGHEST}),
        COALESCE(min(last_new) FILTER (WHERE last_new > :horizon), {HIGHEST}),
        COALESCE(min(oldest_mark), {HIGHEST})))"""


def _past(position: str, floor: str = "who.floor") -> str:
    """The upper bound tells the planner that the range is a narrow one."""
    return f"{position} > {floor} AND {position} < {floor} + {HIGHEST // 2}"


_ALL_TOPICS = _unread(f"""
    {_seen("c.position")} FROM topic t
    LEFT JOIN read_cursor c ON c.marker_id = who.marker_id AND c.topic_id = t.id
    WHERE {_past("t.last_position")} AND {TOPIC_COUNTS}
    UNION ALL
    {_seen()} FROM topic t
    WHERE t.id IN (SELECT topic_id FROM unread_mark WHERE marker_id = who.marker_id)
      AND t.last_position + 0 <= who.floor AND {TOPIC_COUNTS}""")

NEW_AMONG_TOPICS = _with_pairs(
    f"SELECT number, {_FOUND} {_new_topics(_GIVEN_TOPICS)} GROUP BY number"
)

# One visitor at a time: PostgreSQL can hash that visitor's cursors alone, and SQLite need not sort.
NEW_ON_SITE = with_visitors(f"SELECT number, (SELECT {_FOUND} {_new_topics(_ALL_TOPICS)}) FROM who")

NEW_AMONG_POSTS = _with_pairs(f"""
    SELECT who.number, p.id, t.forum_id FROM asked who CROSS JOIN post p CROSS JOIN topic t
    WHERE p.id = who.item_id AND t.id = p.topic_id AND {is_new()}""")

# For one visitor: those of the topics that have a new post which no import brought.
NEW_AND_WRITTEN_HERE = with_visitors(f"""
    SELECT t.id FROM who CROSS JOIN topic t WHERE t.id IN :ids AND (
        SELECT 1 FROM post p WHERE p.topic_id = t.id AND {is_new()} AND p.import_key IS NULL
        LIMIT 1) = 1""")

# Post `p` is new, or would be if an ignore were lifted or a deletion since `:settled` undone.
_HOLDS_BACK = f"""(t.forum_id IN :forums AND p.author_id <> who.author_id
    AND (t.state = {State.VISIBLE} OR t.deleted_at > :settled)
    AND (p.state = {State.VISIBLE} OR p.deleted_at > :settled)
    AND p.position > {threshold("t.id")})"""

# For one visitor: the first post that holds the floor back, and whether it is deleted. The counter
# comes from the same moment.
FIRST_TO_KEEP = with_visitors(f"""
    SELECT site.counter, kept.position, kept.is_deleted FROM site LEFT JOIN (
        SELECT p.position, NOT {is_shown()} AS is_deleted
        FROM post p JOIN topic t ON t.id = p.topic_id
        WHERE p.position > (SELECT floor FROM who)
          AND EXISTS (SELECT 1 FROM who WHERE {_HOLDS_BACK})
        ORDER BY p.position LIMIT 1) kept ON TRUE""")

# For one visitor: cursors for marker `:copy_id` in the `:forums`, each as far on as
# compaction could take it, so that the copy is the same whether or not compaction has run.
COPY_AS_CURSORS = with_visitors(f"""
    INSERT INTO read_cursor (marker_id, topic_id, position)
    SELECT CAST(:copy_id AS BIGINT), topic_id, position FROM (
        SELECT p.topic_id, min(p.position) AS earliest,
            COALESCE(min(p.position) FILTER (WHERE {_HOLDS_BACK}) - 1, max(p.position)) AS position
        FROM who CROSS JOIN post p JOIN topic t ON t.id = p.topic_id
        WHERE {_past("p.position", "(SELECT floor FROM who)")} AND t.forum_id IN :forums
        GROUP BY p.topic_id LIMIT {HIGHEST} OFFSET 0) reached
    WHERE position >= earliest""")
