"""PostgreSQL through asyncpg."""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import cached_property
from typing import Any
from weakref import WeakSet

import asyncpg
from tortoise.backends.asyncpg.client import AsyncpgDBClient

from readmark.models.engines import postgres_address, postgres_watchdog
from readmark.models.engines.base import Engine, Mode, Row
from readmark.models.engines.pool import WAIT_SECONDS, Pool

READERS = 5
WRITERS = 5
STATEMENT_SECONDS = 30

_WRITE_LOCK = 0x7265_6164_6D61_726B
_LIMITS = {
    "statement_timeout": f"{STATEMENT_SECONDS}s",
    "lock_timeout": f"{WAIT_SECONDS}s",
    # A server that hangs must not keep the others from posting.
    "idle_in_transaction_session_timeout": "60s",
}
# Planning and compiling cost more than running these short statements.
_SETTINGS = {"jit": "off", "plan_cache_mode": "force_generic_plan", **_LIMITS}
_SESSION = _SETTINGS | {
    "default_transaction_isolation": "read committed",
    # A NAT forgets a connection that is silent for minutes.
    "tcp_keepalives_idle": "60",
}
_SET_SESSION = "".join(f"SET {name} = '{value}'; " for name, value in _SESSION.items())
_SET_LOCAL = "".join(f"SET LOCAL {name} = '{value}'; " for name, value in _SETTINGS.items())
_NO_LIMITS = "".join(f"SET LOCAL {name} = 0; " for name in _LIMITS)
_ORDINARY = "BEGIN ISOLATION LEVEL READ COMMITTED; "
# How each kind of transaction begins, and what it then waits for.
_BEGIN = {
    Mode.SHARED: (_ORDINARY, f"SELECT pg_advisory_xact_lock_shared({_WRITE_LOCK})"),
    Mode.EXCLUSIVE: (_ORDINARY, f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"),
    Mode.BULK: (_ORDINARY, f"{_NO_LIMITS}SELECT pg_advisory_xact_lock({_WRITE_LOCK})"),
    Mode.SNAPSHOT: ("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ", ""),
    Mode.ALONE: (_ORDINARY, ""),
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
    arrays = ", ".join(
        f"CAST(CAST({match[1]}__{i}__text AS TEXT) AS BIGINT[])" for i in range(len(names))
    )
    return f"(SELECT * FROM unnest({arrays}) AS given({', '.join(names)}))"


class PostgresEngine(Engine, AsyncpgDBClient):
    """Behind a pooler, settings and prepared statements last for one transaction only."""

    def __init__(self, url: str, **options: Any) -> None:
        super().__init__(**options)
        self.url = url
        self.readers = Pool(READERS, self.connect, self)
        self.writers = Pool(WRITERS, self.connect, self)
        self.is_pooled = False
        self.without_limit: WeakSet[Any] = WeakSet()
        # Those that wait for a pooler to answer their BEGIN.
        self.beginning: WeakSet[Any] = WeakSet()
        self._watchdog: asyncio.Task[None] | None = None

    @cached_property
    def address(self) -> postgres_address.Address:
        return postgres_address.parse(self.url)

    async def create_connection(self, with_db: bool) -> None:
        await self.readers.open(1)
        if (encoding := self.readers.idle[0].get_settings().server_encoding) != "UTF8":
            raise ValueError(f"its encoding is {encoding}. Use one made with ENCODING 'UTF8'")
        self._watchdog = asyncio.create_task(postgres_watchdog.watch(self))

    async def close(self) -> None:
        if self._watchdog:
            self._watchdog.cancel()
            await asyncio.wait([self._watchdog])
        await super().close()

    async def connect(self) -> Any:
        """To the first host that will do. One that will not is tried last from then on."""
        *others, last = urls = list(self.address.urls)
        for number, url in enumerate(others, 1):
            with suppress(*_OUTAGES, asyncpg.TargetServerAttributeNotMatched):
                return await self._connect_to(url)
            self.address.urls[:] = urls[number:] + urls[:number]
        try:
            return await self._connect_to(last)
        except asyncpg.TargetServerAttributeNotMatched:
            raise ConnectionError("no host fits target_session_attrs") from None

    async def _connect_to(self, url: str) -> Any:
        seconds, expects_pooler = self.address.connect_seconds, self.is_pooled
        connection = await asyncpg.connect(
            url,
            timeout=seconds,
            statement_cache_size=0 if expects_pooler else 512,
            max_cached_statement_lifetime=0,
        )
        if expects_pooler:
            return connection
        try:
            async with asyncio.timeout(seconds):
                # A pooler makes up the process id that it tells. This prepares no statement.
                is_mine = f"SELECT WHERE pg_backend_pid() = {connection.get_server_pid()}"
                if await connection.execute(is_mine) == "SELECT 1":
                    await connection.execute(_SET_SESSION)
                    return connection
        except BaseException:
            connection.terminate()
            raise
        connection.terminate()
        self.is_pooled = True
        return await self._connect_to(url)

    def is_open(self, connection: Any) -> bool:
        return not connection.is_closed()

    async def disconnect(self, connection: Any) -> None:
        """asyncpg first cancels the running statement, and drops the socket if that fails."""
        with suppress(*_OUTAGES):
            await connection.close(timeout=postgres_address.CONNECT_SECONDS)

    recover = disconnect

    def renew(self, *failed: Any) -> None:
        """Drop these connections, and the idle ones, which would fail in the same way."""
        for connection in *failed, *self.readers.idle, *self.writers.idle:
            if self.is_open(connection):
                connection.terminate()

    def acquire_connection(self) -> Any:
        if self.is_pooled and not self.in_transaction:
            return self._in_own_transaction()
        return super().acquire_connection()

    @asynccontextmanager
    async def _in_own_transaction(self) -> AsyncIterator[Any]:
        async with self.transaction(Mode.ALONE), self.acquire_connection() as connection:
            yield connection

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
            self.without_limit.add(connection)
        opening, locking = _BEGIN[mode]
        if self.is_pooled:
            self.beginning.add(connection)
            await connection.execute(opening + _SET_LOCAL)
            self.beginning.discard(connection)
            opening = ""
        if opening or locking:
            await connection.execute(opening + locking)

    async def commit(self, connection: Any) -> bool:
        outcome: str = await connection.execute("COMMIT")
        self.without_limit.discard(connection)
        return outcome == "COMMIT"

    async def roll_back(self, connection: Any) -> None:
        self.without_limit.discard(connection)
        await connection.execute("ROLLBACK")

    def is_outage(self, connection: Any, error: BaseException) -> bool:
        return isinstance(error, _OUTAGES) or not self.is_open(connection)

    def note_outage(self, connection: Any, error: BaseException) -> None:
        if isinstance(error, asyncpg.ReadOnlySQLTransactionError):
            # After a failover, the same address leads to another server.
            self.renew(connection)
        if isinstance(error, asyncpg.ReadOnlySQLTransactionError | asyncpg.DiskFullError):
            self.has_refused_write = True

    async def is_read_only(self) -> bool:
        query = "SELECT pg_is_in_recovery() OR current_setting('default_transaction_read_only')"
        [(is_read_only,)] = await self.fetch(f"{query} = 'on'", [])
        return bool(is_read_only)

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
