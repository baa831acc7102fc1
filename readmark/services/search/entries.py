"""Writing the search index.

A post's entry has the words of its text and of its title in their order, which is where phrases
are looked for. Between the two stand words under a label, so that the index alone can rank it.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial
from itertools import chain, pairwise
from typing import NamedTuple

from readmark.core import limits, word_forms, words
from readmark.models.database import Row
from readmark.models.sql import search as sql
from readmark.models.sql.topics import TopicRow
from readmark.services.content import lookup, post_text

IN_TITLE, FOUR_TIMES, TWICE, STEM = "title_", "4_", "2_", "s_"
# A search for tit* or spa* would match the labels title_ and span_. So words that begin so are
# repeated under this one. The other labels are shorter than any prefix.
LIKE_A_LABEL = "w_"

_POSTS_PER_BATCH = 500
# Shorter text takes less time to split than to hand to a thread.
_SPLIT_IN_PLACE = 2_000
_LONGEST_CACHED, _CACHED_PIECES = 30, 100_000
# Thai, the first script without spaces. Those have pairs of their own.
_UNSPACED = "\u0e00"


async def reindex(post_ids: Iterable[int]) -> None:
    """For posts whose text or author has changed, or the title of the topic that they open.

    Call it inside the transaction that changed them.
    """
    ids = sorted(set(post_ids))
    for start in range(0, len(ids), _POSTS_PER_BATCH):
        sources = await sql.SOURCES.rows(ids=ids[start : start + _POSTS_PER_BATCH])
        if sum(len(source["body_html"]) for source in sources) <= _SPLIT_IN_PLACE:
            entries = _entries(sources)
        else:
            entries = await asyncio.to_thread(_entries, sources)
        await sql.STORE.run(entries=entries)


async def reindex_titles(*before: TopicRow, new_id: int | None = None) -> None:
    """After a split or a merge. Takes the topics as they were before."""
    ids = [topic.id for topic in before] + ([new_id] if new_id else [])
    now = {topic.id: topic for topic in (await lookup.topics_by_id(ids)).values() if topic}
    await reindex(topic.opening_post_id for topic in (*before, *now.values()))
    for topic in before:
        if into := now[topic.id].merged_into_id:
            await refile(into, topic.forum_id, now[into].forum_id)


async def refile(topic_id: int, from_forum_id: int, to_forum_id: int) -> None:
    """For a topic whose posts have come from another forum, unless that forum is deleted."""
    if from_forum_id != to_forum_id:
        old, new = (f" {forum_word(forum_id)} " for forum_id in (from_forum_id, to_forum_id))
        await sql.REPLACE_IN_TOPIC.run(topic_id=topic_id, old=old, new=new)


async def language() -> str:
    """What `terms` takes."""
    return str(await sql.LANGUAGE.value())


def entry(post_id: int, author_id: int, forum_id: int, its_terms: str) -> str:
    parts = sql.span_word(post_id), forum_word(forum_id), its_terms, author_word(author_id)
    return " ".join(filter(None, parts))


def terms(title: str, body_html: str, language: str) -> str:
    """`title` is empty unless the post opens its topic."""
    body = _split(post_text.plain(body_html), language)
    more = [*body.pairs, *body.labelled, *short_pairs(body.words)]
    for word, count in Counter(chain(body.words, body.pairs)).items():
        if count >= 2:
            more += (TWICE + word, FOUR_TIMES + word) if count >= 4 else (TWICE + word,)
    if not title:
        return " ".join([*body.words, *dict.fromkeys(more)])
    head = _split(title[: limits.TITLE_LENGTH], language)
    more += *head.pairs, *head.labelled, *short_pairs(head.words)
    more += [IN_TITLE + term for term in chain(*head)]
    return " ".join([*body.words, *dict.fromkeys(more), *head.words])


def short_pairs(folded: Sequence[str]) -> list[str]:
    """Common words are short. Without these, "to be or not" would be looked for in most posts."""
    return [
        f"p_{a}_{b}"
        for a, b in pairwise(folded)
        if len(a) <= 4 and len(b) <= 4 and a < _UNSPACED and b < _UNSPACED
    ]


def begins_like_a_label(folded: str) -> bool:
    return folded.startswith(("tit", "spa"))


def author_word(author_id: int) -> str:
    return f"by_{author_id}"


def forum_word(forum_id: int) -> str:
    return f"in_{forum_id}"


def _entries(sources: Sequence[Row]) -> list[tuple[int, str]]:
    return [
        (post_id, entry(post_id, author_id, forum_id, terms(*text)))
        for post_id, author_id, forum_id, *text in sources
    ]


class _Terms(NamedTuple):
    words: Sequence[str]
    # Of neighbouring characters, where no spaces part words.
    pairs: Sequence[str]
    labelled: Sequence[str]


def _split(text: str, language: str) -> _Terms:
    """What stands between two spaces has mostly been seen before."""
    pieces = text.split() or [""]
    cached = _cached_splitter(language)
    split = [
        cached(piece) if len(piece) <= _LONGEST_CACHED else _split_piece(language, piece)
        for piece in pieces
    ]
    return _Terms._make([" ".join(kind).split() for kind in zip(*split, strict=True)])


@cache
def _cached_splitter(language: str) -> Callable[[str], tuple[str, str, str]]:
    return lru_cache(maxsize=_CACHED_PIECES)(partial(_split_piece, language))


def _split_piece(language: str, piece: str) -> tuple[str, str, str]:
    """Its `_Terms`, with spaces between them, which takes the cache the least room."""
    folded, pairs, labelled = [], [], []
    for run in words.runs(piece):
        if len(run) > 1:
            pairs += words.pairs(run)
        for word, spelling, _, _ in run:
            folded.append(word)
            if spelling:
                labelled += [STEM + stem for stem in word_forms.stems(word, spelling, language)]
                if begins_like_a_label(word):
                    labelled.append(LIKE_A_LABEL + word)
    return " ".join(folded), " ".join(pairs), " ".join(labelled)
