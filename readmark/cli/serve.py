import asyncio
import logging
import signal
import socket
from typing import Annotated

import typer
from aiohttp import web

from readmark.app import create_app
from readmark.cli.base import cli, with_runtime
from readmark.core.errors import SetupError
from readmark.core.settings import load_settings
from readmark.services.runtime import Runtime


@cli.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
) -> None:
    """Migrate the database, then serve the forum and run its jobs."""
    logging.basicConfig(level=logging.INFO)
    settings = load_settings()
    try:
        listener = socket.create_server((host, port), backlog=4096)
    except OSError as error:
        raise SetupError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
    with_runtime(lambda runtime: _serve(runtime, listener), settings)


async def _serve(runtime: Runtime, listener: socket.socket) -> None:
    runner = web.AppRunner(create_app(runtime), handler_cancellation=True, access_log=None)
    await runner.setup()
    stop = asyncio.Event()
    for number in signal.SIGTERM, signal.SIGINT:
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await web.SockSite(runner, listener, backlog=4096).start()
    host, port = listener.getsockname()[:2]
    typer.echo(f"The forum is at http://{host}:{port}/")
    typer.echo(f"GraphiQL is at  http://{host}:{port}/graphql")
    await stop.wait()
    await runner.cleanup()
