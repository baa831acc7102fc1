"""Searching titles and posts."""

from collections.abc import Awaitable, Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

import orjson

from readmark.core.errors import BadInput
from readmark.core.fair import pacing
from readmark.models.sql import search_finding as sql
from readmark.models.sql.pages import HIGHEST, LOWEST, Key, Window
from readmark.models.sql.posts import PostRow
from readmark.models.sql.search import SOURCES, UPGRADING_BELOW
from readmark.models.sql.search_finding import Condition, Match, Shape
from readmark.services.base.rate_limits import Action
from readmark.services.base.visitor import Visitor
from readmark.services.content import flags, post_text
from readmark.services.search import entries, shortlist
from readmark.services.search.query import Query, Term
from readmark.services.search.ranks import RANKS, Conditions, needs_current_entries
from readmark.services.search.shortlist import Shortlist

# For so few, it is quicker to let the index pass over the other forums than to look up each match.
_FEW_FORUMS = 10
# By date, a common word fills its page from the next posts, and a rare one has few matches to sort.
_REACHES = 2_000, 50_000, None
# During an upgrade, a search reads so many characters of posts. Past that, it trusts the index.
_MOST_JUDGED = 500_000
_JUDGED_TOGETHER = 100


class Order(Enum):
    RELEVANCE = auto()
    NEWEST = auto()
    OLDEST = auto()

    @property
    def key_length(self) -> int:
        return 2 if self is Order.RELEVANCE else 3


class Hit(NamedTuple):
    # (rank, post id), where the lower rank is the better, or (order, date, post id).
    key: Key
    post: PostRow


async def find(
    visitor: Visitor,
    query: Query,
    window: Window,
    *,
    order: Order = Order.RELEVANCE,
    forum_id: int | None = None,
    author_id: int | None = None,
    only_new: bool = False,
) -> list[Hit]:
    """One hit more than the window's size, if there is one."""
    _check_cursor(window.after, order)
    await visitor.spend(Action.SEARCH)
    access = visitor.access
    if forum_id is None:
        forums = list(access.readable)
    else:
        forums = access.readable_below(forum_id) if forum_id in access.readable else []
    if not (query.wanted and forums):
        return []
    among = await _new_post_ids(visitor, forums) if only_new else None
    if among == []:
        return []
    filters = [] if author_id is None else [Match.term(entries.author_word(author_id))]
    if len(forums) <= _FEW_FORUMS and len(forums) < len(access.tree.forums):
        # Topics that were moved out of a forum as it was deleted are still filed under it.
        filed = forums + await sql.HIDDEN_FORUMS.column()
        filters.append(Match.any_of(Match.term(entries.forum_word(f)) for f in filed))
    stale_below = needs_current_entries(query) and await UPGRADING_BELOW.value()
    few = await shortlist.load(query, filters, is_upgrading=bool(stale_below))
    search = _Search(query, filters, forums, among, stale_below or 0, few)
    if order is Order.RELEVANCE:
        return await search.by_rank(window)
    return await search.by_date(window, order)


async def _new_post_ids(visitor: Visitor, forum_ids: Sequence[int]) -> list[int]:
    if not visitor.is_tracked:
        return []
    counted = list(visitor.access.counted.intersection(forum_ids))
    topics = await flags.compute(sql.NEW_POSTS, [visitor], forums=counted)
    return [post_id for (ids,) in topics for post_id in orjson.loads(ids or "[]")]


def _check_cursor(after: Key | None, order: Order) -> None:
    starts = range(RANKS) if order is Order.RELEVANCE else [order.value]
    if after and (after[0] not in starts or after[-1] < 0):
        raise BadInput(
            "after", "BAD_CURSOR", "Pass a cursor from this search's pageInfo or edges as after."
        )


