"""Runs work within the shares of its visitor and its address."""

import asyncio
import random
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, TypeVar

from readmark.core import limits
from readmark.core.errors import RateLimited
from readmark.core.fair import metering, pacing
from readmark.core.fair.accounts import Allowance, Ledger
from readmark.core.fair.work import Work

T = TypeVar("T")

# One who is just past their share is slowed down by up to this, and not refused.
PATIENCE_SECONDS = 0.25
# A refusal waits up to that long again for every so many operations that its address has open.
_OPEN_PER_PATIENCE = 25
_MOST_PATIENCES = 8
# The part of an allowance that may be used while an operation waits to begin.
_MOST_AHEAD = 0.25


class Shares:
    def __init__(self, *, is_on: bool) -> None:
        self._is_on = is_on
        self._of_visitor = Allowance(limits.VISITOR_SECONDS, limits.VISITOR_SECONDS_A_MINUTE)
        self._of_address = Allowance(limits.ADDRESS_SECONDS, limits.ADDRESS_SECONDS_A_MINUTE)
        self._ledger = Ledger()
        self._pacer = pacing.Pacer()
        if is_on:
            metering.install()

    def run(
        self,
        address: str,
        who: Hashable,
        start: Callable[[], Coroutine[Any, Any, T]],
        *,
        can_stop: bool = True,
        own: Allowance | None = None,
    ) -> Coroutine[Any, Any, T]:
        """Calls `start` in its turn, and charges what it and its tasks take.

        `who` is a credential, or None for all at the address who have none. With an allowance of
        their `own`, they count as an address by themselves, wherever they call from.

        Raises RateLimited before it starts. If it `can_stop`, it is also cancelled midway, with
        RateLimited or TooComplex. Work that stores something cannot.
        """
        if not self._is_on:
            return start()
        return self._run(address, who, start, can_stop, own)

    def charge(self, address: str, who: Hashable, seconds: float) -> None:
        """For time on the event loop that was spent outside `run`."""
        if self._is_on:
            work = self._work(address, who, None)
            work.is_paced = True
            work.ran(seconds)
            work.bill()

    def is_busy(self, address: str) -> bool:
        """Whether its work must take turns."""
        return self._is_on and self._ledger.account(address, self._of_address).is_busy()

    def _work(self, address: str, who: Hashable, own: Allowance | None) -> Work:
        # A hash, since a credential that is not checked yet may be long.
        key = hash(who) if who else (address,)
        of_address = self._ledger.account(("own", key) if own else address, own or self._of_address)
        return Work(self._pacer, of_address, self._ledger.account(key, own or self._of_visitor))

    async def _run(
        self,
        address: str,
        who: Hashable,
        start: Callable[[], Coroutine[Any, Any, T]],
        can_stop: bool,
        own: Allowance | None,
    ) -> T:
        work, task = self._work(address, who, own), asyncio.current_task()
        assert task is not None
        if work.address.open >= limits.OPERATIONS_PER_ADDRESS:
            raise RateLimited("This address has too many operations open.", 10)
        work.address.open += 1
        work.visitor.open += 1
        try:
            await _admit(work)
            work.task = task if can_stop else None
            try:
                return await metering.Metered(start(), work)
            except RateLimited:
                await hold_back(work)
                raise
        except asyncio.CancelledError:
            if not work.error or task.cancelling() > 1:
                raise
        finally:
            if work.error:
                task.uncancel()
            work.task = None
            work.bill()
            work.address.open -= 1
            work.visitor.open -= 1
            work.visitor.heavy -= work.is_heavy
            work.address.text -= work.held_text
        # Only here, since the cancellation's traceback holds all that the work had loaded.
        raise work.error


async def hold_back(work: Work | None, waited: float = 0) -> None:
    """Before a refusal, so that a loop which ignores it costs little."""
    await asyncio.sleep(refusal_seconds(work.address.open if work else 0) - waited)


def refusal_seconds(open_operations: int) -> float:
    """Partly at random, or many loops would all come back at one moment."""
    times = min(open_operations / _OPEN_PER_PATIENCE, _MOST_PATIENCES)
    return PATIENCE_SECONDS * (1 + random.uniform(0, times))


async def _wait_for_turn(work: Work) -> None:
    """A caller whose own earlier work keeps it waiting long is told so, and not left to queue."""
    before = [(account, account.total) for account in (work.visitor, work.address)]
    await work.pacer.turn(work)
    if any(a.total - total > _MOST_AHEAD * a.allowance.at_once for a, total in before):
        await hold_back(work)
        raise RateLimited("This caller has asked for too much at once.", 1)


async def _admit(work: Work) -> None:
    """The accounts are looked at when its turn comes, so they show what those before it took."""
    waited = 0.0
    while True:
        if work.wait() <= 0 and work.pacer.must_wait(work, 0):
            await _wait_for_turn(work)
        if (wait := work.wait()) <= 0:
            return
        if waited + wait > PATIENCE_SECONDS:
            await hold_back(work, waited)
            raise work.refusal()
        await asyncio.sleep(wait)
        waited += wait
