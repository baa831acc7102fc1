"""Querying the full-text index.

A page is the first `:size` visible posts in `:forums` that meet a `Condition`.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from readmark.models.database import Sql
from readmark.models.search_index import WORDS
from readmark.models.sql import flags, posts
from readmark.models.sql.pages import HIGHEST
from readmark.models.sql.search import SPAN
from readmark.models.sql.visibility import is_shown_in


class Match(NamedTuple):
    """A condition on an entry's terms, as each database spells it. Terms hold no punctuation."""

    tsquery: str
    fts5: str
    # For `ids`: a text that the entry holds, or how to combine the ids of several parts.
    plain: "str | tuple[Callable[..., set[int]], tuple[Match, ...]]"

    @classmethod
    def term(cls, term: str) -> "Match":
        return cls(f"'{term}'", f'"{term}"', f" {term} ")

    @classmethod
    def prefix(cls, start: str) -> "Match":
        return cls(f"'{start}':*", f'"{start}"*', f" {start}")

    @classmethod
    def all_of(cls, parts: Iterable["Match"]) -> "Match":
        return cls._joined(parts, " & ", " AND ", set.intersection)

    @classmethod
    def any_of(cls, parts: Iterable["Match"]) -> "Match":
        return cls._joined(parts, " | ", " OR ", set.union)

    @classmethod
    def _joined(
        cls,
        parts: Iterable["Match"],
        in_tsquery: str,
        in_fts5: str,
        combine: Callable[..., set[int]],
    ) -> "Match":
        distinct = tuple(dict.fromkeys(parts))
        if len(distinct) == 1:
            return distinct[0]
        tsqueries, fts5s, _ = zip(*distinct, strict=True)
        return cls(
            f"({in_tsquery.join(tsqueries)})", f"({in_fts5.join(fts5s)})", (combine, distinct)
        )

    def without(self, others: list["Match"]) -> "Match":
        if not others:
            return self
        other = self.any_of(others)
        return Match(
            f"({self.tsquery} & !{other.tsquery})",
            f"({self.fts5} NOT {other.fts5})",
            (set.difference, (self, other)),
        )

    def ids(self, having: Callable[[str], set[int]]) -> set[int]:
        """Those that meet it, without the index. `having` gives those whose entries hold a text."""
        if isinstance(self.plain, str):
            return having(self.plain)
        combine, parts = self.plain
        return combine(*(part.ids(having) for part in parts))


class Condition(NamedTuple):
    """PostgreSQL takes it in two parts, between which GIN skips ahead, and SQLite in one."""

    own: str
    required: str
    whole: Match

    @classmethod
    def of(cls, own: Match, required: list[Match], without: list[Match]) -> "Condition":
        return cls(
            own.tsquery,
            Match.all_of(required or [own]).without(without).tsquery,
            Match.all_of([own, *required]).without(without),
        )

    def spelled(self) -> dict[str, str]:
        return {"own": self.own, "required": self.required, "fts5": self.whole.fts5}


class Shape(NamedTuple):
    """What a search needs beyond terms."""

    has_prefix: bool = False
    # Entries from `:ordered_from` on must hold all `:phrases`, and no `:excluded_phrases`.
    has_phrases: bool = False
    # Only the posts with the ids `:among`.
    is_among: bool = False


HIDDEN_FORUMS = Sql("SELECT id FROM forum WHERE is_hidden")

# For one visitor: the ids of their new posts in `:forums`, as a JSON list or null for each topic.
NEW_POSTS = flags.with_visitors(f"""
    SELECT (SELECT json_agg(p.id) FROM post p WHERE p.topic_id = t.id AND {flags.is_new()})
    FROM who CROSS JOIN topic t WHERE t.forum_id IN :forums AND t.id IN (
        SELECT id FROM topic
        WHERE last_position > (SELECT floor FROM who) AND last_position < (SELECT {HIGHEST})
        UNION ALL
        SELECT topic_id FROM unread_mark WHERE marker_id = (SELECT marker_id FROM who))""")

