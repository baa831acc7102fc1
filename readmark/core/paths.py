"""The API's ids, and the addresses of pages. `web/src/ui/paths.ts` makes the same ones.

An address names a thing by its number, so the title in it may be out of date or left out.
Give the title only where its reader may see it, and never in an address that is stored.
"""

import re
import unicodedata
from functools import lru_cache
from urllib.parse import quote

import regex

from readmark.core import signing

_NUMBER = "[1-9][0-9]{0,17}"
_ID = re.compile(f"([A-Za-z]+):({_NUMBER})".encode())
_NUMBER_AND_TITLE = re.compile(f"({_NUMBER})(?:-.*)?", re.DOTALL)
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")
# Whole words, unless the first is too long by itself, as a Chinese title may be.
_SHORTENED = re.compile(r".{1,60}(?=-|$)|.{0,60}")


def global_id(type_name: str, number: int) -> str:
    return signing.encode(f"{type_name}:{number}".encode())


def parse_id(text: str) -> tuple[str, int]:
    """The type's name and the number, or an empty name and 0, which nothing has."""
    match = _ID.fullmatch(signing.decode(text) or b"")
    return (match[1].decode(), int(match[2])) if match else ("", 0)


def number_in(type_name: str, part: str) -> int:
    """What a part of an address names, by its number or by the API's id. Zero for nothing."""
    if match := _NUMBER_AND_TITLE.fullmatch(part):
        return int(match[1])
    found, number = parse_id(part)
    return number if found == type_name else 0


@lru_cache(1024)
def _titled(number: int, title: str) -> str:
    plain = unicodedata.normalize("NFKC", title).lower().replace("'", "").replace("\u2019", "")
    slug = _SHORTENED.findall("-".join(_WORD.findall(plain)))[0]
    return f"{number}-{quote(slug)}" if slug else str(number)


def forum(forum_id: int, title: str = "") -> str:
    return f"/forums/{_titled(forum_id, title)}"


def topic(topic_id: int, title: str = "") -> str:
    return f"/topics/{_titled(topic_id, title)}"


def post(topic_id: int, post_id: int, title: str = "") -> str:
    """`title` is the topic's."""
    return f"{topic(topic_id, title)}?post={post_id}"


def person(author_id: int) -> str:
    return f"/people/{global_id('Author', author_id)}"


def conversation(conversation_id: int) -> str:
    return f"/messages/{global_id('Conversation', conversation_id)}"
