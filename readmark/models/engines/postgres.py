"""PostgreSQL through asyncpg's pool."""

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import asyncpg
from tortoise.backends.asyncpg.client import AsyncpgDBClient

from readmark.models.engines.base import WAIT_SECONDS, Engine, Mode, Row

_POOL_SIZE = 10
_STATEMENT_SECONDS = 30
_WRITE_LOCK = 0x7265_6164_6D61_726B
_MIGRATION_LOCK = _WRITE_LOCK + 1
_BEGIN = {
    Mode.SHARED: f"BEGIN; SELECT pg_advisory_xact_lock_shared({_WRITE_LOCK})",
    Mode.EXCLUSIVE: f"BEGIN; SELECT pg_advisory_xact_lock({_WRITE_LOCK})",
    Mode.SNAPSHOT: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
}
_SESSION = {
    "application_name": "readmark",
    "default_transaction_isolation": "read committed",
    # Planning and compiling cost more than running these short statements.
    "jit": "off",
    "plan_cache_mode": "force_generic_plan",
    # A server that hangs must not keep the others from posting.
    "idle_in_transaction_session_timeout": "60s",
}
_OUTAGES = (
    OSError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.TransactionRollbackError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.IdleInTransactionSessionTimeoutError,
    asyncpg.InternalClientError,
)


def _rows(match: re.Match[str]) -> str:
    names = match[2].replace(",", " ").split()
    arrays = ", ".join(f"CAST({match[1]}__{i} AS BIGINT[])" for i in range(len(names)))
    return f"(SELECT * FROM unnest({arrays}) AS given({', '.join(names)}))"


async def _keep_session(_connection: object) -> None:
    """Nothing here changes a session, and asyncpg's own reset costs a round trip."""


class PostgresEngine(Engine, AsyncpgDBClient):
    def __init__(self, url: str, **options: Any) -> None:
        super().__init__(**options)
        self.url = url

    async def create_connection(self, with_db: bool) -> None:
        self._pool: Any = await asyncpg.create_pool(
            self.url,
            min_size=1,
            max_size=_POOL_SIZE,
            reset=_keep_session,
            timeout=WAIT_SECONDS,
            command_timeout=_STATEMENT_SECONDS,
            statement_cache_size=512,
            max_cached_statement_lifetime=0,
            server_settings=_SESSION,
        )

    def compile(self, portable: str) -> str:
        text = re.sub(r"ROWS\((:\w+) AS ([^)]+)\)", _rows, portable)
        text = re.sub(r"\bNOT IN (:\w+)", r"<> ALL(\1)", text)
        return re.sub(r"\bIN (:\w+)", r"= ANY(\1)", text)

    def placeholder(self, number: int) -> str:
        return f"${number}"

    async def run(self, connection: Any, statement: str, values: list[Any]) -> Sequence[Row]:
        rows: Sequence[Row] = await connection.fetch(statement, *values)
        return rows

    async def execute_many(self, query: str, values: list[Any]) -> None:
        async with self.transaction(Mode.SHARED), self.acquire_connection() as connection:
            await connection.executemany(query, values)

    async def borrow(self, writing: bool) -> Any:
        return await self._pool.acquire(timeout=WAIT_SECONDS)

    async def give_back(self, connection: Any) -> None:
        try:
            await self._pool.release(connection)
        except Exception as error:
            # The pool has dropped the broken connection, which is all there is to do.
            if not self.is_outage(error):
                raise

    async def begin(self, connection: Any, mode: Mode) -> None:
        await connection.execute(_BEGIN[mode])

    async def commit(self, connection: Any) -> None:
        await connection.execute("COMMIT")

    async def roll_back(self, connection: Any) -> None:
        try:
            await connection.execute("ROLLBACK", timeout=WAIT_SECONDS)
        except asyncpg.InterfaceError:
            pass  # The connection is closed, and its transaction has gone with it.
        except BaseException:
            connection.terminate()
            raise

    def is_outage(self, error: BaseException) -> bool:
        # asyncpg raises InterfaceError for a closed connection, and a subclass for a bad value.
        return isinstance(error, _OUTAGES) or type(error) is asyncpg.InterfaceError

    @asynccontextmanager
    async def migration_lock(self) -> AsyncIterator[None]:
        connection = await asyncpg.connect(self.url, timeout=WAIT_SECONDS)
        try:
            await connection.execute(f"SELECT pg_advisory_lock({_MIGRATION_LOCK})")
            yield
        finally:
            await connection.close()


client_class = PostgresEngine
