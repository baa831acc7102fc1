"""Checks prefixes on the few entries that have the rest of a query.

Asked for a prefix, either index first gathers every post that has it, for each rank anew and
however rare the other words are.
"""

from collections.abc import Sequence
from functools import cache

from readmark.models.sql import search_finding as sql
from readmark.models.sql.search_finding import Condition, Match
from readmark.services.search.query import Query
from readmark.services.search.ranks import Conditions

# With more, a common prefix fills its page from the best ranks, which the index reads quickly.
_MOST_POSTS = 2_000
# The entries' characters times the query's words, since each is looked for in all.
_MOST_WORK = 6_000_000


class Shortlist:
    def __init__(self, found_by: Condition, entries: dict[int, str]) -> None:
        self.found_by = found_by
        self._having = cache(lambda text: {id_ for id_, words in entries.items() if text in words})

    def meeting(self, condition: Condition) -> set[int]:
        return condition.whole.ids(self._having)


async def load(query: Query, filters: Sequence[Match], *, is_upgrading: bool) -> Shortlist | None:
    """None if the query has no prefix, or the rest of it leaves too much to read."""
    rest = query.without_prefixes()
    if rest == query or not (rest.wanted or filters):
        return None
    condition = Conditions(rest, filters, is_upgrading=is_upgrading).unranked()
    ids = await sql.SOME_IDS.column(size=_MOST_POSTS + 1, **condition.spelled())
    if len(ids) > _MOST_POSTS:
        return None
    words = sum(len(term.indexed) for term in query.wanted + query.excluded)
    rows = await sql.ENTRIES.rows(ids=ids, characters=_MOST_WORK // words)
    if len(rows) < len(ids):
        return None
    return Shortlist(condition, {row["id"]: f" {row['words']} " for row in rows})
