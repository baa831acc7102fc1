"""Codes such as `:slight_smile:`. Discourse's names are EmojiOne's, Unicode's and GitHub's."""

import re
from functools import cache

import emoji
from pymdownx import twemoji_db

CODE = r":(?<![^\W_]:)(?P<emoji>[a-z0-9_+-]{1,60}):(?:t(?P<tone>[1-6]):)?"

_AS_PICTURE = "\N{VARIATION SELECTOR-16}"
_TONES = dict(zip("23456", map(chr, range(0x1F3FB, 0x1F400)), strict=True))


def in_line(text: str) -> str:
    return re.sub(CODE, character, text)


def character(code: re.Match[str]) -> str:
    """A site's own emoji stays a code."""
    plain = _by_name().get(code["emoji"])
    if plain is None:
        return code[0]
    toned = plain[0] + _TONES.get(code["tone"], "") + plain[1:].removeprefix(_AS_PICTURE)
    return toned if code["tone"] and emoji.is_emoji(toned) else plain


@cache
def _by_name() -> dict[str, str]:
    full = {
        text.replace(_AS_PICTURE, ""): text
        for text, facts in emoji.EMOJI_DATA.items()
        if facts["status"] == emoji.STATUS["fully_qualified"]
    }
    names = {emoji.EMOJI_DATA[text]["en"].lower(): text for text in full.values()}
    names |= {name.replace("-", "_"): text for name, text in names.items()}
    for name, target in (twemoji_db.aliases | {name: name for name in twemoji_db.emoji}).items():
        points = twemoji_db.emoji[target].get("unicode", "").split("-")
        bare = "".join(chr(int(point, 16)) for point in points if point not in ("", "fe0f"))
        if bare in full:
            names[name] = full[bare]
    names |= {a: text for text in full.values() for a in emoji.EMOJI_DATA[text].get("alias", ())}
    return {name.strip(":"): text for name, text in names.items()}
