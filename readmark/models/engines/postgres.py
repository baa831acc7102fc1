"""PostgreSQL through asyncpg."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic
from typing import Any
from weakref import WeakSet

import asyncpg
from tortoise.backends.asyncpg.client import AsyncpgDBClient

from readmark.models.engines.base import Engine, Mode, Row
from readmark.models.engines.pool import WAIT_SECONDS, Pool

READERS = 5
WRITERS = 5
CONNECT_SECONDS = 5
# After this long without an answer, the server is asked whether it is still there.
DOUBT_SECONDS = 2
STATEMENT_SECONDS = 30

_WRITE_LOCK = 0x7265_6164_6D61_726B
_LIMITS = {
    "statement_timeout": f"{STATEMENT_SECONDS}s",
    "lock_timeout": f"{WAIT_SECONDS}s",
    # A server that hangs must not keep the others from posting.
    "idle_in_transaction_session_timeout": "60s",
}
_NO_LIMITS = "".join(f"SET LOCAL {name} = 0; " for name in _LIMITS)
_BEGIN = {
    Mode.SHARED: f"BEGIN; SELECT pg_advisory_xact_lock_shared({_WRITE_LOCK})",
    Mode.EXCLUSIVE: f"BEGIN; SELECT pg_advisory_xact_lock({_WRITE_LOCK})",
    Mode.BULK: f"BEGIN; {_NO_LIMITS}SELECT pg_advisory_xact_lock({_WRITE_LOCK})",
    Mode.SNAPSHOT: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
}
_SESSION = {
    "application_name": "readmark",
    "default_transaction_isolation": "read committed",
    # Planning and compiling cost more than running these short statements.
    "jit": "off",
    "plan_cache_mode": "force_generic_plan",
    **_LIMITS,
}
_OUTAGES = (
    OSError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.PostgresSystemError,
    asyncpg.TransactionRollbackError,
    asyncpg.LockNotAvailableError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.IdleInTransactionSessionTimeoutError,
    # Another server has just migrated the database.
    asyncpg.InvalidCachedStatementError,
    # The server said goodbye while the connection was idle.
    asyncpg.InternalClientError,
)


def _rows(match: re.Match[str]) -> str:
    names = match[2].replace(",", " ").split()
    arrays = ", ".join(f"CAST({match[1]}__{i} AS BIGINT[])" for i in range(len(names)))
    return f"(SELECT * FROM unnest({arrays}) AS given({', '.join(names)}))"


class PostgresEngine(Engine, AsyncpgDBClient):
    def __init__(self, url: str, **options: Any) -> None:
        super().__init__(**options)
        self.url = url
        self.readers = Pool(READERS, self._connect, self)
        self.writers = Pool(WRITERS, self._connect, self)
        self._without_limit: WeakSet[Any] = WeakSet()
        self._watchdog: asyncio.Task[None] | None = None

    async def create_connection(self, with_db: bool) -> None:
        await self.readers.open(1)
        self._watchdog = asyncio.create_task(self._watch())

    async def close(self) -> None:
        if self._watchdog:
            self._watchdog.cancel()
            await asyncio.wait([self._watchdog])
        await super().close()

    async def _connect(self) -> Any:
        return await asyncpg.connect(
            self.url,
            timeout=CONNECT_SECONDS,
            statement_cache_size=512,
            max_cached_statement_lifetime=0,
            server_settings=_SESSION,
        )

    def is_open(self, connection: Any) -> bool:
        return not connection.is_closed()

    async def disconnect(self, connection: Any) -> None:
        """asyncpg first cancels the running statement, and drops the socket if that fails."""
        with suppress(*_OUTAGES):
            await connection.close(timeout=CONNECT_SECONDS)

    recover = disconnect

    async def _watch(self) -> None:
        """A frozen server or a cut network closes no socket, so nothing else would end the wait."""
        while True:
            await asyncio.sleep(DOUBT_SECONDS / 2)
            lost = [
                connection
                for connection in self._waiting_for(STATEMENT_SECONDS + CONNECT_SECONDS)
                if connection not in self._without_limit
            ]
            if self._waiting_for(DOUBT_SECONDS) and not await self._is_there():
                lost = self._waiting_for(DOUBT_SECONDS)
            if lost:
                for connection in *lost, *self.readers.idle, *self.writers.idle:
                    if self.is_open(connection):
                        connection.terminate()

    def _waiting_for(self, seconds: float) -> list[Any]:
        long_ago = monotonic() - seconds
        return [connection for connection, at in self.asked_at.items() if at < long_ago]

    async def _is_there(self) -> bool:
        try:
            await self.disconnect(await self._connect())
        except Exception as error:
            # A refusal, such as for too many connections, is an answer too.
            return not isinstance(error, OSError)
        return True

    def compile(self, portable: str) -> str:
        text = re.sub(r"ROWS\((:\w+) AS ([^)]+)\)", _rows, portable)
        text = re.sub(r"\bNOT IN (:\w+)", r"<> ALL(\1)", text)
        return re.sub(r"\bIN (:\w+)", r"= ANY(\1)", text)

    def placeholder(self, number: int) -> str:
        return f"${number}"

    async def run(self, connection: Any, statement: str, values: list[Any]) -> Sequence[Row]:
        rows: Sequence[Row] = await connection.fetch(statement, *values)
        return rows

    async def begin(self, connection: Any, mode: Mode) -> None:
        if mode is Mode.BULK:
            self._without_limit.add(connection)
        await connection.execute(_BEGIN[mode])

    async def commit(self, connection: Any) -> bool:
        outcome: str = await connection.execute("COMMIT")
        self._without_limit.discard(connection)
        return outcome == "COMMIT"

    async def roll_back(self, connection: Any) -> None:
        self._without_limit.discard(connection)
        await connection.execute("ROLLBACK")

    def is_outage(self, connection: Any, error: BaseException) -> bool:
        return isinstance(error, _OUTAGES) or not self.is_open(connection)

    async def table_names(self) -> set[str]:
        query = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
        return {name for (name,) in await self.fetch(query, [])}

    async def insert_rows(self, table: str, columns: list[str], rows: Sequence[Row]) -> None:
        async with self.acquire_connection() as connection:
            await connection.copy_records_to_table(table, columns=columns, records=rows)

    async def last_id(self, table: str, column: str) -> int:
        query = "SELECT pg_sequence_last_value(pg_get_serial_sequence($1, $2))"
        [(number,)] = await self.fetch(query, [table, column])
        return number or 0

    async def set_last_id(self, table: str, column: str, number: int) -> None:
        query = "SELECT setval(pg_get_serial_sequence($1, $2), $3)"
        await self.fetch(query, [table, column, number])


client_class = PostgresEngine
