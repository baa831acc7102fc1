"""The files behind the rows. A row comes before its files and goes after them, so none is lost
track of, whenever a process is killed."""

import asyncio
import logging
import os
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from readmark.core import clock, file_store
from readmark.core.errors import NotFound, Unavailable
from readmark.core.picture_sizes import Size
from readmark.models.database import transaction
from readmark.models.sql import uploads as sql
from readmark.models.tables.uploads import Upload
from readmark.services.base.runtime import Runtime
from readmark.services.writes.errands import RemoveFiles

if TYPE_CHECKING:
    from obstore import GetResult

log = logging.getLogger(__name__)

_REMOVED_PER_BATCH = 20


async def put(runtime: Runtime, upload_id: int, size: Size, file: Path) -> None:
    with _store(runtime) as store:
        await store.put_async(_path(upload_id, size), file, max_concurrency=1)
        if isinstance(folder := runtime.settings.uploads_location, Path):
            await asyncio.to_thread(_flush, folder / _path(upload_id, size))


def _flush(file: Path) -> None:
    """The library does not, and the post that holds the file will outlast a power cut."""
    for path in file, file.parent, file.parents[1]:
        opened = os.open(path, os.O_RDONLY)
        try:
            os.fsync(opened)
        finally:
            os.close(opened)


async def get(runtime: Runtime, upload_id: int, size: Size, start: int = 0) -> "GetResult":
    with _store(runtime) as store, suppress(FileNotFoundError):
        path = _path(upload_id, size)
        return await store.get_async(path, options={"range": {"offset": start}} if start else {})
    raise NotFound("file")


async def remove(runtime: Runtime, upload_ids: list[int]) -> None:
    for path in (_path(upload_id, size) for upload_id in upload_ids for size in Size):
        with _store(runtime) as store, suppress(FileNotFoundError):
            await store.delete_async(path)


async def remove_erased(runtime: Runtime, errand: RemoveFiles) -> None:
    """An erasure has made them due, and they do not wait for the next pruning."""
    async for _ in remove_due(runtime):
        pass


async def remove_due(runtime: Runtime) -> AsyncIterator[Counter[str]]:
    while True:
        async with transaction():
            due = await sql.LOCK_DUE.column(now=clock.settled(), size=_REMOVED_PER_BATCH)
            if not due:
                return
            await sql.SPARE_HELD.run(ids=due)
            ids = await sql.CONDEMN.column(ids=due)
        await remove(runtime, ids)
        async with transaction():
            await Upload.filter(id__in=ids).delete()
        yield Counter(uploads=len(ids))


def _path(upload_id: int, size: Size) -> str:
    return f"{upload_id % 1000:03}/{upload_id}.{size}"


@contextmanager
def _store(runtime: Runtime) -> Iterator[file_store.Store]:
    try:
        yield file_store.at(runtime.settings.uploads_location)
    except file_store.FAILURES as error:
        log.warning("The store of uploads failed: %s", file_store.why(error))
        raise Unavailable(
            "Files cannot be stored or read just now. Try again shortly.",
            reason="STORE_UNAVAILABLE",
        ) from error
