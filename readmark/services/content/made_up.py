"""Names and texts that the forum makes up: stored in English, and translated when shown."""

import re
from html import escape

from readmark.core.languages import Words

UNNAMED_GUEST = "Guest"
ERASED_MEMBER = "Erased member"
GUEST_SUFFIX = " (guest)"
ERASED_TEXT = "(erased)"

_ERASED_TITLE = re.compile(rf"{re.escape(ERASED_TEXT)} #(\d+)")
_ERASED_HTML = re.compile(rf"(<p[^>]*>){re.escape(ERASED_TEXT)}(</p>\s*)")


def name(words: Words, stored: str) -> str:
    if stored == UNNAMED_GUEST:
        # Translators: a guest who gave no name. No member can take it.
        return words.gettext("Guest")
    if stored == ERASED_MEMBER:
        # Translators: in place of the name of one who erased their account. No member can take it.
        return words.gettext("Erased member")
    if stored.endswith(GUEST_SUFFIX):
        # Translators: a guest whose name a member has. No member's name can end like this.
        return words.gettext("%(name)s (guest)", name=stored.removesuffix(GUEST_SUFFIX))
    return stored


def title(words: Words, stored: str) -> str:
    erased = _ERASED_TITLE.fullmatch(stored)
    return f"{_erased(words)} #{erased[1]}" if erased else stored


def body_html(words: Words, stored: str) -> str:
    erased = _ERASED_HTML.fullmatch(stored)
    return f"{erased[1]}{escape(_erased(words))}{erased[2]}" if erased else stored


def _erased(words: Words) -> str:
    # Translators: in place of a title or a text whose author erased their account.
    return words.gettext("(erased)")
