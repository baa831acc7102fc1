"""Tells the forms of a word by their Snowball stems, in English, Russian and one more language."""

import threading
import unicodedata
from functools import lru_cache

from Stemmer import Stemmer

from readmark.core import languages, words

_ALWAYS = "en", "ru"
_SNOWBALL_CODES = {"nb": "no", "nn": "no", "bs": "sr", "hr": "sr"}
# Threads cannot share a stemmer.
_of_thread = threading.local()


@lru_cache(maxsize=100)
def added_language(site_language: str) -> str:
    """The code of the stemmer that the site's language adds, or an empty string."""
    code = languages.primary(site_language)
    code = _SNOWBALL_CODES.get(code, code)
    try:
        Stemmer(code)
    except KeyError:
        return ""
    return "" if code in _ALWAYS else code


def family(word: words.Word, language: str) -> frozenset[str]:
    """The folded word and its stems. Two words are forms of one if their families overlap."""
    return _family(word.folded, word.spelling, language)


def stems(folded: str, spelling: str, language: str) -> list[str]:
    """Those that differ from the word, folded."""
    # Stemmers expect accents, but people also search without them.
    spellings = {folded, unicodedata.normalize("NFC", spelling.lower())}
    found = {stem for stemmer in _stemmers(language) for stem in stemmer.stemWords(spellings)}
    others = {words.fold(stem) for stem in found if stem != folded}
    return sorted([stem for stem in others if len(stem) > 1 and stem != folded])


@lru_cache(maxsize=10_000)
def _family(folded: str, spelling: str, language: str) -> frozenset[str]:
    return frozenset([folded, *stems(folded, spelling, language)] if spelling else [folded])


def _stemmers(language: str) -> list[Stemmer]:
    own: dict[str, list[Stemmer]] = vars(_of_thread)
    if language not in own:
        own[language] = [Stemmer(code, 0) for code in (*_ALWAYS, language) if code]
    return own[language]
