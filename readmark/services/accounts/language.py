"""The language that a member chooses."""

from collections.abc import Sequence

from readmark.core import languages
from readmark.models.tables.changes import OwnEvent
from readmark.models.tables.people import Member
from readmark.services.accounts import security
from readmark.services.base.visitor import Sender, Visitor
from readmark.services.writes.writing import write


async def of_visitors(visitors: Sequence[Visitor]) -> dict[Visitor, str | None]:
    """For `Loaders`."""
    ids = [visitor.own_id for visitor in visitors if visitor.own_id]
    found = dict(await Member.filter(id__in=ids).values_list("id", "language")) if ids else {}
    return {visitor: found.get(visitor.own_id) for visitor in visitors}


async def choose(sender: Sender, tag: str | None) -> None:
    sender.require_in_person()
    language = languages.check("language", tag) if tag else None
    async with write(sender) as work:
        member = await security.lock(work)
        if member.language != language:
            await Member.filter(id=member.id).update(language=language)
            await work.record_own(OwnEvent.VIEWER)
