"""Language tags, and the server's own words in each language that has a catalogue.

The English words stand in the code and in templates. `scripts/catalogues.py` collects them into
`readmark/locales/`, where a new file is a new language.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cache, lru_cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

from babel import Locale, UnknownLocaleError, dates, lists, numbers
from babel.core import get_locale_identifier, parse_locale
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

from readmark.core.errors import BadInput

ENGLISH = "en"
CATALOGUES = Path(__file__).parent.parent / "locales"

# A language, perhaps with a script and a region, as in BCP 47.
_TAG = r"[A-Za-z]{2,3}(?:-[A-Za-z]{4})?(?:-[A-Za-z]{2}|-[0-9]{3})?"
_ACCEPTED = re.compile(r"\s*([A-Za-z]{2,3})(?:-[\w-]*)?\s*(?:;\s*q=([01](?:\.[0-9]*)?)\s*)?")


class Words:
    """Plain text. Each value goes into its `%(name)s`, and is never looked at again."""

    def __init__(self, language: str, translations: NullTranslations) -> None:
        self.language = language
        # For Jinja's i18n extension.
        self.translations = translations
        self._locale = Locale.parse(language, sep="-")

    def gettext(self, message: str, /, **values: object) -> str:
        return self.translations.gettext(message) % values

    def ngettext(self, one: str, many: str, num: int, /, **values: object) -> str:
        return self.translations.ngettext(one, many, num) % {"num": num, **values}

    def date(self, day: date) -> str:
        return dates.format_date(day, "medium", self._locale)

    def number(self, value: int) -> str:
        return numbers.format_decimal(value, locale=self._locale)

    def join(self, names: Sequence[str]) -> str:
        return lists.format_list(names, locale=self._locale)


def check(field: str, tag: str) -> str:
    """Any language that Unicode describes, with or without a catalogue, in its usual spelling."""
    if re.fullmatch(_TAG, tag) and primary(tag) != "und":
        with suppress(UnknownLocaleError):
            Locale.parse(tag, sep="-")
            return get_locale_identifier(parse_locale(tag, sep="-"), sep="-")
    raise BadInput(field, "BAD_LANGUAGE", "Give a language tag such as en, pt-BR or zh-Hans.")


def primary(tag: str) -> str:
    return tag.partition("-")[0].lower()


@lru_cache(64)
def is_right_to_left(tag: str) -> bool:
    return Locale.parse(tag, sep="-").text_direction == "rtl"


@lru_cache(1024)
def of_browser(accept_language: str) -> str:
    """Its favourite among those with a catalogue, or else of all. Empty if it names none."""
    entries = filter(None, map(_ACCEPTED.fullmatch, accept_language.split(",")))
    weighed = [(entry[1].lower(), float(entry[2] or 1)) for entry in entries]
    wanted = [(tag not in _available(), -weight, tag) for tag, weight in weighed if weight]
    return min(wanted, key=lambda each: each[:2])[2] if wanted else ""


def words(*tags: str | None) -> Words:
    """In the first of these languages that has a catalogue, or else in English."""
    found = (_available().get(primary(tag or "")) for tag in tags)
    return _load(next(filter(None, found), ENGLISH))


def in_all_languages() -> list[Words]:
    return list(map(_load, _available().values()))


@cache
def _available() -> dict[str, str]:
    return {primary(tag): tag for tag in (ENGLISH, *(po.stem for po in CATALOGUES.glob("*.po")))}


@cache
def _load(language: str) -> Words:
    """Compiled here, so that a translator's file is the only one there is."""
    if language == ENGLISH:
        return Words(language, NullTranslations())
    compiled = BytesIO()
    with (CATALOGUES / f"{language}.po").open("rb") as source:
        write_mo(compiled, read_po(source))
    compiled.seek(0)
    return Words(language, GNUTranslations(compiled))