_IS_SHOWN = is_shown_in(":forums")

# Each is where PostgreSQL looks, from the latest: a condition, and the ids from `low` below `high`.
_TOP = f"LEAST(asked.below, (SELECT COALESCE(max(id), 0) FROM search_entry)) / {SPAN}"
_EACH_SPAN = f"""
    SELECT CAST('span_' || span AS tsquery), CAST(:low AS BIGINT), asked.below
    FROM generate_series({_TOP}, CAST(:low AS BIGINT) / {SPAN}, -1) span"""
# GIN gathers all that has a prefix for each look anew. What is rare in two spans takes one more.
_TWO_SPANS_AND_THE_REST = f"""
    SELECT steps.* FROM (SELECT GREATEST({_TOP} - 1, 0) AS span) latest CROSS JOIN LATERAL (VALUES
        (CAST('span_' || span || ' | span_' || span + 1 AS tsquery),
            CAST(:low AS BIGINT), asked.below),
        (CAST(asked.own AS tsquery), CAST(:low AS BIGINT), span * {SPAN})) steps"""


def _gin_matches(shape: Shape, spans: str, wanted_id: str) -> str:
    """For the condition `asked`.

    Each OFFSET 0 holds PostgreSQL to this order of steps, however common it takes the words to be.
    """
    phrases = """AND (id < :ordered_from OR words LIKE ALL (CAST(:phrases AS TEXT[]))
        AND words NOT LIKE ALL (CAST(:excluded_phrases AS TEXT[])))"""
    # IS TRUE makes a hash of the ids, once, and no join.
    among = "AND (id IN (SELECT unnest(CAST(:among AS BIGINT[])))) IS TRUE"
    return f"""SELECT id FROM (
            SELECT id{", words" * shape.has_phrases} FROM search_entry
            WHERE {WORDS} @@ {spans} AND {WORDS} @@ CAST(asked.own AS tsquery)
              AND {WORDS} @@ costly_tsquery(asked.required) OFFSET 0
        ) matching WHERE {wanted_id} {among * shape.is_among} {phrases * shape.has_phrases}"""


def _fts5_matches(shape: Shape, wanted_id: str, fts5: str = ":fts5") -> str:
    """The + keeps SQLite from running the whole search again for each id of a list."""
    phrases = """AND (hit.rowid < :ordered_from OR (
        SELECT NOT EXISTS (SELECT 1 FROM json_each(:phrases) WHERE e.words NOT LIKE value)
           AND NOT EXISTS (SELECT 1 FROM json_each(:excluded_phrases) WHERE e.words LIKE value)
        FROM search_entry e WHERE e.id = hit.rowid))"""
    return f"""FROM search_index hit
        CROSS JOIN post p ON p.id = hit.rowid CROSS JOIN topic t ON t.id = p.topic_id
        CROSS JOIN author a ON a.id = p.author_id
        WHERE search_index MATCH {fts5} AND {wanted_id}
          {"AND +hit.rowid IN :among" * shape.is_among} {phrases * shape.has_phrases}
          AND {_IS_SHOWN}"""


# Any `:size` entries that meet a spelled condition without prefixes, whoever may read their posts.
SOME_IDS = Sql(
    f"""SELECT hit.id
        FROM (SELECT CAST(:own AS TEXT), CAST(:required AS TEXT)) asked (own, required)
        CROSS JOIN generate_series(0, (SELECT max(id) FROM search_entry) / {SPAN}) span
        CROSS JOIN LATERAL ({_gin_matches(Shape(), "CAST('span_' || span AS tsquery)", "TRUE")}) hit
        LIMIT :size""",
    sqlite="SELECT rowid FROM search_index WHERE search_index MATCH :fts5 LIMIT :size",
)
# All of them, or none if they have more than so many `:characters`.
ENTRIES = Sql("""
    SELECT id, words FROM search_entry WHERE id IN :ids
      AND (SELECT sum(length(words)) FROM search_entry WHERE id IN :ids) <= :characters""")


