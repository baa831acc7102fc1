"""Taking a file in: who may, how much, and what it becomes."""

import asyncio
import math
import re
import secrets
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from readmark.core import clock, limits, picture_sizes
from readmark.core.errors import BadInput, Forbidden, RateLimited
from readmark.core.picture_sizes import Size
from readmark.models.sql import uploads as sql
from readmark.models.tables.uploads import Upload
from readmark.services.base import credentials
from readmark.services.base.rate_limits import Action
from readmark.services.base.runtime import Runtime
from readmark.services.base.visitor import Sender, Visitor
from readmark.services.content import permissions
from readmark.services.uploads import addresses, converting, storage
from readmark.services.writes.writing import write

# Clients keep drafts.
UNPOSTED_KEPT = 7 * clock.DAY
# Each takes room on the disk before it counts towards the quota.
MOST_UNDER_WAY = 50

# Controls, lone surrogates, and the marks that would let "exe.pdf" read as its reverse.
_UNFIT = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*_~\[\]<>&|@]")

_under_way: Counter[int] = Counter()

# Adds the row, given its id and what the file says of its columns.
Enter = Callable[[int, dict[str, Any]], Awaitable[None]]


class Stored(NamedTuple):
    url: str
    name: str
    bytes: int
    width: int | None
    height: int | None

    @property
    def is_picture(self) -> bool:
        return self.width is not None

    @property
    def markdown(self) -> str:
        label = _MARKDOWN.sub(r"\\\g<0>", self.name)
        return f"{'!' * self.is_picture}[{label}]({self.url})"


def refusal(visitor: Visitor) -> permissions.Refusal:
    if visitor.member_id is None and not (visitor.site.guests_upload and visitor.access.repliable):
        return Forbidden("GUESTS_CANNOT_UPLOAD", "Guests cannot upload. Log in or register first.")
    return permissions.refuse_banned(visitor) or permissions.refuse_unadmitted(visitor)


def too_large() -> BadInput:
    megabytes = limits.UPLOAD_BYTES // 2**20
    message = f"Send a file of at most {megabytes} MB."
    return BadInput("file", "FILE_TOO_LARGE", message, megabytes=megabytes)


@asynccontextmanager
async def admitted(visitor: Visitor) -> AsyncIterator[None]:
    """Refuses what can be refused before a byte is read. `store` has the last word."""
    visitor.require_tracked()
    permissions.enforce(refusal(visitor))
    await visitor.spend(Action.UPLOAD)
    await _check_quota(visitor, 1)
    payer_id = visitor.member_id or 0
    if _under_way[payer_id] >= MOST_UNDER_WAY:
        raise RateLimited("Too many of your uploads are under way.", 10)
    _under_way[payer_id] += 1
    try:
        yield
    finally:
        _under_way[payer_id] -= 1
        if not _under_way[payer_id]:
            del _under_way[payer_id]


async def store(sender: Sender, name: str, file: Path) -> Stored:
    return await keep(sender.runtime, name, file, sender.client.address, partial(_enter, sender))


async def keep(runtime: Runtime, name: str, file: Path, address: str, enter: Enter) -> Stored:
    """Checks and converts a file from anywhere. `address` is whose turn that takes."""
    size, name = file.stat().st_size, _fit(name)
    if not size:
        raise BadInput("file", "FILE_EMPTY", "This file is empty.")
    if size > limits.UPLOAD_BYTES:
        raise too_large()
    with file.open("rb") as opened:
        is_picture = picture_sizes.SIGNATURE.match(opened.read(16))
    folder = TemporaryDirectory(dir=file.parent)
    try:
        picture, files = {}, {Size.FULL: file}
        if is_picture:
            picture = await converting.convert(file, Path(folder.name), address)
            files = {Size(made.name): made for made in Path(folder.name).iterdir()}
        upload_id = addresses.LOWEST_ID + secrets.randbelow(9 * addresses.LOWEST_ID)
        await enter(upload_id, {"name": name, "bytes": size, **picture})
        for kind, made in files.items():
            await storage.put(runtime, upload_id, kind, made)
    finally:
        await asyncio.to_thread(folder.cleanup)
    if not await Upload.filter(id=upload_id).exclude(marker_id=0).exists():
        # Its uploader was erased meanwhile, and the removal may have come before these files.
        await storage.remove(runtime, [upload_id])
        raise credentials.ended()
    return Stored(addresses.of(upload_id), name, size, picture.get("width"), picture.get("height"))


def _fit(name: str) -> str:
    """Without its folders. A long one loses its middle, and keeps its ending."""
    name = _UNFIT.sub("", re.split(r"[/\\]", name)[-1]).strip()
    half = limits.FILE_NAME_LENGTH // 2
    return (name if len(name) <= 2 * half else name[:half] + name[-half:]) or "file"


async def _enter(sender: Sender, upload_id: int, columns: dict[str, Any]) -> None:
    async with write(sender) as work:
        permissions.enforce(refusal(work.visitor))
        await work.lock_marker()
        await _check_quota(work.visitor, columns["bytes"])
        now = clock.now()
        await Upload.create(
            id=upload_id,
            marker_id=work.visitor.marker_id,
            payer_id=work.visitor.member_id or 0,
            is_by_key=work.visitor.key is not None,
            created_at=now,
            due_at=now + UNPOSTED_KEPT,
            **columns,
        )


async def _check_quota(visitor: Visitor, size: int) -> None:
    """Guests share one, because anyone can become a new guest."""
    since = clock.now() - clock.DAY
    [(count, spent, oldest)] = await sql.SPENT.rows(payer_id=visitor.member_id or 0, since=since)
    if count >= limits.UPLOADS_PER_DAY or spent + size > limits.UPLOAD_BYTES_PER_DAY:
        raise RateLimited(
            f"A day's uploads are at most {limits.UPLOADS_PER_DAY} files "
            f"and {limits.UPLOAD_BYTES_PER_DAY // 2**20} MB.",
            math.ceil(((oldest or since) - since) / clock.SECOND),
            reason="UPLOAD_QUOTA",
        )
