"""A query as conditions on the index.

A post's rank depends on its own words alone. Weighing words by how rare they are would tell of
posts that the viewer may not read, and would reorder results between two pages.
"""

from collections.abc import Iterator, Sequence

from readmark.core import words
from readmark.models.sql.search_finding import Condition, Match
from readmark.services.search import entries
from readmark.services.search.entries import FOUR_TIMES, IN_TITLE, STEM, TWICE
from readmark.services.search.query import Query, Term

RANKS = 8
# GIN tests a condition at each post that has one of its rarer forms, so a short one goes first.
# It has the longest words, which tend to be the rarest.
_LEADING_WORDS = 8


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

    def unranked(self) -> Condition:
        own = self._all_forms() if self._wanted else Match.all_of(self._filters)
        return Condition.of(own, self._filters, self._excluded)

    def by_rank(self) -> Iterator[tuple[int, Condition]]:
        """Best first. No post meets two."""
        for rank, (own, required, better) in enumerate(self._ranks()):
            if own not in better:  # For one word, "some" is "all".
                yield rank, Condition.of(own, required + self._filters, better + self._excluded)

    def _ranks(self) -> Iterator[tuple[Match, list[Match], list[Match]]]:
        """For each: what sets it apart, what that does not imply, and what marks a better one."""
        exact, titled, twice = Match.all_of(self._exact("")), *map(self._exact, (IN_TITLE, TWICE))
        all_titled, some_titled = Match.all_of(titled), Match.any_of(titled)
        all_twice, some_twice = Match.all_of(twice), Match.any_of(twice)
        four_times = Match.all_of(self._exact(FOUR_TIMES))
        yield all_titled, [], []
        yield some_titled, [exact], [all_titled]
        yield four_times, [], [some_titled]
        yield all_twice, [], [some_titled, four_times]
        yield some_twice, [exact], [some_titled, all_twice]
        yield exact, [], [some_titled, some_twice]
        if inflected := [term for term in self._wanted if term.family]:
            as_typed = Match.all_of(Match.term(term.words[0]) for term in inflected)
            others = [Match.term(form) for term in inflected for form in _other_forms(term)]
            forms_titled = self._all_forms(IN_TITLE)
            yield forms_titled, [], [as_typed]
            longest_first = sorted(self._wanted, key=lambda term: -len(term.words[0]))
            forms = list(map(self._any_form, longest_first))
            lead, rest = Match.all_of(forms[:_LEADING_WORDS]), forms[_LEADING_WORDS:]
            yield lead, [*rest, Match.any_of(others)], [as_typed, forms_titled]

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
