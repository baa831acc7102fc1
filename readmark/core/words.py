"""Splits text into the words that search compares, alike for every database and locale."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

LONGEST_WORD = 40

# Scripts in which no space tells where a word ends. Korean joins its particles to the word.
UNSPACED = "".join(
    rf"\p{{sc={script}}}"
    for script in ("Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar")
)
_SIGN = rf"[[\p{{L}}\p{{N}}]&&[{UNSPACED}\u30fc\uff70]]"
# A letter or digit of any other script.
LETTER = rf"[[\p{{L}}\p{{N}}]--{_SIGN}]"
# Accents, the soft hyphen, and the joiners.
_ATTACHED = r"[\p{M}\xad\u200c\u200d]"

# Folded, names such as C++ and F# end in full-width signs, which both indexes take for letters.
_PLUSES, _SHARP = "\uff0b\uff0b", "\uff03"
# Russians type the C as a Cyrillic letter.
_NAME = (
    r"[A-Za-z\u0421\u0441\uff21-\uff3a\uff41-\uff5a](?:[+\uff0b]{2}|[#\uff03\u266f])"
    rf"(?![{LETTER}--\p{{N}}])"
)

_RUN = regex.compile(
    rf"(?V1)(?P<signs>(?:(?={_SIGN})\X)+)|(?P<name>{_NAME})|{LETTER}[{LETTER}{_ATTACHED}]*"
)
_CHARACTER = regex.compile(r"\X")
# What is left of an accent once it is decomposed. The breve of the Cyrillic short i is no accent.
_PASSED_OVER = regex.compile(
    r"[^\p{L}\p{N}\p{M}]|\p{Default_Ignorable_Code_Point}|(?!(?<=\u0438)\u0306)[\u0300-\u036f]"
)


class Word(NamedTuple):
    folded: str
    # As it is written, if it can have other forms.
    spelling: str
    start: int
    end: int


def runs(text: str) -> Iterator[list[Word]]:
    """Each is one word, or characters that no spaces part, which count as a word each."""
    if text.isascii() and text.isalnum():  # Most calls are for one plain word.
        yield [Word(text[:LONGEST_WORD].lower(), text[:LONGEST_WORD], 0, len(text))]
        return
    for run in _RUN.finditer(text):
        if run.lastgroup == "name":
            yield [Word(_fold_name(run[0]), "", *run.span())]
        elif run.lastgroup == "signs":
            signs = _CHARACTER.finditer(text, *run.span())
            yield [Word(folded, "", *sign.span()) for sign in signs if (folded := fold(sign[0]))]
        elif folded := fold(run[0]):
            yield [Word(folded, run[0][:LONGEST_WORD], *run.span())]


def in_text(text: str) -> list[Word]:
    return [word for run in runs(text) for word in run]


def pairs(run: list[Word]) -> list[str]:
    return [a.folded + b.folded for a, b in pairwise(run)]


def without_signs(folded: str) -> str:
    """The C of C++."""
    return folded.rstrip(_PLUSES + _SHARP)


def may_hold(text: str, wanted: Iterable[str]) -> bool:
    """Much quicker than splitting the text. It is also true of parts of words."""
    folded = _fold(text) + _PLUSES * ("++" in text) + _SHARP * ("#" in text)
    return any((word.removeprefix(without_signs(word)) or word) in folded for word in wanted)


def fold(word: str) -> str:
    """Without case and accents."""
    return _fold_word(word[:200])


@lru_cache(maxsize=10_000)
def _fold_word(word: str) -> str:
    return (word.lower() if word.isascii() and word.isalnum() else _fold(word))[:LONGEST_WORD]


def _fold_name(name: str) -> str:
    return fold(name[0]).replace("\u0441", "c") + (_SHARP if len(name) == 2 else _PLUSES)


def _fold(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    # Turkish has a dotless i, whose capital is the plain I.
    bare = _PASSED_OVER.sub("", decomposed).replace("\u0131", "i")
    return unicodedata.normalize("NFC", bare)
