"""Files, which pass the same checks as any upload. Nobody sees one until something holds it."""

import asyncio
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from readmark.core import clock, limits, picture_sizes
from readmark.core.errors import BadInput
from readmark.importers import records
from readmark.importers.store import links, origins
from readmark.importers.store.job import Job
from readmark.importers.store.origins import Of, Origin
from readmark.models.database import transaction
from readmark.models.sql import importing as sql
from readmark.models.sql.imported_people import ImportedAuthor
from readmark.models.sql.uploads import RELEASE
from readmark.models.tables.importing import LeadsTo
from readmark.models.tables.people import AuthorKind
from readmark.models.tables.uploads import Holder, Upload
from readmark.services.uploads import addresses, receiving

_AT_ONCE = 2
# No marker has this id, and no quota.
_NOBODY = -1
_REFUSALS = {
    "FILE_EMPTY": "are empty",
    "FILE_TOO_LARGE": "are too large",
    "PICTURE_TOO_LARGE": "are too large",
    "PICTURE_BROKEN": "are damaged",
}


async def missing(job: Job, paths: Collection[str]) -> list[tuple[records.Upload, set[str]]]:
    """The source's files at these addresses that lead nowhere yet, each with all its addresses."""
    found: dict[str, tuple[records.Upload, set[str]]] = {}
    for path in sorted({*paths} - (await links.destinations(job, paths)).keys()):
        if (upload := job.source.upload(path)) and upload.key not in job.tried_uploads:
            found.setdefault(upload.key, (upload, {*upload.addresses}))[1].add(path)
    return list(found.values())


async def bring(job: Job, paths: Collection[str]) -> None:
    if not (wanted := await missing(job, paths)):
        return
    owners = await origins.authors(upload.owner for upload, _ in wanted)
    for start in range(0, len(wanted), _AT_ONCE):
        group = [_bring(job, *w, owners.get(w[0].owner)) for w in wanted[start : start + _AT_ONCE]]
        for ending in await asyncio.gather(*group, return_exceptions=True):
            if isinstance(ending, BaseException):
                raise ending


async def count(job: Job, paths: Collection[str]) -> None:
    """What `bring` would report."""
    for upload, _ in await missing(job, paths):
        job.tried_uploads.add(upload.key)
        if reason := _foreseen_refusal(upload.file):
            job.outcome.passed_over[f"files that {_REFUSALS[reason]}"] += 1
        else:
            job.outcome.added["uploads"] += 1


def _foreseen_refusal(file: Path) -> str | None:
    # Only a dry run needs the libraries.
    from readmark.core import pictures

    if not 0 < (size := file.stat().st_size) <= limits.UPLOAD_BYTES:
        return "FILE_TOO_LARGE" if size else "FILE_EMPTY"
    with file.open("rb") as opened:
        failure = picture_sizes.SIGNATURE.match(opened.read(16)) and pictures.failure_of(file)
    return {"too large": "PICTURE_TOO_LARGE", "broken": "PICTURE_BROKEN"}.get(str(failure))


async def hold(holder: Holder, held: Iterable[tuple[int, Collection[int]]]) -> None:
    """Takes each holder's id with its uploads."""
    if rows := [(upload_id, holder.value, id_) for id_, own in held for upload_id in own]:
        await sql.ATTACH.run(rows=rows)
        await sql.KEEP_UPLOADS.run(ids=list({row[0] for row in rows}))


async def release(holder: Holder, ids: list[int]) -> None:
    """Pruning removes their files, unless something else holds them."""
    if released := await sql.DETACH.column(holder=holder.value, ids=ids):
        await RELEASE.run(ids=released, span=clock.DAY)


async def _bring(
    job: Job, upload: records.Upload, paths: set[str], owner: ImportedAuthor | None
) -> None:
    if owner and owner.kind == AuthorKind.ERASED:
        return

    async def enter(upload_id: int, columns: dict[str, Any]) -> None:
        async with transaction():
            await Upload.create(
                id=upload_id,
                marker_id=(owner and owner.marker_id) or _NOBODY,
                payer_id=_NOBODY,
                created_at=min(upload.created_at, job.began_at),
                due_at=clock.now() + receiving.UNPOSTED_KEPT,
                **columns,
            )

    origin = (await origins.find(Of.UPLOAD, [upload.key])).get(upload.key)
    upload_id = origin and await sql.UPLOADS_AMONG.value(ids=[origin.target_id])
    if not upload_id:
        try:
            stored = await receiving.keep(job.runtime, upload.name, upload.file, upload.key, enter)
        except BadInput as refusal:
            job.tried_uploads.add(upload.key)
            why = _REFUSALS[str(refusal.extensions["reason"])]
            job.outcome.passed_over[f"files that {why}"] += 1
            return
        upload_id = addresses.id_in(stored.url) or 0
        job.outcome.added["uploads"] += 1
    # Only now, so that a run which is killed before its files are whole leaves no trace of it.
    async with job.write():
        await origins.note(Of.UPLOAD, {upload.key: Origin(upload_id)})
        await links.note(job, [(list(paths), LeadsTo.UPLOAD, upload_id)])
