"""One stream, or one long poll, that waits for a change."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Generic, TypeVar

from readmark.core import clock
from readmark.services.base.loading import Loaders
from readmark.services.changes.answer import Answer, Question
from readmark.services.changes.shortcuts import Shortcut

A = TypeVar("A", bound=Answer)
Source = Callable[[Sequence[Question], Loaders], Awaitable[list[A]]]


class Listener(Generic[A]):
    """Holds a cursor and no queue, so a slow client gets one merged answer when it is ready."""

    __slots__ = (
        "_on_wait",
        "checked_at",
        "is_costly",
        "owes_answer",
        "question",
        "shortcut",
        "source",
        "waiter",
    )

    def __init__(
        self,
        source: Source[A],
        question: Question,
        at_once: bool,
        on_wait: "Callable[[Listener[Any]], None]",
    ) -> None:
        self._on_wait = on_wait
        self.source = source
        self.question = question
        self.owes_answer = at_once
        self.checked_at = clock.steady()
        self.shortcut: Shortcut | None = None
        # Until an event by the shortcut has been too cheap to charge for.
        self.is_costly = True
        self.waiter: asyncio.Future[A] | None = None

    async def next(self) -> A:
        self.waiter = asyncio.get_running_loop().create_future()
        self._on_wait(self)
        try:
            return await self.waiter
        finally:
            self.waiter = None

    @property
    def is_waiting(self) -> bool:
        return self.waiter is not None and not self.waiter.done()

    def fail(self, error: Exception) -> None:
        if self.waiter is not None and self.is_waiting:
            self.waiter.set_exception(error)

    def take(self, answer: A, rendered: bytes | None = None) -> None:
        """Wakes whoever waits, unless the answer is empty or can go out as it was `rendered`."""
        if self.waiter is None or self.waiter.done():
            return
        self.question = Question(answer.visitor, answer.position, self.question.thread_id)
        if rendered and self.shortcut and self.shortcut.send(rendered):
            return
        if self.owes_answer or not answer.is_empty:
            self.owes_answer = False
            self.waiter.set_result(answer)
