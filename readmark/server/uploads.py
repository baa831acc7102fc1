"""`/uploads`: takes files in and gives them out, a piece at a time."""

import asyncio
import re
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote

from aiohttp import BodyPartReader, web
from aiohttp.http_exceptions import HttpProcessingError

from readmark.core import file_store, limits, scratch
from readmark.core.errors import BadInput, NotFound, ReadmarkError, Unauthenticated, Unavailable
from readmark.core.fair import pacing
from readmark.core.picture_sizes import Size
from readmark.gql.context import Caller
from readmark.gql.operations import Refused
from readmark.models.sql.uploads import UploadRow
from readmark.server import callers, old_addresses
from readmark.server.keys import CONNECTIONS, RUNTIME
from readmark.services.base import identify
from readmark.services.uploads import addresses, fetching, receiving, storage

# How long a client may send or take nothing, and how long its whole upload may last.
STALL_SECONDS = 60.0
_UPLOAD_SECONDS = 3600
_PIECE = 256 * 1024
# The most that a form may hold besides its file.
_FORM_BYTES = 64 * 1024
_STATUS = {
    "UNAUTHENTICATED": 401,
    "FORBIDDEN": 403,
    "NOT_FOUND": 404,
    "FILE_TOO_LARGE": 413,
    "RATE_LIMITED": 429,
    "UNAVAILABLE": 503,
}
# How aiohttp says that a form is broken.
_BROKEN = ValueError, AssertionError, RuntimeError, HttpProcessingError, web.RequestPayloadError

_Handler = Callable[[web.Request, Caller], Awaitable[web.StreamResponse]]


def add_routes(app: web.Application) -> None:
    app.router.add_post("/uploads", partial(_answer, _receive))
    app.router.add_get("/uploads/{id:.*}", partial(_answer, _send_in_turn))
    for path in "/uploads", "/uploads/{id:.*}":
        app.router.add_options(path, _allow)
    app.router.add_get("/favicon.ico", _icon)


async def _allow(request: web.Request) -> web.Response:
    return web.Response(status=204)


async def _icon(request: web.Request) -> web.Response:
    visitor = await identify.untracked(request.app[RUNTIME], callers.caller_of(request).client)
    if address := visitor.site.icon_url:
        raise web.HTTPFound(address)
    raise web.HTTPNotFound


async def _answer(handle: _Handler, request: web.Request) -> web.StreamResponse:
    # A link on another site may open a file with the cookie, as it may a page.
    is_opened = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    caller, connections = callers.caller_of(request, is_page=is_opened), request.app[CONNECTIONS]
    caller.gets_credential = caller.takes_cookie = False
    refusal = connections.refusal(caller.client.address)
    connections.add(caller.client.address)
    try:
        if refusal:
            raise refusal
        return await handle(request, caller)
    except ReadmarkError as error:
        status = _STATUS.get(str(error.extensions["reason"])) or _STATUS.get(error.code, 400)
        errors = Refused.because(error).errors
    except Exception as error:
        status, errors = 500, Refused.of(error).errors
    finally:
        connections.remove(caller.client.address)
    return web.json_response(
        {"errors": errors}, status=status, headers={"Cache-Control": "no-store"}
    )


async def _receive(request: web.Request, caller: Caller) -> web.StreamResponse:
    visitor = await caller.identify()
    sender = visitor.as_sender()
    async with receiving.admitted(visitor), _scratch_file() as file:
        if (request.content_length or 0) > limits.UPLOAD_BYTES + _FORM_BYTES:
            raise receiving.too_large()
        stored = await receiving.store(sender, await _spool(request, file), file)
    answer = stored._asdict() | {"isPicture": stored.is_picture, "markdown": stored.markdown}
    return web.json_response(answer, status=201, headers={"Cache-Control": "no-store"})


@asynccontextmanager
async def _scratch_file() -> AsyncIterator[Path]:
    try:
        async with scratch.folder() as folder:
            yield folder / "sent"
    except OSError as error:
        message = "The server has no room for this file just now."
        raise Unavailable(message, reason="STORE_UNAVAILABLE") from error


