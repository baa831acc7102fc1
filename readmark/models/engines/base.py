"""What both engines provide beyond a Tortoise client."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from enum import Enum, auto
from typing import Any

from readmark.core.errors import Unavailable

# Read by position or by column name, and unpacked like a tuple.
Row = Any

WAIT_SECONDS = 10


class Mode(Enum):
    SHARED = auto()
    """An ordinary write."""
    EXCLUSIVE = auto()
    """A write that no other write overlaps."""
    SNAPSHOT = auto()
    """Reads that all see one moment."""


class Engine(ABC):
    """Gives a transaction to the task that began it, and to no other.

    Tortoise keeps it in a context variable, from where tasks started inside would inherit it.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.statement_count = 0
        self._transactions: dict[asyncio.Task[Any] | None, Any] = {}

    @abstractmethod
    def compile(self, portable: str) -> str:
        """Spell the shorthands of `models.database.Sql` for this database."""

    @abstractmethod
    def placeholder(self, number: int) -> str: ...

    @abstractmethod
    async def run(self, connection: Any, statement: str, values: list[Any]) -> Sequence[Row]: ...

    @abstractmethod
    async def borrow(self, writing: bool) -> Any: ...

    @abstractmethod
    async def give_back(self, connection: Any) -> None: ...

    @abstractmethod
    async def begin(self, connection: Any, mode: Mode) -> None: ...

    @abstractmethod
    async def commit(self, connection: Any) -> None: ...

    @abstractmethod
    async def roll_back(self, connection: Any) -> None:
        """Leaves no transaction open, even where BEGIN or COMMIT was cancelled halfway."""

    @abstractmethod
    def is_outage(self, error: BaseException) -> bool: ...

    @abstractmethod
    def migration_lock(self) -> AbstractAsyncContextManager[object]: ...

    @property
    def in_transaction(self) -> bool:
        return asyncio.current_task() in self._transactions

    def acquire_connection(self) -> Any:
        """Tortoise calls this once for each statement, as `fetch` does."""
        self.statement_count += 1
        return _Loan(self, self._transactions.get(asyncio.current_task()), writing=False)

    async def fetch(self, statement: str, values: list[Any]) -> Sequence[Row]:
        async with self.acquire_connection() as connection:
            return await self.run(connection, statement, values)

    @asynccontextmanager
    async def transaction(self, mode: Mode) -> AsyncIterator[Any]:
        """Inside another transaction of the same task, it is part of that one."""
        task = asyncio.current_task()
        if task in self._transactions:
            yield self
            return
        async with _Loan(self, None, writing=mode is not Mode.SNAPSHOT) as connection:
            self._transactions[task] = connection
            try:
                await self.begin(connection, mode)
                yield self
                await self.commit(connection)
            except BaseException:
                await self.roll_back(connection)
                raise
            finally:
                del self._transactions[task]

    def _in_transaction(self) -> Any:
        return self.transaction(Mode.SHARED)


class _Loan:
    """A connection for the length of a block, in which an outage becomes `Unavailable`."""

    __slots__ = ("_borrowed", "_engine", "_held", "_writing")

    def __init__(self, engine: Engine, held: Any, *, writing: bool) -> None:
        self._engine, self._held, self._writing = engine, held, writing
        self._borrowed: Any = None

    async def __aenter__(self) -> Any:
        if self._held is not None:
            return self._held
        try:
            self._borrowed = await self._engine.borrow(self._writing)
        except Exception as error:
            raise Unavailable from error
        return self._borrowed

    async def __aexit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if self._borrowed is not None:
            await self._engine.give_back(self._borrowed)
        if error is not None and self._engine.is_outage(error):
            raise Unavailable from error
