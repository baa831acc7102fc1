"""Rebuilds the search index after an upgrade, or a change of the site's language."""

import asyncio
import time
from contextlib import suppress

from readmark.core.errors import Unavailable
from readmark.jobs.schedule import REST_FACTOR
from readmark.services.base.runtime import Runtime
from readmark.services.search.rebuilding import rebuild_batch

_LOOK_SECONDS = 5


async def run_forever(_runtime: Runtime) -> None:
    while True:
        rest, began = float(_LOOK_SECONDS), time.monotonic()
        with suppress(Unavailable):
            if await rebuild_batch():
                rest = min(rest, (time.monotonic() - began) * REST_FACTOR)
        await asyncio.sleep(rest)