@cache
def by_rank(shape: Shape, count: int) -> Sql:
    """Rank by rank until the page is full, and in each from the highest id down to `:low`.

    Takes so many `:ranks`, as (rank, the id to stay below, *the spelled condition).
    A row starts with its rank.
    """
    matches = _gin_matches(shape, "step.spans", "id >= step.low AND id < step.high")

    def of_rank(number: int) -> str:
        rank, below, fts5 = (f"json_extract(:ranks, '$[{number}][{at}]')" for at in (0, 1, 4))
        return f"""SELECT * FROM (SELECT {rank}, {posts.COLUMNS}
            {_fts5_matches(shape, f"hit.rowid >= :low AND hit.rowid < {below}", fts5)}
            ORDER BY hit.rowid DESC LIMIT :size)"""

    return Sql(
        f"""SELECT hit.rank, shown.* FROM (
                SELECT asked.rank, hit.id FROM unnest(
                    CAST(:ranks__0 AS INT[]), CAST(:ranks__1 AS BIGINT[]),
                    CAST(:ranks__2 AS TEXT[]), CAST(:ranks__3 AS TEXT[])
                ) asked (rank, below, own, required)
                CROSS JOIN LATERAL (
                    SELECT * FROM ({_TWO_SPANS_AND_THE_REST if shape.has_prefix else _EACH_SPAN})
                        step (spans, low, high) WHERE low < high OFFSET 0) step
                CROSS JOIN LATERAL ({matches} ORDER BY id DESC) hit OFFSET 0) hit
            CROSS JOIN LATERAL ({posts.SELECT} WHERE p.id = hit.id AND {_IS_SHOWN} OFFSET 0) shown
            LIMIT :size""",
        sqlite=f"{' UNION ALL '.join(map(of_rank, range(count)))} LIMIT :size",
    )


@cache
def by_date(shape: Shape, *, newest_first: bool, is_near: bool) -> Sql:
    """Past the post `:id` of `:date`. `is_near` looks only at the `:reach` posts that come next.

    Takes a spelled condition.
    """
    past, direction = ("<", "DESC") if newest_first else (">", "ASC")
    is_past = f"(p.created_at, p.id) {past} (CAST(:date AS BIGINT), CAST(:id AS BIGINT))"
    order = f"ORDER BY p.created_at {direction}, p.id {direction}"
    if is_near:
        near = f"""WITH near AS MATERIALIZED (
            SELECT id FROM post p WHERE {is_past} {order} LIMIT :reach)"""
        spans = f"""(SELECT CAST(string_agg('span_' || span, ' | ') AS tsquery)
            FROM (SELECT DISTINCT id / {SPAN} AS span FROM near) spans)"""
        in_gin = _gin_matches(shape, spans, "(id IN (SELECT id FROM near)) IS TRUE")
        in_fts5 = _fts5_matches(
            shape,
            """hit.rowid BETWEEN (SELECT min(id) FROM near) AND (SELECT max(id) FROM near)
                AND +hit.rowid IN (SELECT id FROM near)""",
        )
    else:
        near, in_gin = "", _gin_matches(shape, "CAST(asked.own AS tsquery)", "TRUE")
        in_fts5 = _fts5_matches(shape, is_past)
    return Sql(
        f"""{near} {posts.SELECT} WHERE p.id = ANY(ARRAY(
            SELECT p.id
            FROM (SELECT CAST(:own AS TEXT), CAST(:required AS TEXT)) asked (own, required)
            CROSS JOIN LATERAL ({in_gin} OFFSET 0) hit CROSS JOIN LATERAL (
                SELECT p.id, p.created_at FROM post p JOIN topic t ON t.id = p.topic_id
                WHERE p.id = hit.id AND {_IS_SHOWN} OFFSET 0) p
            WHERE {is_past} {order} LIMIT :size)) {order}""",
        sqlite=f"""{near} {posts.SELECT}
            WHERE p.id IN (SELECT p.id {in_fts5} {order} LIMIT :size) {order}""",
    )
