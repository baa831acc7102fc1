"""Results as one long response: the graphql-sse protocol, and Apollo's multipart one."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from typing import NamedTuple

import orjson
from aiohttp import web

from readmark.gql.context import Caller
from readmark.gql.operations import Json, Operation, Refused
from readmark.server import callers
from readmark.server.keys import OPERATIONS
from readmark.services.changes.hub import Closing

HEARTBEAT_SECONDS = 15.0
# A client that takes no byte for this long is gone.
STALL_SECONDS = 60.0


class Framing(NamedTuple):
    content_type: str
    start: bytes
    event: Callable[[Json], bytes]
    heartbeat: bytes
    end: bytes


def _part(body: Json) -> bytes:
    # Clients take a part when they see the boundary after it, so that comes with it.
    return b"\r\nContent-Type: application/json\r\n\r\n%b\r\n--graphql" % orjson.dumps(body)


SSE = Framing(
    content_type="text/event-stream; charset=utf-8",
    start=b":\n\n",
    event=lambda result: b"event: next\ndata: %b\n\n" % orjson.dumps(result),
    heartbeat=b":\n\n",
    end=b"event: complete\ndata:\n\n",
)
MULTIPART = Framing(
    content_type='multipart/mixed; boundary="graphql"; subscriptionSpec="1.0"',
    start=b"\r\n--graphql",
    event=lambda result: _part({"payload": result}),
    heartbeat=_part({}),
    end=b"--\r\n",
)


def framing_for(accept: str) -> Framing | None:
    if "multipart/mixed" in accept and "subscriptionspec" in accept.lower():
        return MULTIPART
    return SSE if "text/event-stream" in accept else None


def refuse(refused: Refused) -> web.Response:
    """The protocol wants errors as an event, since EventSource shows no other body."""
    body = SSE.event({"errors": refused.errors}) + SSE.end
    return web.Response(body=body, headers={"Content-Type": SSE.content_type})


async def serve(
    request: web.Request, caller: Caller, operation: Operation, framing: Framing
) -> web.StreamResponse:
    response = web.StreamResponse(
        headers={
            "Content-Type": framing.content_type,
            "Cache-Control": "no-store, no-transform",
            "X-Accel-Buffering": "no",
        }
    )
    chunks = _chunks(request.app[OPERATIONS].stream(caller, operation), framing)
    async with aclosing(chunks):
        # The first result says who the visitor is, and so which cookie goes with the headers.
        first = await anext(chunks, b"")
        callers.set_cookie(request, response, caller)
        with suppress(ConnectionError):
            await response.prepare(request)
            try:
                await _write(response, framing.start + first)
                async for chunk in chunks:
                    await _write(response, chunk)
            except TimeoutError:
                if request.transport:
                    request.transport.abort()
    return response


async def _write(response: web.StreamResponse, chunk: bytes) -> None:
    async with asyncio.timeout(STALL_SECONDS):
        await response.write(chunk)


async def _chunks(
    results: AsyncGenerator[Json, None], framing: Framing
) -> AsyncGenerator[bytes, None]:
    """Asks for a result only when the last one has been written."""
    coming = asyncio.ensure_future(anext(results, None))
    try:
        while True:
            await asyncio.wait([coming], timeout=HEARTBEAT_SECONDS)
            if not coming.done():
                yield framing.heartbeat
            elif (result := coming.result()) is None:
                break
            else:
                yield framing.event(result)
                coming = asyncio.ensure_future(anext(results, None))
    except Refused as refused:
        yield framing.event({"errors": refused.errors})
    except Closing:
        return  # Without its end, a client reconnects.
    finally:
        coming.cancel()
        await asyncio.gather(coming, return_exceptions=True)
        await results.aclose()
    yield framing.end
