"""GraphQL over a WebSocket, in either subprotocol.

Strawberry's handlers share one context among a connection's operations, close the connection on
a syntax error and give their errors no code, so this one stands in their place.
"""

import asyncio
from contextlib import aclosing, suppress

import orjson
from aiohttp import WSCloseCode, WSMsgType, web

from readmark.core import limits
from readmark.core.errors import TooComplex
from readmark.gql.context import Caller
from readmark.gql.operations import Json, Operations, Refused, read_request, too_large
from readmark.server import direct, subprotocols
from readmark.server.connections import Connections
from readmark.server.keys import CONNECTIONS, OPERATIONS
from readmark.server.subprotocols import CURRENT, LEGACY, Violation
from readmark.services.changes.hub import Closing

HEARTBEAT_SECONDS = 20.0
# Clients of the legacy subprotocol hang up after 30 seconds without its own heartbeat.
KEEP_ALIVE_SECONDS = 12.0
INIT_SECONDS = 10.0
_FINISH_SECONDS = 15.0


async def serve(request: web.Request, caller: Caller) -> web.StreamResponse:
    socket = web.WebSocketResponse(
        protocols=list(subprotocols.BY_NAME),
        heartbeat=HEARTBEAT_SECONDS,
        timeout=2,
        # Room to read the id of a request that is too large, and so to answer it.
        max_msg_size=2 * limits.REQUEST_BYTES,
        # A compressor would take several times the rest of a connection's memory.
        compress=False,
    )
    caller.takes_cookie = False
    session = _Session(
        socket, request.transport, caller, request.app[OPERATIONS], request.app[CONNECTIONS]
    )
    closers = request.app[CONNECTIONS].closers
    closers.add(session.close_for_restart)
    try:
        with suppress(ConnectionError):
            await socket.prepare(request)
            socket.headers.clear()  # They are sent, and would be kept for hours.
            await session.run()
    finally:
        closers.discard(session.close_for_restart)
        if socket.exception() and request.transport:
            # Closing would wait for a dead client to take what is still unsent.
            request.transport.abort()
    return socket


