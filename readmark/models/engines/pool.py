"""A few connections, each lent to one task at a time."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Protocol

WAIT_SECONDS = 10


class Keeper(Protocol):
    def is_open(self, connection: Any) -> bool: ...

    async def recover(self, connection: Any) -> None:
        """End the statement and the transaction that it may be in, if need be by closing it."""

    async def disconnect(self, connection: Any) -> None: ...


class Pool:
    """Lending takes no task, timer or turn of the event loop, unlike with asyncpg's pool."""

    def __init__(
        self, size: int, connect: Callable[[], Coroutine[Any, Any, Any]], keeper: Keeper
    ) -> None:
        self.size = size
        self.lent = 0
        self.idle: list[Any] = []
        self._connect, self._keeper = connect, keeper
        self._places = asyncio.Semaphore(size)
        self._returning: set[asyncio.Task[Any]] = set()

    async def open(self, count: int) -> None:
        """The others are opened when they are first needed."""
        for _ in range(count):
            self.idle.append(await self._connect())

    async def borrow(self) -> Any:
        if self._places.locked():
            async with asyncio.timeout(WAIT_SECONDS):
                await self._places.acquire()
        else:
            await self._places.acquire()
        self.lent += 1
        while self.idle:
            if self._keeper.is_open(connection := self.idle.pop()):
                return connection
        # Even if the borrower leaves: asyncpg logs an error when cancelled while it connects.
        connecting = asyncio.create_task(self._connect())
        try:
            return await asyncio.shield(connecting)
        except BaseException:
            self._return_later(connecting)
            raise

    def give_back(self, connection: Any, *, is_clean: bool) -> None:
        """It never waits, so that it cannot be cancelled."""
        if is_clean:
            self.idle.append(connection)
            self._free_place()
        else:
            self._return_later(asyncio.create_task(self._recovered(connection)))

    async def close(self) -> None:
        while self._returning:
            await asyncio.wait(self._returning)
        await asyncio.gather(*map(self._keeper.disconnect, self.idle))
        self.idle.clear()

    async def _recovered(self, connection: Any) -> Any:
        await self._keeper.recover(connection)
        return connection

    def _return_later(self, task: asyncio.Task[Any]) -> None:
        """The place stays taken until the task has a connection for it, or has failed."""
        self._returning.add(task)
        task.add_done_callback(self._take_back)

    def _take_back(self, task: asyncio.Task[Any]) -> None:
        self._returning.discard(task)
        if not task.cancelled() and task.exception() is None:
            self.idle.append(task.result())
        self._free_place()

    def _free_place(self) -> None:
        self.lent -= 1
        self._places.release()
