"""Serves the application on a socket, and stops without cutting a request short."""

import asyncio
import gc
import multiprocessing
import signal
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import web

from readmark.server.keys import CONNECTIONS
from readmark.server.listening import BACKLOG
from readmark.server.protocol import HttpProtocol

FINISH_SECONDS = 20.0


@asynccontextmanager
async def serving(app: web.Application, listener: socket.socket) -> AsyncIterator[None]:
    runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=1)
    await runner.setup()
    # The collector would otherwise run inside most requests, and walk the schema now and then.
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)
    manager = runner.server
    assert manager is not None
    acceptor = await asyncio.get_running_loop().create_server(
        lambda: HttpProtocol(manager), sock=listener, backlog=BACKLOG
    )
    try:
        yield
    finally:
        acceptor.close()
        # aiohttp's own shutdown stops reading at once, which strands a body that is on its way.
        with suppress(TimeoutError):
            async with asyncio.timeout(FINISH_SECONDS):
                await asyncio.gather(app[CONNECTIONS].finish(), app.shutdown())
        for connection in manager.connections:
            if connection.transport and connection.transport.get_write_buffer_size():
                connection.transport.abort()
        await runner.cleanup()


def stop_request() -> asyncio.Event:
    """Set by SIGTERM, by Ctrl-C, and in a worker by the end of its parent."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in signal.SIGTERM, signal.SIGINT:
        loop.add_signal_handler(number, stop.set)
    if parent := multiprocessing.parent_process():

        def on_orphaned() -> None:
            loop.remove_reader(parent.sentinel)
            stop.set()

        loop.add_reader(parent.sentinel, on_orphaned)
    return stop