async def _spool(request: web.Request, file: Path) -> str:
    """Writes the form's file to the disk, and returns its name."""
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            if request.content_type != "multipart/form-data":
                raise ValueError("It is no form.")
            form = await request.multipart()
            async with asyncio.timeout(STALL_SECONDS):
                part = await form.next()
                while isinstance(part, BodyPartReader) and part.name != "file":
                    async for _ in _pieces(request, part):
                        pass
                    part = await form.next()
            if not isinstance(part, BodyPartReader):
                raise ValueError("It has no file.")
            with file.open("wb") as spool:
                async for piece in _pieces(request, part):
                    await asyncio.to_thread(spool.write, piece)
            # Only the boundary after it shows that the file is whole.
            async with asyncio.timeout(STALL_SECONDS):
                await form.next()
            return unquote(part.filename or "")
    except (*_BROKEN, TimeoutError, ConnectionError):
        message = "Send a whole multipart/form-data body, with the file in the field `file`."
        raise BadInput("file", "MALFORMED_REQUEST", message) from None


async def _pieces(request: web.Request, part: BodyPartReader) -> AsyncIterator[bytes]:
    while not part.at_eof():
        async with asyncio.timeout(STALL_SECONDS):
            piece = await part.read_chunk(_PIECE)
        if request.content.total_bytes > limits.UPLOAD_BYTES + _FORM_BYTES:
            raise receiving.too_large()
        yield piece


async def _send_in_turn(request: web.Request, caller: Caller) -> web.StreamResponse:
    """Only the address's share counts: a page shows many pictures, often without a credential."""
    shares, address = caller.runtime.limiter.shares, caller.client.address
    start = partial(_send, request, caller)
    return await shares.run(address, (address, request.path), start, can_stop=False)


async def _send(request: web.Request, caller: Caller) -> web.StreamResponse:
    upload_id, asked = addresses.id_in(request.path), request.query.get("size", Size.FULL)
    if upload_id is None:
        return web.Response(status=301, headers={"Location": await old_addresses.today(request)})
    if asked not in list(Size):
        raise NotFound("file")
    try:
        visitor = await caller.identify()
    except Unauthenticated:
        visitor = await identify.untracked(caller.runtime, caller.client)
    size = Size(asked)
    upload = await fetching.require(visitor, upload_id, size, request.query.get("pass"))
    response = web.StreamResponse(headers=_headers(upload, size))
    if request.headers.get("If-None-Match", "").removeprefix("W/") == response.headers["ETag"]:
        return web.Response(status=304, headers=response.headers)
    start = _resumed_at(request, upload)
    found = await storage.get(caller.runtime, upload_id, size, start)
    length = found.meta["size"]
    response.content_length = length - start
    if start:
        response.set_status(206)
        response.headers["Content-Range"] = f"bytes {start}-{length - 1}/{length}"
    await response.prepare(request)
    if request.method == "GET":
        await _write(request, response, found.stream(_PIECE))
    return response


async def _write(
    request: web.Request, response: web.StreamResponse, pieces: AsyncIterable[bytes]
) -> None:
    try:
        async for piece in pieces:
            async with asyncio.timeout(STALL_SECONDS):
                await response.write(bytes(piece))
            await pacing.pause()
    except file_store.FAILURES:
        # The headers are out, so only a broken connection can say that the file is not whole.
        if request.transport:
            request.transport.abort()


def _resumed_at(request: web.Request, upload: UploadRow) -> int:
    """A download that broke off can go on. Any other range gets the whole file."""
    found = re.fullmatch(r"bytes=([0-9]{1,12})-", request.headers.get("Range", ""))
    return int(found[1]) if found and not upload.media_type and int(found[1]) < upload.bytes else 0


def _headers(upload: UploadRow, size: Size) -> dict[str, str]:
    kind, name, manner = "application/octet-stream", upload.name, "attachment"
    if upload.media_type:
        kind, manner = upload.media_type if size is Size.FULL else "image/webp", "inline"
        # A file's name is not part of an avatar or a logo.
        stem = "picture" if size is Size.SQUARE else name.rpartition(".")[0] or name
        name = f"{stem}.{kind.removeprefix('image/')}"
    plain = re.sub(r"[^\w .()-]", "_", name, flags=re.ASCII)
    return {
        "Content-Type": kind,
        "Content-Disposition": f"{manner}; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}",
        "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
        # A browser keeps it, and asks each time whether it may still show it.
        "Cache-Control": "private, no-cache",
        "ETag": f'"{upload.id}.{size}"',
    }
