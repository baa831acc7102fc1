"""What a search asks for, and where a text has it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from readmark.core import limits, word_forms, words
from readmark.core.errors import BadInput
from readmark.core.text import check_storable
from readmark.core.words import LETTER, Word

# Phones and other languages' keyboards type curly quotes, guillemets and corner brackets.
_QUOTES = '"\u201c-\u201f\xab\xbb\uff02\u300c-\u300f'
# A quote after a letter or digit opens nothing, as in 27" screen.
_PART = regex.compile(
    rf"""(?V1)(?P<minus>(?<!\S)[\-\u2212\uff0d](?=[\p{{L}}\p{{N}}{_QUOTES}]))?
    (?:(?<!{LETTER})[{_QUOTES}](?P<quoted>[^{_QUOTES}]*)[{_QUOTES}]|[^\s{_QUOTES}]+)""",
    regex.VERBOSE,
)
_STAR = regex.compile(rf"(?V1)[*\uff0a](?![*\uff0a]*{LETTER})")


class Term(NamedTuple):
    """A word, the start of one, or words that follow each other. All are folded."""

    words: tuple[str, ...]
    # As the index has them: where no spaces part words, by pairs of characters.
    indexed: tuple[str, ...]
    # Empty where only the very word will do.
    family: frozenset[str] = frozenset()
    is_prefix: bool = False

    @property
    def is_phrase(self) -> bool:
        """Then a post can have all that is `indexed`, and still not the term."""
        return len(self.indexed) > 1

    def places(self, text: Sequence[Word], language: str) -> Iterator[tuple[int, int]]:
        """Where it starts and ends in the text, each time."""
        first, length = self.words[0], len(self.words)
        for at, word in enumerate(text):
            if self.is_prefix:
                is_here = word.folded.startswith(first)
            elif self.family:
                is_here = not self.family.isdisjoint(word_forms.family(word, language))
            else:
                is_here = word.folded == first and _folded(text[at : at + length]) == self.words
            if is_here:
                yield word.start, text[at + length - 1].end


class Query(NamedTuple):
    wanted: tuple[Term, ...]
    excluded: tuple[Term, ...]
    # From `word_forms.added_language`.
    language: str

    def without_prefixes(self) -> "Query":
        return self._replace(
            wanted=tuple(term for term in self.wanted if not term.is_prefix),
            excluded=tuple(term for term in self.excluded if not term.is_prefix),
        )

    def matches(self, *texts: str) -> bool:
        split = list(map(words.in_text, texts))

        def has(term: Term) -> bool:
            return any(any(term.places(text, self.language)) for text in split)

        return all(map(has, self.wanted)) and not any(map(has, self.excluded))


def parse(query: str, site_language: str) -> Query:
    language = word_forms.added_language(site_language)
    wanted: list[Term] = []
    excluded: list[Term] = []
    for part in _PART.finditer(check_storable("query", query, limits.SEARCH_LENGTH)):
        is_quoted = part["quoted"] is not None
        terms = _phrase(part["quoted"]) if is_quoted else list(_terms(part[0], language))
        if not part["minus"]:
            wanted += terms
        else:
            # What is written as one, like e-mail, is left out only where it stands together.
            excluded += terms if len(terms) == 1 else _phrase(part[0])
    parsed = Query(tuple(dict.fromkeys(wanted)), tuple(dict.fromkeys(excluded)), language)
    _refuse_if_costly(parsed)
    return parsed


def _phrase(text: str) -> list[Term]:
    runs = list(words.runs(text))
    folded = _folded([word for run in runs for word in run])
    indexed = tuple(word for run in runs for word in words.pairs(run) or _folded(run))
    return [Term(folded, indexed)] if folded else []


def _terms(text: str, language: str) -> Iterator[Term]:
    for run in words.runs(text):
        if len(run) != 1:
            for a, b in pairwise(_folded(run)):
                yield Term((a, b), (a + b,))
        elif not run[0].spelling:
            yield Term(_folded(run), _folded(run))
        elif _STAR.match(text, run[0].end):
            yield Term(_folded(run), _folded(run), is_prefix=True)
        else:
            yield Term(_folded(run), _folded(run), word_forms.family(run[0], language))


def _folded(text: Sequence[Word]) -> tuple[str, ...]:
    return tuple([word.folded for word in text])


def _refuse_if_costly(query: Query) -> None:
    if query.excluded and not query.wanted:
        message = "Add a word to look for. This query only says what to leave out."
        raise BadInput("query", "ONLY_EXCLUSIONS", message)
    prefixes = [term.words[0] for term in query.wanted + query.excluded if term.is_prefix]
    shortest, most = limits.SHORTEST_SEARCH_PREFIX, limits.SEARCH_PREFIXES
    if any(len(prefix) < shortest for prefix in prefixes):
        message = f"Put at least {shortest} letters before a *."
        raise BadInput("query", "PREFIX_TOO_SHORT", message, shortest=shortest)
    if len(prefixes) > most:
        message = f"End at most {most} words with a *."
        raise BadInput("query", "TOO_MANY_PREFIXES", message, most=most)
