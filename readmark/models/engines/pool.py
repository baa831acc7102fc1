"""A few connections, each lent to one task at a time."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Protocol

WAIT_SECONDS = 10


class Keeper(Protocol):
    def is_open(self, connection: Any) -> bool: ...

    async def recover(self, connection: Any) -> None:
        """End the statement and the transaction that it may be in, if need be by closing it."""

    async def disconnect(self, connection: Any) -> None: ...


class Pool:
    """Lending takes no task, timer or turn of the event loop, unlike with asyncpg's pool."""

    def __init__(self, size: int, connect: Callable[[], Awaitable[Any]], keeper: Keeper) -> None:
        self.size = size
        self.lent = 0
        self.idle: list[Any] = []
        self._connect, self._keeper = connect, keeper
        self._places = asyncio.Semaphore(size)
        self._recoveries: set[asyncio.Task[None]] = set()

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
        try:
            while self.idle:
                if self._keeper.is_open(connection := self.idle.pop()):
                    return connection
            return await self._connect()
        except BaseException:
            self._free_place()
            raise

    def give_back(self, connection: Any, *, is_clean: bool) -> None:
        """It never waits, so that it cannot be cancelled."""
        if is_clean:
            self.idle.append(connection)
            self._free_place()
        else:
            task = asyncio.create_task(self._recover(connection))
            self._recoveries.add(task)
            task.add_done_callback(self._recoveries.discard)

    async def close(self) -> None:
        await asyncio.gather(*self._recoveries)
        await asyncio.gather(*map(self._keeper.disconnect, self.idle))
        self.idle.clear()

    async def _recover(self, connection: Any) -> None:
        try:
            await self._keeper.recover(connection)
            self.idle.append(connection)
        finally:
            self._free_place()

    def _free_place(self) -> None:
        self.lent -= 1
        self._places.release()
