"""Relay ids and page cursors."""

from functools import lru_cache

import strawberry

from readmark.core import paths, signing
from readmark.core.errors import BadInput, NotFound
from readmark.models.sql.pages import Key

parse_id = paths.parse_id


@lru_cache(2048)
def global_id(type_name: str, number: int) -> strawberry.ID:
    return strawberry.ID(paths.global_id(type_name, number))


def number_of(type_name: str, text: str) -> int:
    """For a mutation's input, where an id of another type is one that does not exist."""
    found, number = parse_id(text)
    if found != type_name:
        raise NotFound(type_name.lower())
    return number


def optional_number_of(type_name: str, text: str | None) -> int | None:
    return None if text is None else number_of(type_name, text)


def page_cursor(key: Key) -> str:
    return signing.encode(signing.pack(*key))


def parse_page_cursor(argument: str, text: str | None, key_length: int) -> Key | None:
    if text is None:
        return None
    raw = signing.decode(text)
    if raw is None or len(raw) != 8 * key_length:
        raise BadInput(
            argument,
            "BAD_CURSOR",
            f"Pass a cursor from this list's pageInfo or edges as {argument}.",
        )
    return signing.unpack(raw)