class _Session:
    def __init__(
        self,
        socket: web.WebSocketResponse,
        transport: asyncio.Transport | None,
        caller: Caller,
        operations: Operations,
        connections: Connections,
    ) -> None:
        self._socket = socket
        self._transport = transport
        self._caller = caller
        self._operations = operations
        self._connections = connections
        self._subprotocol = CURRENT
        self._is_acknowledged = False
        self._keep_alive: asyncio.Task[None] | None = None
        self._running: dict[str, asyncio.Task[None]] = {}

    async def run(self) -> None:
        try:
            if not self._socket.ws_protocol:
                raise Violation(4406, f"Ask for the subprotocol {CURRENT.name} or {LEGACY.name}")
            self._subprotocol = subprotocols.BY_NAME[self._socket.ws_protocol]
            await self._receive()
        except Violation as violation:
            if self._subprotocol is LEGACY:
                error = {"message": violation.reason}
                await self._send({"type": "connection_error", "payload": error})
            await self._socket.close(code=violation.code, message=violation.reason.encode())
        finally:
            for task in filter(None, [self._keep_alive, *self._running.values()]):
                task.cancel()

    async def close_for_restart(self) -> None:
        """The hub has ended the subscriptions by now. What is left gets time to finish."""
        if self._running:
            await asyncio.wait(self._running.values(), timeout=_FINISH_SECONDS)
        if self._socket.prepared:
            await self._socket.close(code=WSCloseCode.GOING_AWAY, drain=False)

    async def _receive(self) -> None:
        try:
            async with asyncio.timeout(INIT_SECONDS) as deadline:
                async for frame in self._socket:
                    if frame.type is WSMsgType.ERROR:
                        return
                    await self._handle(frame.data)
                    del frame  # The next may be hours away.
                    if self._is_acknowledged:
                        deadline.reschedule(None)
        except TimeoutError:
            raise Violation(4408, "Connection initialisation timeout") from None

    async def _handle(self, data: str) -> None:
        message = _parse(data)
        id_, payload = message.get("id"), message.get("payload")
        match message.get("type"):
            case "connection_init":
                self._initialise(payload)
                await self._send({"type": "connection_ack"})
                if self._subprotocol is LEGACY:
                    self._keep_alive = asyncio.create_task(self._send_keep_alives())
            case "connection_terminate" if self._subprotocol is LEGACY:
                await self._socket.close()
            case "ping":
                await self._send({"type": "pong"})
            case "pong":
                pass
            case self._subprotocol.start if isinstance(id_, str) and isinstance(payload, dict):
                await self._start(id_, payload, len(data.encode()))
            case self._subprotocol.stop if isinstance(id_, str):
                self._stop(id_)
            case _:
                raise Violation(4400, "The message has no known type, or lacks its id or payload")

    def _initialise(self, payload: object) -> None:
        if self._is_acknowledged:
            raise Violation(4429, "Too many initialisation requests")
        token, caller = subprotocols.token_in(payload), self._caller
        if token is not None:
            caller.token, caller.by_cookie, caller.is_forgeable = token, False, False
        elif caller.is_forgeable:
            raise Violation(4403, "A cookie does not count from another site. Send a token")
        self._is_acknowledged = True

    async def _start(self, id_: str, payload: Json, size: int) -> None:
        if not self._is_acknowledged:
            raise Violation(4401, "Unauthorized")
        if self._subprotocol is LEGACY:
            # There, an id that is used again replaces its operation.
            self._stop(id_)
        if id_ in self._running:
            raise Violation(4409, "Subscriber for this id already exists")
        if size > limits.REQUEST_BYTES:
            await self._refuse(id_, too_large())
        elif len(self._running) >= limits.OPERATIONS_PER_SOCKET:
            message = f"A WebSocket runs {limits.OPERATIONS_PER_SOCKET} operations. End one first."
            await self._refuse(id_, TooComplex(message))
        else:
            self._running[id_] = asyncio.create_task(self._run_operation(id_, payload, size))
            # A mutation that has begun runs to its end, even if the next frame is a close.
            await asyncio.sleep(0)

    def _stop(self, id_: str) -> None:
        if task := self._running.pop(id_, None):
            task.cancel()

    async def _refuse(self, id_: str, error: TooComplex) -> None:
        errors = Refused.because(error).errors
        await self._send(*subprotocols.refusal(self._subprotocol, id_, errors))

    async def _run_operation(self, id_: str, payload: Json, size: int) -> None:
        with suppress(ConnectionError, Closing):
            type_ = self._subprotocol.result
            try:
                with self._connections.holding(self._caller.client.address, size):
                    operation = await self._operations.prepare_in_turn(
                        self._caller, read_request(payload)
                    )
                    del payload
                    send = direct.to_websocket(self._transport, self._socket, id_, type_)
                    results = self._operations.stream(self._caller, operation, send)
                    async with aclosing(results):
                        async for result in results:
                            await self._send(
                                {"id": id_, "type": type_, "payload": result},
                                can_refuse=not operation.is_mutation,
                            )
                            del result  # A stream may be idle for hours.
                last: list[Json] = [{"id": id_, "type": "complete"}]
            except (ConnectionError, Closing):
                raise
            except Exception as error:
                last = subprotocols.refusal(self._subprotocol, id_, Refused.of(error).errors)
            finally:
                # Before the last message, after which the client may use the id again.
                if self._running.get(id_) is asyncio.current_task():
                    del self._running[id_]
            await self._send(*last)

    async def _send_keep_alives(self) -> None:
        with suppress(ConnectionError):
            while True:
                await self._send({"type": "ka"})
                await asyncio.sleep(KEEP_ALIVE_SECONDS)

    async def _send(self, *messages: Json, can_refuse: bool = False) -> None:
        """Waits while the client is not reading, which is what holds its stream back."""
        for message in messages:
            data = self._connections.unsent.pack(
                self._transport, self._caller, message, can_refuse=can_refuse
            )
            await self._socket.send_frame(data, WSMsgType.TEXT)


def _parse(data: object) -> Json:
    with suppress(orjson.JSONDecodeError):
        if isinstance(data, str) and isinstance(message := orjson.loads(data), dict):
            return message
    raise Violation(4400, "A message must be a JSON object in a text frame")
