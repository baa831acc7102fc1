"""Tells the forms of a word by their Snowball stems, in English, Russian and one more language."""

import unicodedata
from functools import lru_cache

from Stemmer import Stemmer

from readmark.core import languages, words

_ALWAYS = "en", "ru"
_SNOWBALL_CODES = {"nb": "no", "nn": "no", "bs": "sr", "hr": "sr"}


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
    return _family(word.folded, word.spelling.lower(), language)


@lru_cache(maxsize=30_000)
def _family(folded: str, spelling: str, language: str) -> frozenset[str]:
    if not spelling:
        return frozenset([folded])
    # Stemmers expect accents, but people also search without them.
    spellings = [*{folded, unicodedata.normalize("NFC", spelling)}]
    # Threads cannot share a stemmer, and a new one costs next to nothing.
    stemmers = [Stemmer(code, 0) for code in (*_ALWAYS, language) if code]
    stems = {words.fold(stem) for stemmer in stemmers for stem in stemmer.stemWords(spellings)}
    return frozenset([folded, *(stem for stem in stems if len(stem) > 1)])
