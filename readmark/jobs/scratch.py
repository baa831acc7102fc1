"""Removes what a killed process had received of its uploads. Each host has its own."""

import asyncio

from readmark.core import scratch
from readmark.services.base.runtime import Runtime

_LOOK_SECONDS = 60


async def run_forever(runtime: Runtime) -> None:
    while True:
        await asyncio.to_thread(scratch.remove_abandoned)
        await asyncio.sleep(_LOOK_SECONDS)
