"""What both engines provide beyond a Tortoise client."""

import asyncio
import logging
import random
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from enum import Enum, auto
from time import monotonic, thread_time
from typing import Any

from readmark.core.errors import Unavailable
from readmark.core.fair import metering
from readmark.models.engines.pool import Pool

log = logging.getLogger(__name__)
# A command that sets up no log reports an outage itself, in one line.
log.addHandler(logging.NullHandler())

# Read by position or by column name, and unpacked like a tuple.
Row = Any

_SECONDS_BETWEEN_WARNINGS = 10
# A statement that takes longer has more likely met a lock or a stall than done that much.
_MOST_CHARGED_SECONDS = 1.0
_SAMPLE_STEP = 8


class Mode(Enum):
    SHARED = auto()
    """An ordinary write."""
    EXCLUSIVE = auto()
    """A write that no other write overlaps."""
    BULK = auto()
    """EXCLUSIVE with no time limit, for migrations and copies."""
    SNAPSHOT = auto()
    """Reads that all see one moment."""
    ALONE = auto()
    """A statement by itself, where a pooler needs a transaction around it."""


class Engine(ABC):
    """Gives a transaction to the task that began it, and to no other.

    Tortoise keeps it in a context variable, from where tasks started inside would inherit it.
    """

    # Apart, so that reads go on while writes wait for a lock.
    readers: Pool
    writers: Pool

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.statement_count = 0
        self.outage_count = 0
        # Set by a full or read-only database, until the readiness check has written to it.
        self.has_refused_write = False
        # Since when each connection has been waiting for an answer.
        self.asked_at: dict[Any, float] = {}
        self._transactions: dict[asyncio.Task[Any] | None, Any] = {}
        self._next_warning = 0.0

    @abstractmethod
    async def create_connection(self, with_db: bool) -> None: ...

    @abstractmethod
    def compile(self, portable: str) -> str:
        """Spell the shorthands of `models.database.Sql` for this database."""

    @abstractmethod
    def placeholder(self, number: int) -> str: ...

    @abstractmethod
    async def run(self, connection: Any, statement: str, values: list[Any]) -> Sequence[Row]: ...

    @abstractmethod
    async def begin(self, connection: Any, mode: Mode) -> None: ...

    @abstractmethod
    async def commit(self, connection: Any) -> bool:
        """False where the database had given the transaction up after an error."""

    @abstractmethod
    async def roll_back(self, connection: Any) -> None: ...

    @abstractmethod
    def is_outage(self, connection: Any, error: BaseException) -> bool: ...

    @abstractmethod
    def note_outage(self, connection: Any, error: BaseException) -> None: ...

    @abstractmethod
    async def is_read_only(self) -> bool: ...

    @abstractmethod
    async def table_names(self) -> set[str]: ...

    @abstractmethod
    async def insert_rows(self, table: str, columns: list[str], rows: Sequence[Row]) -> None: ...

    @abstractmethod
    async def last_id(self, table: str, column: str) -> int:
        """The highest number that the column was ever given, also for a row that is gone."""

    @abstractmethod
    async def set_last_id(self, table: str, column: str, number: int) -> None: ...

    async def close(self) -> None:
        await asyncio.gather(self.readers.close(), self.writers.close())

    @property
    def in_transaction(self) -> bool:
        return asyncio.current_task() in self._transactions

    def acquire_connection(self) -> Any:
        """Tortoise calls this once for each statement, as `fetch` does."""
        self.statement_count += 1
        return _Statement(self, self._transactions.get(asyncio.current_task()))

    async def fetch(self, statement: str, values: list[Any]) -> Sequence[Row]:
        async with self.acquire_connection() as connection:
            if (work := metering.current) and work.task and not self.in_transaction:
                # One field's refusal does not stop its siblings, which wait here for their turn.
                work.refuse_too_much_text()
            rows = await self.run(connection, statement, values)
        if len(rows) >= _SAMPLE_STEP and metering.current and not self.in_transaction:
            metering.current.count_text(_estimate_text(rows))
        return rows

    async def execute_many(self, query: str, values: list[Any]) -> None:
        async with self.transaction(Mode.SHARED), self.acquire_connection() as connection:
            await connection.executemany(query, values)

    @asynccontextmanager
    async def transaction(self, mode: Mode) -> AsyncIterator[Any]:
        """Inside another transaction of the same task, it is part of that one."""
        task = asyncio.current_task()
        if task in self._transactions:
            yield self
            return
        pool = self.readers if mode in (Mode.SNAPSHOT, Mode.ALONE) else self.writers
        connection = self._transactions[task] = await self.borrow(pool)
        is_clean = False
        try:
            # It waits for the locks of others.
            async with _Statement(self, connection, is_charged=False):
                await self.begin(connection, mode)
            yield self
            async with _Statement(self, connection):
                if not await self.commit(connection):
                    raise RuntimeError("The transaction went on after one of its statements failed")
            is_clean = True
        except Exception:
            with suppress(Unavailable):
                async with _Statement(self, connection):
                    await self.roll_back(connection)
                is_clean = True
            raise
        finally:
            del self._transactions[task]
            pool.give_back(connection, is_clean=is_clean)

    def _in_transaction(self) -> Any:
        return self.transaction(Mode.SHARED)

    async def borrow(self, pool: Pool) -> Any:
        try:
            return await pool.borrow()
        except Exception as error:
            raise self.unavailable(error) from error

    def unavailable(self, cause: BaseException) -> Unavailable:
        self.outage_count += 1
        if monotonic() >= self._next_warning:
            self._next_warning = monotonic() + _SECONDS_BETWEEN_WARNINGS
            log.warning("The database is not available: %s", cause)
        return Unavailable()


def _estimate_text(rows: Sequence[Row]) -> int:
    sample = rows[random.randrange(_SAMPLE_STEP) :: _SAMPLE_STEP]
    return _SAMPLE_STEP * sum([len(value) for row in sample for value in row if type(value) is str])


class _Statement:
    """A connection for one statement, in which an outage becomes `Unavailable`."""

    __slots__ = ("_connection", "_engine", "_is_borrowed", "_loop_seconds", "_work")

    def __init__(self, engine: Engine, held: Any, *, is_charged: bool = True) -> None:
        self._engine, self._connection, self._is_borrowed = engine, held, held is None
        self._work = metering.current if is_charged else None

    async def __aenter__(self) -> Any:
        engine = self._engine
        if self._is_borrowed:
            self._connection = await engine.borrow(engine.readers)
        engine.asked_at[self._connection] = monotonic()
        self._loop_seconds = thread_time() if self._work else 0.0
        return self._connection

    async def __aexit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        engine, connection = self._engine, self._connection
        running, took = len(engine.asked_at), monotonic() - engine.asked_at.pop(connection)
        if self._is_borrowed:
            engine.readers.give_back(connection, is_clean=error is None)
        if isinstance(error, Exception) and engine.is_outage(connection, error):
            engine.note_outage(connection, error)
            raise engine.unavailable(error) from error
        if self._work:
            # A busy event loop is late to take the answer, and statements slow each other down.
            waited = max(0.0, took - (thread_time() - self._loop_seconds))
            self._work.waited(min(waited / running, _MOST_CHARGED_SECONDS))
