"""The aiohttp application, and the tasks that live as long as it does."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial

from aiohttp import web

from readmark.core import limits
from readmark.gql.operations import Operations
from readmark.jobs import (
    badge_changes,
    ban_ends,
    deliveries,
    mailing,
    outbox,
    schedule,
    scratch,
    search_index,
    statistics,
)
from readmark.live.redis import is_cancelled
from readmark.schema import schema
from readmark.server import endpoint, health, installing, origins, pages, unsubscribing, uploads
from readmark.server.connections import Connections
from readmark.server.keys import CONNECTIONS, HUB, OPERATIONS, RUNTIME
from readmark.services.base.runtime import Runtime
from readmark.services.changes.hub import Hub

log = logging.getLogger(__name__)

Background = Callable[[Runtime], Awaitable[None]]

JOBS: tuple[Background, ...] = (
    badge_changes.run_forever,
    ban_ends.run_forever,
    deliveries.run_forever,
    mailing.run_forever,
    outbox.run_forever,
    schedule.run_forever,
    scratch.run_forever,
    search_index.run_forever,
    statistics.run_forever,
)


def create_app(runtime: Runtime, background: tuple[Background, ...] = JOBS) -> web.Application:
    app = web.Application(client_max_size=limits.REQUEST_BYTES)
    app[RUNTIME] = runtime
    app[HUB] = hub = Hub(runtime)
    app[OPERATIONS] = Operations(schema)
    app[CONNECTIONS] = Connections(cap_addresses=runtime.settings.rate_limits)
    app.router.add_route("*", "/graphql", endpoint.handle)
    health.add_routes(app)
    installing.add_routes(app)
    unsubscribing.add_routes(app)
    uploads.add_routes(app)
    pages.add_routes(app)
    app.on_response_prepare.append(origins.add_cors_headers)
    app.on_shutdown.append(_end_streams)
    loops: list[Callable[[], Awaitable[None]]] = [hub.run, runtime.bus.run]
    loops += [partial(job, runtime) for job in background]
    app.cleanup_ctx.append(partial(_run_beside, loops))
    return app


async def _run_beside(
    loops: list[Callable[[], Awaitable[None]]], app: web.Application
) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(_keep_running(loop)) for loop in loops]
    yield
    await app[OPERATIONS].finish_mutations()
    # Repeated, because redis-py can swallow a cancellation.
    while running := [task for task in tasks if task.cancel()]:
        await asyncio.wait(running, timeout=0.5)


async def _keep_running(loop: Callable[[], Awaitable[None]]) -> None:
    while not is_cancelled():
        try:
            await loop()
            return
        except Exception:
            log.exception("A background task failed and will start again")
            await asyncio.sleep(1)


async def _end_streams(app: web.Application) -> None:
    app[HUB].close()
    await asyncio.gather(*(close() for close in list(app[CONNECTIONS].closers)))
