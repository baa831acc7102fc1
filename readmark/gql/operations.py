"""Runs operations for every transport, and words their errors."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable, Coroutine
from contextlib import aclosing
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast

import graphql
import strawberry
from graphql import DocumentNode, ExecutionResult, GraphQLError, OperationType
from strawberry.execution.is_awaitable import optimized_is_awaitable
from strawberry.utils.await_maybe import await_maybe

from readmark.core import limits
from readmark.core.errors import BadInput, Forbidden, RateLimited, ReadmarkError, TooComplex
from readmark.core.fair import metering, pacing
from readmark.core.fair.shares import hold_back
from readmark.gql import export
from readmark.gql.context import Caller, Context
from readmark.gql.documents import Documents, InvalidDocument
from readmark.gql.executor import ColumnExecutor
from readmark.gql.persisted import PersistedQueries, hash_in
from readmark.services.base.rate_limits import Action
from readmark.services.changes.hub import Closing
from readmark.services.changes.shortcuts import SendAtOnce

log = logging.getLogger(__name__)

T = TypeVar("T")
Json = dict[str, Any]

# Clients send these by themselves as people read. Any other mutation counts as a change.
_UNCOUNTED = {"startVisit", "markRead", "markDelivered", "__typename"}

_INTERNAL: Json = {
    "message": "The server failed. Try again, and tell its operator if that does not help.",
    "extensions": {"code": "INTERNAL", "reason": "INTERNAL"},
}


class Request(NamedTuple):
    # Empty where `query_hash` stands for it.
    query: str
    variables: Json | None = None
    operation_name: str | None = None
    query_hash: str | None = None


class Operation(NamedTuple):
    request: Request
    document: DocumentNode
    kind: OperationType
    # The names of its top fields.
    fields: list[str]

    @property
    def is_mutation(self) -> bool:
        return self.kind is OperationType.MUTATION


class Refused(Exception):
    """The request was not executed."""

    def __init__(self, errors: list[Json]) -> None:
        self.errors = errors

    @classmethod
    def because(cls, error: ReadmarkError) -> "Refused":
        return cls([{"message": str(error), "extensions": error.extensions}])

    @classmethod
    def of(cls, error: Exception) -> "Refused":
        """For a transport's last resort, so that the client is answered whatever went wrong."""
        if isinstance(error, cls):
            return error
        log.error("A request failed", exc_info=error)
        return cls([_INTERNAL])


def too_large() -> TooComplex:
    return TooComplex(f"Send a request of at most {limits.REQUEST_BYTES:,} bytes.")


def read_request(given: object) -> Request:
    """Checks the parameters that a client sent, whichever transport brought them."""
    if not isinstance(given, dict):
        raise Refused.because(
            BadInput("query", "MALFORMED_REQUEST", "Send one JSON object with a query in it.")
        )
    query_hash = hash_in(given.get("extensions"))
    for name, kind, wanted in (
        ("query", str | None if query_hash else str, "a string"),
        ("variables", dict | None, "an object"),
        ("operationName", str | None, "a string"),
        ("extensions", dict | None, "an object"),
    ):
        if not isinstance(given.get(name), kind):
            raise Refused.because(BadInput(name, "MALFORMED_REQUEST", f"Send {name} as {wanted}."))
    query, operation_name = given.get("query") or "", given.get("operationName") or None
    return Request(query, given.get("variables"), operation_name, query_hash)


