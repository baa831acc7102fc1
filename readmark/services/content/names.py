"""Who may go by which name."""

import unicodedata
from functools import cache
from typing import Any

from readmark.core import languages, limits
from readmark.core.errors import BadInput
from readmark.core.name_keys import keys_to_try, looks_of
from readmark.core.text import check_line, name_key
from readmark.models.sql import profiles as sql
from readmark.models.tables.people import Member
from readmark.services.content import made_up

# Readers would take these for the site's own voice.
_RESERVED = (
    "admin", "administrator", "admins", "everyone", "mod", "moderator", "moderators", "mods",
    "official", "readmark", "root", "staff", "support", "system", "webmaster",
    "админ", "администратор", "администрация", "модератор", "поддержка",
    "版主", "官方", "管理员", "系统",
)  # fmt: skip


def refuse_reserved(field: str, name: str) -> None:
    if not _reserved_looks().isdisjoint(map(_bare, looks_of(name))):
        raise BadInput(field, "NAME_RESERVED", "That name is reserved. Choose another.")


@cache
def _reserved_looks() -> set[str]:
    return {look for name in _RESERVED for look in looks_of(name)}


def _bare(look: str) -> str:
    """Without spaces and punctuation, as in `[Admin]`."""
    return "".join(c for c in look if unicodedata.category(c)[0] not in "PSZ")


def check_member_name(name: str, *, may_be_reserved: bool = False) -> str:
    name = check_line("name", name, limits.NAME_LENGTH)
    if not may_be_reserved:
        refuse_reserved("name", name)
    reserved, suffixes = _made_up_looks()
    if any(look in reserved or look.endswith(suffixes) for look in looks_of(name)):
        raise BadInput(
            "name",
            "NAME_RESERVED",
            "That name is kept for those who are not members. Choose another.",
        )
    return name


@cache
def _made_up_looks() -> tuple[set[str], tuple[str, ...]]:
    """Whole names and endings, as a reader in any language sees them."""
    names: set[str] = set()
    suffixes = []
    for words in languages.in_all_languages():
        for stored in made_up.UNNAMED_GUEST, made_up.ERASED_MEMBER:
            names.update(looks_of(made_up.name(words, stored)))
        # A look has no space at its start, so a name stands before the suffix.
        suffixed = looks_of(made_up.name(words, f"x{made_up.GUEST_SUFFIX}"))
        suffixes.append(suffixed.look_folded.removeprefix("x"))
    return names, tuple(suffixes)


def key_columns(name: str) -> dict[str, Any]:
    """For a `Member` of this name."""
    return {"name_key": name_key(name), **looks_of(name)._asdict()}


async def is_taken(name: str, except_by: int = 0) -> bool:
    """A member has this name, or one that can be mistaken for it."""
    looks = list(looks_of(name))
    return bool(await sql.NAMESAKE.value(key=name_key(name), looks=looks, own=except_by))


async def member_named(name: str) -> Member | None:
    member_id = await sql.MEMBER_NAMED.value(keys=list(keys_to_try(name)))
    return await Member.get_or_none(id=member_id) if member_id else None
