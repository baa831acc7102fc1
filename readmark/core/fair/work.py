"""One operation or one event: what it has taken, and whether it may go on."""

import asyncio
import math
from itertools import count
from time import monotonic
from typing import TYPE_CHECKING

from readmark.core import limits
from readmark.core.errors import RateLimited, ReadmarkError, TooComplex
from readmark.core.fair.accounts import Account

if TYPE_CHECKING:
    from readmark.core.fair.pacing import Pacer

# Less is entered in the accounts at the end, which is all that most requests need.
_BILL_SECONDS = 0.005
# Work that has taken less runs to its end, even if the share is used up meanwhile.
_SHORT_SECONDS = 0.1
# Work that has fetched less goes on, however much its address holds.
_LITTLE_TEXT = 1_000_000
# A visitor whose work takes that long on the loop can have only a few such pieces under way.
_HEAVY_SECONDS = 0.05
_MOST_HEAVY = 2

_numbers = count()


class Work:
    __slots__ = (
        "_unbilled",
        "address",
        "connections",
        "error",
        "held_text",
        "is_heavy",
        "is_paced",
        "loop_seconds",
        "must_stop",
        "number",
        "pacer",
        "seconds",
        "task",
        "text",
        "visitor",
    )

    def __init__(self, pacer: "Pacer", address: Account, visitor: Account) -> None:
        self.pacer, self.address, self.visitor = pacer, address, visitor
        self.number = next(_numbers)
        self.loop_seconds = self.seconds = self._unbilled = 0.0
        # Database connections that it holds or waits for.
        self.connections = 0
        # Characters that it has fetched, and how many of them count towards its address's.
        self.text = self.held_text = 0
        self.is_heavy = self.is_paced = self.must_stop = False
        # What to cancel in order to stop it, for as long as it may be stopped.
        self.task: asyncio.Task[object] | None = None
        self.error: ReadmarkError | None = None

    def ran(self, seconds: float) -> None:
        """For time on the event loop."""
        self.loop_seconds += seconds
        if self.is_paced:
            self.pacer.spend(seconds)
        else:
            self.pacer.ordinary_at = monotonic()
        self._charge(seconds)
        if self.loop_seconds > _HEAVY_SECONDS and self.task is not None and not self.is_heavy:
            if self.visitor.heavy >= _MOST_HEAVY:
                self.must_stop = True
            else:
                self.is_heavy = True
                self.visitor.heavy += 1

    def waited(self, seconds: float) -> None:
        """For time in the database."""
        if self.is_paced:
            self.pacer.rest_after(seconds)
        self._charge(seconds)

    def _charge(self, seconds: float) -> None:
        self._unbilled += seconds
        if self._unbilled > _BILL_SECONDS:
            self.bill()
            self.must_stop = self.task is not None and (
                self._is_too_long or (self.seconds > _SHORT_SECONDS and self.wait() > 0)
            )

    def count_text(self, characters: int) -> None:
        """What is fetched stays in memory to the end, whether or not it is selected."""
        self.text += characters
        # Work that is past its own limit ends here, and must not get its neighbours refused.
        if self.task is not None and self.text <= limits.FETCHED_TEXT:
            self.held_text += characters
            self.address.text += characters
        self.refuse_too_much_text()

    def refuse_too_much_text(self) -> None:
        if self.text > limits.FETCHED_TEXT:
            raise TooComplex("This asks for too many long texts. Ask for less at a time.")
        if self.task and self.address.text > limits.FETCHED_TEXT and self.text > _LITTLE_TEXT:
            raise RateLimited("This address asks for too many long texts at once.", 1)

    def bill(self) -> None:
        self.address.charge(self._unbilled)
        self.visitor.charge(self._unbilled)
        self.seconds += self._unbilled
        self._unbilled = 0.0

    def wait(self, needed: float = 0.0) -> float:
        """Seconds until both accounts have `needed` left."""
        return max(self.address.wait_for(needed), self.visitor.wait_for(needed))

    def refusal(self) -> RateLimited:
        """By `retryAfter`, there is enough for a long operation."""
        seconds = max(1, math.ceil(self.wait(limits.OPERATION_SECONDS)))
        who = "address" if self.address.wait_for(0) > 0 else "visitor"
        return RateLimited(
            f"This {who} asks for more than its share of the server's time.", seconds
        )

    def stop(self) -> None:
        """As when its client leaves, which all work is ready for."""
        task, self.task, self.must_stop = self.task, None, False
        if task is not None:
            self.error = self.refusal()
            if self._is_too_long:
                self.error = TooComplex("This takes too long to answer. Ask for less at a time.")
            task.cancel()

    @property
    def _is_too_long(self) -> bool:
        """With more than a whole allowance, trying again would not help."""
        return (
            self.loop_seconds > limits.OPERATION_SECONDS
            or self.seconds > self.visitor.allowance.at_once
        )
