"""The passage of a post that a search result shows."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from readmark.core import limits, words
from readmark.core.fair import pacing
from readmark.services.content import post_text
from readmark.services.search.query import Query

_LENGTH = 200
_LEAD = 60
_PASSAGE = re.compile(r".{1,500}\w{0,100}")
_MOST_PASSAGES = 10


async def load(asked: Sequence[tuple[str, Query]]) -> dict[tuple[str, Query], str]:
    """Takes posts' HTML, each with the query that found it."""
    made = {}
    for key in asked:
        await pacing.pause()
        made[key] = _snippet(*key)
    return made


def _snippet(body_html: str, query: Query) -> str:
    """HTML: the passage around the first match, with each match in `<mark>`."""
    text = " ".join(post_text.plain(body_html).split())
    first = _first_match(text, query)
    start = max(0, first - _LEAD)
    if start and (space := text.find(" ", start, first)) >= 0:
        start = space + 1
    end = start + _LENGTH
    if end < len(text) and (space := text.rfind(" ", end - _LEAD, end)) >= 0:
        end = space
    marked = _marked(text[start:end], _places(_with_overlap(text, start, end), query))
    return ("…" if start else "") + marked + "…" * (end < len(text))


def _first_match(text: str, query: Query) -> int:
    """Splitting is slow, and a page may hold many long posts, so few passages are split."""
    passages = [(p.start(), _with_overlap(text, *p.span())) for p in _PASSAGE.finditer(text)]
    hints = list(_hints(query))
    likely = (passage for passage in passages if words.may_hold(passage[1], hints))
    # A few forms, like "dying", share too little with their stems to be hinted at.
    for start, passage in islice(chain(likely, passages), _MOST_PASSAGES):
        if places := _places(passage, query):
            return start + places[0][0]
    return 0


def _with_overlap(text: str, start: int, end: int) -> str:
    """So that a phrase which runs past the end is still seen."""
    return text[start : end + limits.SEARCH_LENGTH]


def _hints(query: Query) -> Iterator[str]:
    for term in query.wanted:
        if term.family:
            # A stem may end in another letter than its words: happy and happi.
            yield from (word[:-1] if len(word) > 4 else word for word in term.family)
        elif term.is_phrase:
            yield "".join(map(words.without_signs, term.words))
        else:
            yield term.indexed[0]


def _places(text: str, query: Query) -> list[tuple[int, int]]:
    split = words.in_text(text)
    return sorted(place for term in query.wanted for place in term.places(split, query.language))


def _marked(text: str, places: list[tuple[int, int]]) -> str:
    spans: list[tuple[int, int]] = []
    for start, end in places:
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        elif start < len(text):
            spans.append((start, end))
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        pieces += html.escape(text[done:start]), "<mark>", html.escape(text[start:end]), "</mark>"
        done = end
    return "".join(pieces) + html.escape(text[done:])