class _Search:
    def __init__(
        self,
        query: Query,
        filters: Sequence[Match],
        forums: list[int],
        among: list[int] | None,
        stale_below: int,
        few: Shortlist | None,
    ) -> None:
        self._query, self._among, self._few = query, among, few
        self._conditions = Conditions(query, filters, is_upgrading=stale_below > 0)
        self._left_to_judge = _MOST_JUDGED if stale_below else 0
        terms = query.wanted + query.excluded
        self._shape = Shape(
            has_prefix=not few and any(term.is_prefix for term in terms),
            has_phrases=any(term.is_phrase for term in terms),
            is_among=bool(few or among),
        )
        self._parameters = {
            "forums": forums,
            "ordered_from": stale_below,
            "phrases": _patterns(query.wanted),
            "excluded_phrases": _patterns(query.excluded),
        }

    async def by_rank(self, window: Window) -> list[Hit]:
        return await self._fill(self._read_by_rank, window.after or (0, HIGHEST), window.size + 1)

    async def by_date(self, window: Window, order: Order) -> list[Hit]:
        start = window.after or (order.value, HIGHEST if order is Order.NEWEST else LOWEST, 0)
        return await self._fill(self._read_by_date, start, window.size + 1)

    def _narrowed(self, condition: Condition) -> tuple[Condition, list[int] | None]:
        """What to ask of the index for it, and among which posts."""
        if not self._few:
            return condition, self._among
        ids = self._few.meeting(condition)
        return self._few.found_by, list(ids.intersection(self._among or ids))

    async def _read_by_rank(self, after: Key, size: int) -> list[Hit]:
        first, below = after
        ranks = [
            (rank, below if rank == first else HIGHEST, condition)
            for rank, condition in self._conditions.by_rank()
            if rank >= first
        ]
        if not self._few:
            return await self._read_ranks(ranks, self._among, size)
        hits: list[Hit] = []
        for rank, below, condition in ranks:
            asked, among = self._narrowed(condition)
            hits += await self._read_ranks([(rank, below, asked)], among, size - len(hits))
            if len(hits) == size:
                break
        return hits

    async def _read_ranks(
        self, ranks: list[tuple[int, int, Condition]], among: list[int] | None, size: int
    ) -> list[Hit]:
        if not ranks or among == []:
            return []
        rows = await sql.by_rank(self._shape, len(ranks)).rows(
            ranks=[(rank, below, *asked.spelled().values()) for rank, below, asked in ranks],
            among=among,
            low=min(among or [0]),
            size=size,
            **self._parameters,
        )
        return [Hit((row[0], row[1]), PostRow._make(row[1:])) for row in rows]

    async def _read_by_date(self, after: Key, size: int) -> list[Hit]:
        order, date, post_id = after
        asked, among = self._narrowed(self._conditions.unranked())
        given = self._parameters | asked.spelled() | {"among": among}
        for reach in [None] if self._few else _REACHES:
            statement = sql.by_date(
                self._shape, newest_first=order == Order.NEWEST.value, is_near=bool(reach)
            )
            rows = await statement.rows(date=date, id=post_id, reach=reach, size=size, **given)
            if len(rows) == size:
                break
        return [Hit((order, post.created_at, post.id), post) for post in map(PostRow._make, rows)]

    async def _fill(
        self, read: Callable[[Key, int], Awaitable[list[Hit]]], after: Key, size: int
    ) -> list[Hit]:
        """Reads once, unless an upgrade leaves it to the posts' text to decide."""
        hits: list[Hit] = []
        asked = size
        while True:
            candidates = await read(after, asked)
            hits += await self._judged(candidates)
            if len(hits) >= size or len(candidates) < asked:
                return hits[:size]
            after, asked = candidates[-1].key, _JUDGED_TOGETHER

    async def _judged(self, candidates: list[Hit]) -> list[Hit]:
        if self._left_to_judge <= 0 or not candidates:
            return candidates
        wrong = set()
        for source in await SOURCES.rows(ids=[hit.post.id for hit in candidates]):
            if self._left_to_judge > 0:
                await pacing.pause()
                self._left_to_judge -= len(source["body_html"])
                if not self._query.matches(source["title"], post_text.plain(source["body_html"])):
                    wrong.add(source["id"])
        return [hit for hit in candidates if hit.post.id not in wrong]


def _patterns(terms: Sequence[Term]) -> list[str]:
    """For LIKE, whose wildcards no word holds."""
    return [f"% {' '.join(term.words)} %" for term in terms if term.is_phrase]
