"""Carries reads from a guest to a member at login, and back at logout."""

from readmark.core import clock
from readmark.models.sql import flags, markers
from readmark.models.sql.spans import Span
from readmark.models.tables.reading import Marker, UnreadMark
from readmark.services.base import credentials
from readmark.services.base.credentials import GuestCredential
from readmark.services.base.visitor import Sender, Visitor
from readmark.services.content.flags import sql_parameters
from readmark.services.content.lookup import grouped
from readmark.services.reading import guest_reads, spans
from readmark.services.uploads import attaching
from readmark.services.writes.writing import Write, write

# A deletion that is undone within this time brings back all that it hid.
UNDO_TIME = clock.DAY


async def add_guest_reads(guest: Sender, member: Sender) -> Visitor:
    async with write(member) as work:
        if reads := await guest_reads.recent(guest.marker_id):
            await work.lock_marker()
            reads = await _before_later_marks(work.visitor, reads)
            await spans.apply(work, await spans.locate(work.visitor, reads))
        if work.visitor.site.guests_upload:
            await attaching.hand_over(guest.marker_id, member.marker_id)
    return work.visitor


async def _before_later_marks(member: Visitor, reads: list[Span]) -> list[Span]:
    """A read undoes only the marks that were made before it."""
    stored = await UnreadMark.filter(
        marker_id=member.marker_id, version__gt=member.runtime.horizon()
    )
    marks = grouped((mark.topic_id, mark) for mark in stored)
    kept = []
    for read in reads:
        later = [m.threshold for m in marks.get(read.topic_id, ()) if m.version > read.version]
        if (last := min([read.last, *later])) >= read.first:
            kept.append(read._replace(last=last))
    return kept


async def copy_for_guest(work: Write) -> GuestCredential:
    """A new marker that knows only what was read in the forums that any guest can read."""
    floor, now, copy_id = await work.lock_marker(), clock.now(), credentials.random_id()
    member = work.visitor
    public = list(member.access.tree.access().readable)
    # A version past those of the marks, or the guest's own tokens would count as late.
    await Marker.create(
        id=copy_id,
        floor=floor,
        # Where the credential would come to say another floor, the row has to stay.
        first_floor=floor if work.visitor.site.past_imports(floor) == floor else -1,
        version=max(member.version, now),
        seen_at=now,
        compact_at=now,
    )
    parameters = sql_parameters([member]) | {"copy_id": copy_id, "forums": public}
    await flags.COPY_AS_CURSORS.run(**parameters, settled=now - UNDO_TIME)
    await markers.COPY_MARKS.run(**parameters, marker_id=member.marker_id)
    return GuestCredential(copy_id, floor, now)
