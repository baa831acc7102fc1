"""The order of an import."""

from readmark.importers.records import Outcome, Progress, Source
from readmark.services.base.runtime import Runtime


async def store(
    runtime: Runtime, source: Source, progress: Progress, *, dry_run: bool = False
) -> Outcome:
    raise NotImplementedError
