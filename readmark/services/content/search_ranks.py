"""A query as conditions on the index.

A post's rank depends on its own words alone. Weighing words by how rare they are would tell of
posts that the viewer may not read, and would reorder results between two pages.
"""

from collections.abc import Sequence
from typing import NamedTuple

from readmark.core import words
from readmark.models.sql.search_finding import Match
from readmark.services.content import search_entries as entries
from readmark.services.content.search_entries import FOUR_TIMES, IN_TITLE, STEM, TWICE
from readmark.services.content.search_query import Query, Term

# Best first, for posts that have every word as it was asked for. A post has the first that it
# matches. Two ranks follow for those with other forms: with all of them in the title, and the rest.
_EXACT_RANKS = (
    (Match.all_of, IN_TITLE),
    (Match.any_of, IN_TITLE),
    (Match.all_of, FOUR_TIMES),
    (Match.all_of, TWICE),
    (Match.any_of, TWICE),
    (Match.all_of, ""),
)
RANKS = len(_EXACT_RANKS) + 2


class Condition(NamedTuple):
    """Both must hold."""

    required: Match
    rank: Match


class Conditions:
    """While the index `is_upgrading` they let more through, and each post's text decides."""

    def __init__(self, query: Query, filters: Sequence[Match], *, is_upgrading: bool) -> None:
        self._wanted, self._is_upgrading = query.wanted, is_upgrading
        self._filters = list(filters)
        if not is_upgrading:
            pairs = (pair for term in query.wanted for pair in entries.short_pairs(term.words))
            self._filters += map(Match.term, pairs)
        self._excluded = [
            self._any_form(term)
            for term in query.excluded
            if not (term.is_phrase or (is_upgrading and _may_be_a_name(term)))
        ]
        self._exact_ranks = [join(self._exact(label)) for join, label in _EXACT_RANKS]

    def unranked(self) -> Condition:
        return Condition(self._required(self._all_forms()), self._all_forms())

    def of_rank(self, rank: int) -> Condition | None:
        """None if no post can have that rank."""
        if rank < len(_EXACT_RANKS):
            *better, own = self._exact_ranks[: rank + 1]
            if own in better:  # For one word, "any" is "all".
                return None
            return Condition(self._required(self._exact_ranks[-1]), own.without(better))
        others = [form for term in self._wanted for form in _other_forms(term)]
        if not others:
            return None
        inexact = Match.any_of(map(Match.term, others)).without(self._exact_ranks[-1:])
        in_title = self._all_forms(IN_TITLE)
        is_last = rank == RANKS - 1
        return Condition(
            self._required(self._all_forms()),
            inexact.without([in_title]) if is_last else Match.all_of([inexact, in_title]),
        )

    def _required(self, wanted: Match) -> Match:
        return Match.all_of([wanted, *self._filters]).without(self._excluded)

    def _exact(self, label: str) -> list[Match]:
        return [match for term in self._wanted for match in self._as_written(term, label)]

    def _all_forms(self, label: str = "") -> Match:
        return Match.all_of(self._any_form(term, label) for term in self._wanted)

    def _any_form(self, term: Term, label: str = "") -> Match:
        others = [Match.term(label + form) for form in _other_forms(term)]
        return Match.any_of([Match.all_of(self._as_written(term, label)), *others])

    def _as_written(self, term: Term, label: str) -> list[Match]:
        if term.is_prefix:
            [start] = term.indexed
            if label or not entries.begins_like_a_label(start):
                return [Match.prefix(label + start)]
            return [Match.any_of([Match.term(start), Match.prefix(entries.LIKE_A_LABEL + start)])]
        if self._is_upgrading:
            spellings = ({word, words.without_signs(word)} for word in term.indexed)
            return [Match.any_of(Match.term(label + w) for w in sorted(ws)) for ws in spellings]
        return [Match.term(label + word) for word in term.indexed]


def needs_current_entries(query: Query) -> bool:
    """Whether an entry from before the upgrade could match it wrongly."""
    return bool(query.excluded) or any(t.is_phrase or _may_be_a_name(t) for t in query.wanted)


def _may_be_a_name(term: Term) -> bool:
    """Such as C or C++."""
    letters = words.without_signs(term.indexed[0])
    return len(letters) == 1 and letters.isascii()


def _other_forms(term: Term) -> list[str]:
    """An entry has a word's stem only if that differs from the word."""
    family = sorted(term.family)
    return [STEM + word for word in family] + [word for word in family if word != term.words[0]]