class Operations:
    def __init__(
        self, schema: strawberry.Schema, executor: type[graphql.Executor[Any]] = ColumnExecutor
    ) -> None:
        if schema.extensions or schema.directives:
            raise TypeError(
                "Operations go straight to graphql-core, which would skip the schema's extensions "
                "and directives. Use a field extension."
            )
        self._schema = schema._schema
        self._documents = Documents(self._schema)
        self._persisted = PersistedQueries()
        self._executor = executor
        self._mutations: set[asyncio.Task[Json]] = set()

    def prepare(self, request: Request) -> Operation:
        try:
            text = request.query
            if request.query_hash and not text:
                text = self._persisted.recall(request.query_hash)
            document, operation, cost = self._documents.prepare(
                text, request.operation_name, request.variables
            )
        except InvalidDocument as invalid:
            raise Refused([_request_error(error, "query") for error in invalid.errors]) from None
        except ReadmarkError as error:
            raise Refused.because(error) from None
        if request.query_hash and request.query:
            self._persisted.remember(text)
        # A stream keeps its operation, and need not keep the text.
        return Operation(request._replace(query=""), document, operation.operation, cost.roots)

    async def prepare_in_turn(self, caller: Caller, request: Request) -> Operation:
        """A text that is new to this process takes time to check, which is the caller's."""
        if not request.query or self._documents.knows(request.query):
            return self.prepare(request)

        async def check() -> Operation:
            return self.prepare(request)

        return await _within_share(caller, check)

    async def execute(self, caller: Caller, operation: Operation) -> Json:
        """A query or a mutation. Raises Refused where its variables do not fit."""
        start = partial(self._execute, caller, operation)
        if not operation.is_mutation:
            return await _within_share(caller, start)
        if caller.is_forgeable:
            message = "A cookie does not count from another site's page. Send a bearer token."
            raise Refused.because(Forbidden("CROSS_SITE_COOKIE", message))
        # A client may leave as soon as it has sent a read.
        task = asyncio.create_task(_within_share(caller, start, can_stop=False))
        self._mutations.add(task)
        task.add_done_callback(self._mutations.discard)
        return await asyncio.shield(task)

    async def stream(
        self, caller: Caller, operation: Operation, send_at_once: SendAtOnce | None = None
    ) -> AsyncGenerator[Json, None]:
        """Any operation. Raises Refused before its first result, or Closing at any time.

        While it is asked for a later result, events may go to `send_at_once` instead.
        """
        if operation.kind is not OperationType.SUBSCRIPTION:
            yield await self.execute(caller, operation)
            return
        events = await _within_share(
            caller, partial(self._subscribe, caller, operation, send_at_once)
        )
        if isinstance(events, ExecutionResult):
            raise Refused(_response(caller, events)["errors"])
        async with aclosing(events):
            try:
                while event := await _run(caller, partial(self._next, caller, operation, events)):
                    yield _response(caller, event)
                    if event.errors:
                        # Later cursors would pass over what this event failed to tell.
                        return
                    del event  # A stream may be idle for hours.
            except (Closing, Refused):
                raise
            except Exception as error:
                located = GraphQLError(str(error), original_error=error)
                yield {"data": None, "errors": [_field_error(caller, located)]}

    async def finish_mutations(self) -> None:
        await asyncio.gather(*self._mutations, return_exceptions=True)

    async def _subscribe(
        self, caller: Caller, operation: Operation, send_at_once: SendAtOnce | None
    ) -> Any:
        """`graphql.subscribe` would keep an executor, a sixth of a subscriber's memory."""
        executor = self._build(operation, Context(caller, send_at_once))
        if isinstance(executor, list):
            return ExecutionResult(None, executor)
        return await await_maybe(graphql.create_source_event_stream(executor))

    async def _next(
        self, caller: Caller, operation: Operation, events: AsyncGenerator[object, None]
    ) -> ExecutionResult | None:
        if (event := await anext(events, None)) is None:
            return None
        await pacing.pause()
        return await _result_of(self._build(operation, Context(caller), event))

    async def _execute(self, caller: Caller, operation: Operation) -> Json:
        if operation.is_mutation:
            # All before the first is stored, so that a refusal leaves nothing half done.
            for name in operation.fields:
                if name not in _UNCOUNTED:
                    limiter, address = caller.runtime.limiter, caller.client.address
                    await limiter.spend(Action.CHANGE, caller.token, address)
        context = Context(caller)
        try:
            with caller.runtime.meter.operations.time():
                result = await _result_of(self._build(operation, context))
        finally:
            context.release()
        if any(isinstance(error.original_error, RateLimited) for error in result.errors or ()):
            await hold_back(metering.current)
        return _response(caller, result)

    def _build(self, operation: Operation, context: Context, event: object = None) -> Any:
        """An executor, or the errors of variables that do not fit."""
        return self._executor.build(
            self._schema,
            operation.document,
            event,
            context,
            operation.request.variables,
            operation.request.operation_name,
            is_awaitable=cast("Any", optimized_is_awaitable),
        )


async def _result_of(executor: Any) -> ExecutionResult:
    if isinstance(executor, list):
        return ExecutionResult(None, executor)
    result = executor.execute_operation()
    return result if isinstance(result, ExecutionResult) else cast("ExecutionResult", await result)


def _run(
    caller: Caller, start: Callable[[], Coroutine[Any, Any, T]], *, can_stop: bool = True
) -> Coroutine[Any, Any, T]:
    shares = caller.runtime.limiter.shares
    return shares.run(caller.client.address, caller.token, start, can_stop=can_stop)


async def _within_share(
    caller: Caller, start: Callable[[], Coroutine[Any, Any, T]], *, can_stop: bool = True
) -> T:
    try:
        return await _run(caller, start, can_stop=can_stop)
    except (RateLimited, TooComplex) as error:
        _count_error(caller, error.code)
        raise Refused.because(error) from None


def _response(caller: Caller, result: ExecutionResult) -> Json:
    if not result.errors:
        return {"data": result.data}
    if result.errors[0].path is None:
        raise Refused([_request_error(error, "variables") for error in result.errors])
    return {"data": result.data, "errors": [_field_error(caller, e) for e in result.errors]}


def _request_error(error: GraphQLError, field: str) -> Json:
    cause = BadInput(field, "MALFORMED_REQUEST", error.message)
    return {**error.formatted, "extensions": cause.extensions}


def _field_error(caller: Caller, error: GraphQLError) -> Json:
    cause = error.original_error
    if isinstance(cause, ReadmarkError):
        # They would keep all that was loaded in a cycle, until the collector comes by.
        cause.__traceback__ = cause.__context__ = error.__traceback__ = error.__context__ = None
        worded = {**error.formatted, "extensions": export.spelled("", cause.extensions)}
    elif cause is None or (isinstance(cause, GraphQLError) and _is_about_input(cause)):
        worded = _request_error(error, "variables")
    else:
        log.error("An operation failed at %s", error.path, exc_info=cause)
        worded = {**error.formatted, **_INTERNAL}
    _count_error(caller, worded["extensions"]["code"])
    return worded


def _count_error(caller: Caller, code: str) -> None:
    counts = caller.runtime.meter.errors
    counts[code] = counts.get(code, 0) + 1


def _is_about_input(error: GraphQLError) -> bool:
    """Such as null for a required argument. Errors about a result point at no part of the query."""
    return bool(error.nodes)
