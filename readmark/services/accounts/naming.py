"""Giving a member a name. All but the variants need an exclusive write."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from readmark.core import clock, limits
from readmark.core.errors import BadInput
from readmark.core.name_keys import looks_of
from readmark.core.text import NOT_IN_A_LINE, name_key
from readmark.models.sql import profiles
from readmark.models.tables.changes import OwnEvent
from readmark.models.tables.mailing import MailChoice
from readmark.models.tables.people import Author, AuthorKind, Member
from readmark.models.tables.reading import Marker
from readmark.services.content import made_up, names
from readmark.services.writes import events
from readmark.services.writes.writing import SiteWrite

_NAMELESS = "Member"
# Past this the number is random, so that a common name costs few tries.
_NUMBERED_IN_ORDER = 10


async def add_member(
    work: SiteWrite, name: str, marker_id: int, author_id: int, **columns: Any
) -> Member:
    """`author_id` is a guest's, whose posts become the member's, or 0."""
    await _require_free(name)
    author: dict[str, Any] = {"name": name, "kind": AuthorKind.MEMBER, "created_at": clock.now()}
    if author_id:
        await Author.filter(id=author_id).update(**author, guest_key=None)
    else:
        author_id = (await Author.create(**author)).id
    await take_from_guests(work, name)
    await MailChoice.create(member_id=author_id, notifications=True)
    work.emit(events.MemberJoined(author_id, columns.get("email")))
    return await Member.create(
        id=author_id, marker_id=marker_id, **names.key_columns(name), **columns
    )


async def rename(work: SiteWrite, member: Member, name: str) -> None:
    await _require_free(name, member.id)
    await Author.filter(id=member.id).update(name=name)
    await Member.filter(id=member.id).update(**names.key_columns(name))
    await take_from_guests(work, name)
    await work.record([member.marker_id], OwnEvent.VIEWER)


async def free_variant(wanted: str, member_id: int = 0) -> str:
    """The name, or the nearest that is allowed and no other member's, for one who cannot choose."""
    choices = variants(wanted)
    while True:
        with suppress(BadInput):
            name = names.check_member_name(next(choices))
            await _require_free(name, member_id)
            return name


def variants(wanted: str) -> Iterator[str]:
    def cut(text: str, suffix: str = "") -> str:
        return text[: limits.NAME_LENGTH - len(suffix)].strip() + suffix

    line = " ".join(NOT_IN_A_LINE.sub(" ", wanted).split())
    base = line if name_key(cut(line)) else _NAMELESS
    yield cut(base)
    for number in range(2, _NUMBERED_IN_ORDER):
        yield cut(base, f" {number}")
    yield cut(base, f" {secrets.randbelow(10**6)}")
    while True:
        yield cut(_NAMELESS, f" {secrets.randbelow(10**9)}")


async def _require_free(name: str, member_id: int = 0) -> None:
    if await names.is_taken(name, member_id):
        raise BadInput(
            "name", "NAME_TAKEN", "That name is taken, or looks like one that is. Choose another."
        )


async def take_from_guests(work: SiteWrite, name: str) -> None:
    """Guests who chose the name before a member did get a suffix."""
    if renamed := await profiles.RENAME_GUESTS.column(
        looks=list(looks_of(name)), suffix=made_up.GUEST_SUFFIX
    ):
        markers = await Marker.filter(author_id__in=renamed)
        await work.record([marker.id for marker in markers], OwnEvent.VIEWER)
