"""Times each stretch that a piece of work spends on the event loop, in whichever of its tasks.

It counts processor time, so nobody pays for a machine that is busy with something else.
"""

import asyncio
import gc
import threading
from collections.abc import Coroutine, Generator, Iterator
from contextlib import contextmanager
from time import thread_time
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from readmark.core.fair.work import Work

T = TypeVar("T")

# Whose stretch is running.
current: "Work | None" = None
_began = 0.0
_collection_began = 0.0


def stretch() -> float:
    """How long the running stretch has taken so far."""
    return thread_time() - _began


class Metered(Coroutine[Any, Any, T]):
    """A coroutine whose time is added up, and goes to `work` if there is one."""

    __slots__ = ("_inner", "_work", "seconds")

    def __init__(self, inner: Coroutine[Any, Any, T], work: "Work | None" = None) -> None:
        self._inner, self._work, self.seconds = inner, work, 0.0

    def send(self, value: Any = None, error: Any = None) -> Any:
        global current, _began
        outer, outer_began = current, _began
        current, _began = self._work, thread_time()
        try:
            awaited = self._inner.send(value) if error is None else self._inner.throw(error)
        finally:
            took = thread_time() - _began
            current, _began = outer, outer_began + took
            self.seconds += took
            if self._work:
                self._work.ran(took)
        if self._work and self._work.must_stop:
            self._work.stop()
        return awaited

    __next__ = send

    def throw(self, error: Any, *_: Any) -> Any:
        return self.send(error=error)

    def close(self) -> None:
        self._inner.close()

    def __await__(self) -> Generator[Any, None, T]:
        return self  # type: ignore[return-value]


@contextmanager
def for_everyone() -> Iterator[None]:
    """Tasks that are started in the block are charged to nobody."""
    global current
    outer, current = current, None
    try:
        yield
    finally:
        current = outer


def install() -> None:
    """From now on, a task belongs to the work that started it."""
    asyncio.get_running_loop().set_task_factory(_make_task)
    if _leave_out_collection not in gc.callbacks:
        gc.callbacks.append(_leave_out_collection)


def _make_task(loop: Any, coroutine: Any, **options: Any) -> "asyncio.Task[Any]":
    metered = coroutine if current is None else Metered(coroutine, current)
    return asyncio.Task(metered, loop=loop, **options)


def _leave_out_collection(phase: str, _info: object) -> None:
    """The collector walks everyone's objects, in the stretch of whoever happens to be running."""
    global _began, _collection_began
    if threading.current_thread() is threading.main_thread():
        if phase == "start":
            _collection_began = thread_time()
        else:
            _began += thread_time() - _collection_began
