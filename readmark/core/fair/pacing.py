"""Turns on the event loop, for long work and for addresses that ask for much at once.

Ordinary work never waits here. The rest runs in short slices, address by address, and leaves most
of the loop free while there is ordinary work. Code that may run long says where it can wait:

    if pacing.is_due():
        await pacing.pause()

It must hold no lock or connection there.
"""

import asyncio
from collections import deque
from operator import attrgetter
from time import monotonic
from typing import TypeVar

from readmark.core.fair import metering
from readmark.core.fair.accounts import Account
from readmark.core.fair.work import Work

T = TypeVar("T")

LONG_SECONDS = 0.01
SLICE_SECONDS = 0.002
# Of a busy address's work, only so many pieces go on at a time. The rest have taken no memory yet.
PLACES = 4

# Ordinary work that ran this lately is taken to be still under way.
_LATELY_SECONDS = 0.05
_REST_FOR_EACH_SECOND = 3
_LONGEST_REST_SECONDS = 0.5
_SHORTEST_TIMER = 0.001
_WOKEN_AT_ONCE = 16


def is_due() -> bool:
    work = metering.current
    return work is not None and work.pacer.must_wait(work, metering.stretch())


async def pause() -> None:
    if (work := metering.current) and is_due():
        await work.pacer.turn(work)


async def wait_for_thread(result: asyncio.Future[T]) -> T:
    """The loop looks idle meanwhile, but slices at full speed would take the thread's cores."""
    work = metering.current
    if work is None or work.is_paced:
        return await result
    work.pacer.ordinary_threads += 1
    try:
        return await result
    finally:
        work.pacer.ordinary_threads -= 1


class Pacer:
    def __init__(self) -> None:
        self.ordinary_at = 0.0
        self.ordinary_threads = 0
        # By address, the next in turn first.
        self._waiting: dict[Account, dict[Work, deque[asyncio.Future[None]]]] = {}
        self._in_database: dict[Account, set[Work]] = {}
        # Whose slice it is, and how much is left of it.
        self._granted: list[Work] = []
        self._left = 0.0
        self._rest_until = 0.0
        self._is_ticking = False

    def must_wait(self, work: Work, stretch: float) -> bool:
        work.is_paced = (
            work.is_paced
            or work.loop_seconds + stretch > LONG_SECONDS
            or work.address in self._waiting
            or len(self._in_database.get(work.address, ())) > PLACES
            or work.address.is_busy()
        )
        return work.is_paced and not (stretch < self._left and work in self._granted)

    async def turn(self, work: Work) -> None:
        await self._next_slice(work)
        # Others that were woken with it may have used the slice up.
        while self.must_wait(work, 0):
            await self._next_slice(work)

    def _next_slice(self, work: Work) -> asyncio.Future[None]:
        loop = asyncio.get_running_loop()
        waiter = loop.create_future()
        self._waiting.setdefault(work.address, {}).setdefault(work, deque()).append(waiter)
        if not self._is_ticking:
            self._is_ticking = True
            loop.call_soon(self._tick)
        return waiter

    def spend(self, seconds: float) -> None:
        self._left -= seconds
        self.rest_after(seconds)

    def rest_after(self, seconds: float) -> None:
        now = monotonic()
        rest = max(0, self._rest_until - now) + _REST_FOR_EACH_SECOND * seconds
        self._rest_until = now + min(rest, _LONGEST_REST_SECONDS)

    def count_connections(self, work: Work, change: int) -> None:
        """Work keeps its place while it waits for the database, but not for anything else."""
        work.connections += change
        if work.connections:
            self._in_database.setdefault(work.address, set()).add(work)
        elif len(works := self._in_database[work.address]) > 1:
            works.remove(work)
        else:
            del self._in_database[work.address]

    def _tick(self) -> None:
        loop, now = asyncio.get_running_loop(), monotonic()
        if now - self.ordinary_at > _LATELY_SECONDS and not self.ordinary_threads:
            self._rest_until = now
        if self._rest_until - now < _SHORTEST_TIMER and self._grant():
            loop.call_soon(self._tick)
        elif self._waiting:
            loop.call_later(_SHORTEST_TIMER, self._tick)
        else:
            self._is_ticking, self._granted = False, []

    def _grant(self) -> bool:
        """Gives a slice to the oldest work of the next address that has any which can go on."""
        for address, waiting in self._waiting.items():
            active = {*waiting, *self._in_database.get(address, ())}
            oldest = sorted(active, key=attrgetter("number"))[:PLACES]
            if ready := [work for work in oldest if work in waiting]:
                break
        else:
            return False
        self._granted, self._left = oldest, SLICE_SECONDS
        for work in ready:
            if not _wake_some(waiting[work]):
                del waiting[work]
        del self._waiting[address]
        if waiting:
            self._waiting[address] = waiting
        return True


def _wake_some(waiters: deque[asyncio.Future[None]]) -> int:
    """Returns how many are left."""
    woken = 0
    while waiters and woken < _WOKEN_AT_ONCE:
        if not (waiter := waiters.popleft()).done():
            waiter.set_result(None)
            woken += 1
    return len(waiters)
