"""What holds an upload. Only its uploader can give it a holder: others' texts just point to it.

All of this runs inside the write that changes the holder.
"""

from collections.abc import Collection

from readmark.core import clock, limits
from readmark.core.errors import BadInput
from readmark.core.picture_sizes import Size
from readmark.models.sql import uploads as sql
from readmark.models.sql.uploads import UploadRow
from readmark.models.tables.uploads import Holder, Upload
from readmark.services.base.visitor import Visitor
from readmark.services.uploads import addresses, audience


def named_in(html: str) -> set[int]:
    if addresses.count_in(html) > limits.FILES_PER_TEXT:
        raise BadInput(
            "body",
            "TOO_MANY_FILES",
            f"Put at most {limits.FILES_PER_TEXT} pictures and files into one text.",
            most=limits.FILES_PER_TEXT,
        )
    return set(addresses.ids_in(html))


async def attach(visitor: Visitor, holder: Holder, holder_id: int, html: str) -> None:
    await _add(holder, holder_id, await _claim(visitor, named_in(html)))


async def revise(visitor: Visitor, post_id: int, old_html: str, html: str) -> None:
    """An editor attaches only what they add, or a post could point to a moderator's private file
    and wait for them to mend a word."""
    before, now = set(addresses.ids_in(old_html)), named_in(html)
    if before == now:
        return
    added = await _claim(visitor, now - before)
    holders = [Holder.POST.value, Holder.REVISION.value]
    held = set(await sql.DETACH.column(holders=holders, holder_id=post_id))
    await _add(Holder.POST, post_id, added | (held & now))
    await _add(Holder.REVISION, post_id, held - now)


async def replace(
    visitor: Visitor, holder: Holder, holder_id: int, ids: set[int], known: Collection[int] = ()
) -> None:
    """Of `ids`, the `known` ones are not the visitor's choice, and stay as they are."""
    added = await _claim(visitor, ids.difference(known))
    held = set(await sql.DETACH.column(holders=[holder.value], holder_id=holder_id))
    await _add(holder, holder_id, added | (held & ids))
    await _release(held - ids)


async def require_own_picture(visitor: Visitor, field: str, address: str) -> UploadRow:
    upload_id = addresses.id_in(address) or 0
    held = (await audience.by_id([upload_id]))[upload_id]
    if held is None or not _may_attach(visitor, held):
        raise BadInput(field, "NO_SUCH_UPLOAD", f"Give {field} as the url of an upload of yours.")
    if held.upload.media_type is None:
        raise BadInput(field, "NOT_A_PICTURE", "Upload a JPEG, PNG, GIF, WebP or HEIC picture.")
    return held.upload


async def hand_over(guest_marker_id: int, member_marker_id: int) -> None:
    """A guest who logs in keeps their draft, and so the files in it."""
    drafts = Upload.filter(marker_id=guest_marker_id, was_attached=False)
    await drafts.update(marker_id=member_marker_id)


async def release_deleted_messages(author_id: int) -> None:
    await _release(await sql.DETACH_DELETED_MESSAGES.column(author_id=author_id))


async def erase(member_id: int, marker_id: int) -> bool:
    """Nobody sees their files from now on. Returns whether there are any to remove."""
    had_files = await Upload.exists(marker_id=marker_id)
    await _release(await sql.DETACH_ERASED.column(id=member_id, marker_id=marker_id))
    await sql.DISOWN.run(marker_id=marker_id)
    return had_files


def _may_attach(visitor: Visitor, held: audience.Held) -> bool:
    is_theirs = audience.is_uploader(visitor, held.upload)
    return is_theirs and audience.can_see(visitor, held, Size.SQUARE)


async def _claim(visitor: Visitor, ids: set[int]) -> set[int]:
    """Those that are the visitor's to attach, which pruning now leaves alone."""
    found = (await audience.by_id(list(ids))).values() if ids else ()
    own = [held.upload.id for held in found if held and _may_attach(visitor, held)]
    return set(await sql.KEEP.column(ids=own, marker_id=visitor.marker_id)) if own else set()


async def _add(holder: Holder, holder_id: int, ids: set[int]) -> None:
    if ids:
        await sql.ATTACH.run(ids=list(ids), holder=holder.value, holder_id=holder_id)


async def _release(ids: Collection[int]) -> None:
    if ids:
        await sql.RELEASE.run(ids=list(ids), span=clock.DAY)
