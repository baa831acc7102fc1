"""Users' text in scripts that run from right to left, among words that may not."""

import regex

_RIGHT_TO_LEFT = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]"
_STARTS_AT_THE_RIGHT = regex.compile(rf"\P{{Bidi_Class=L}}*?{_RIGHT_TO_LEFT}")
# With the controls that turn what follows them.
_MAY_TURN = regex.compile(rf"{_RIGHT_TO_LEFT}|[\u202b\u202e\u2067]")
_ISOLATES = regex.compile("[\u2066-\u2069]")


def direction_of(text: str) -> str:
    """By its first letter, as `dir="auto"` would have it, which not every mail program knows."""
    return "rtl" if _STARTS_AT_THE_RIGHT.match(text) else "ltr"


def isolated(text: str) -> str:
    """For a line of plain text: it keeps its own order there, and moves no word beside it."""
    return f"\u2068{_ISOLATES.sub('', text)}\u2069" if _MAY_TURN.search(text) else text
