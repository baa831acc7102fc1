"""Makes another system's text fit, since nobody is there to be asked for better."""

import re

from readmark.core.text import NOT_IN_A_LINE, name_key

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    return text if text.isascii() and "\0" not in text else _UNSTORABLE.sub("", text)


def paragraph(text: str, longest: int) -> str:
    text = storable(text).strip()
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def line(text: str, longest: int) -> str:
    """Empty where nothing of it would be seen."""
    text = " ".join(NOT_IN_A_LINE.sub(" ", storable(text)).split())
    return paragraph(text, longest) if text.isascii() or name_key(text) else ""
