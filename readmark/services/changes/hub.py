"""Everyone in this process who waits for a change, answered together in rounds."""

import asyncio
import logging
import time
import weakref
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import orjson

from readmark.core import clock, limits
from readmark.core.errors import RateLimited, Unauthenticated, Unavailable
from readmark.live.bus import Wake, followers_of
from readmark.models.sql import visitors as sql
from readmark.services.base.identify import refresh_all
from readmark.services.base.loading import Loaders
from readmark.services.base.runtime import Runtime
from readmark.services.changes.answer import Question
from readmark.services.changes.listener import A, Listener, Source
from readmark.services.changes.sending import send_all
from readmark.services.changes.touched import cursor_of

log = logging.getLogger(__name__)

# Wake-ups can be lost, and another process on SQLite sends none.
LOOK_SECONDS = 2.0
# A round serves this many visitors, so that requests and their own events wait for no more.
ROUND = 2000
_KEEP_ROUND_SECONDS = 5


class Closing(Exception):
    """The server is stopping, and the client should go on elsewhere."""


def _clear(round_: weakref.ref[Loaders]) -> None:
    if loaders := round_():
        loaders.clear()


class Hub:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._by_marker: dict[int, list[Listener[Any]]] = {}
        # Those who follow one topic, by what a wake-up calls them.
        self._followers: dict[int, set[Listener[Any]]] = {}
        # Those for whom something may have changed.
        self._due: set[Listener[Any]] = set()
        self._everyone_is_due = False
        # The markers that have yet to get their turn, since everyone was due.
        self._in_line: list[int] = []
        self._has_work = asyncio.Event()
        self._is_closed = False
        runtime.bus.on_wake = self.wake

    def __len__(self) -> int:
        return sum(map(len, self._by_marker.values()))

    @contextmanager
    def listen(
        self, source: Source[A], question: Question, *, at_once: bool
    ) -> Iterator[Listener[A]]:
        """`at_once` makes the first answer come even if it is empty."""
        marker_id = question.visitor.marker_id
        own = self._by_marker.setdefault(marker_id, [])
        is_capped = question.visitor.is_tracked and self._runtime.settings.rate_limits
        # Each of a member's API keys counts by itself.
        count = (
            sum(other.question.visitor.key == question.visitor.key for other in own)
            if is_capped
            else 0
        )
        if count >= limits.STREAMS_PER_VISITOR:
            raise RateLimited(f"This visitor has {count} streams open; close some.", 10)
        listener = Listener(source, question, at_once, self._notice)
        if not own:
            self._runtime.counts.hold(marker_id)
        own.append(listener)
        # A conversation's id may be a topic's too, which only costs a needless look.
        name = followers_of(question.thread_id)
        if name:
            self._followers.setdefault(name, set()).add(listener)
        # It is listening before it catches up, so no change can fall in between.
        self._due.add(listener)
        try:
            yield listener
        finally:
            self._due.discard(listener)
            own.remove(listener)
            if name:
                self._followers[name].discard(listener)
                if not self._followers[name]:
                    del self._followers[name]
            if not own:
                del self._by_marker[marker_id]
                self._runtime.counts.release(marker_id)

    def _notice(self, listener: Listener[Any]) -> None:
        if self._is_closed:
            listener.fail(Closing())
        elif listener in self._due:
            self._has_work.set()

    def wake(self, markers: Wake) -> None:
        if markers is None:
            self._everyone_is_due = True
        else:
            for name in markers:
                self._due.update(self._by_marker.get(name, ()), self._followers.get(name, ()))
        if self._by_marker:
            self._has_work.set()

    def close(self) -> None:
        self._is_closed = True
        for own in self._by_marker.values():
            for listener in own:
                listener.fail(Closing())

    async def run(self) -> None:
        next_look = time.monotonic() + LOOK_SECONDS
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(max(0, next_look - time.monotonic())):
                    await self._has_work.wait()
            self._has_work.clear()
            if not self._in_line and (self._everyone_is_due or time.monotonic() >= next_look):
                self._everyone_is_due, next_look = False, time.monotonic() + LOOK_SECONDS
                self._in_line = sorted(self._by_marker)
            if self._in_line:
                self.wake(self._in_line[-ROUND:])
                del self._in_line[-ROUND:]
            listeners = [listener for listener in self._due if listener.is_waiting]
            self._due.difference_update(listeners)
            try:
                await self._serve(listeners)
            except Unavailable as outage:
                # The next look makes up for it, but a first event is due now.
                for listener in listeners:
                    if listener.owes_answer:
                        listener.fail(outage)
                await asyncio.sleep(LOOK_SECONDS / 2)
            except Exception:
                log.exception("A round of events failed")
                for listener in listeners:
                    listener.fail(Unavailable("The stream has failed. Open it again."))

    async def _serve(self, listeners: list[Listener[Any]]) -> None:
        if not listeners:
            return
        by_source = defaultdict(list)
        for listener in await self._bring_up_to_date(listeners):
            by_source[listener.source].append(listener)
        loaders = Loaders()
        to_send = []
        for source, group in by_source.items():
            answers = await source([listener.question for listener in group], loaders)
            for listener, answer in zip(group, answers, strict=True):
                if answer.is_empty and not listener.owes_answer:
                    listener.take(answer)
                else:
                    to_send.append((listener, answer))
                    loaders.visitors.append(answer.visitor)
        await send_all(to_send, loaders)
        if to_send:
            # Each stream holds on to its last event, and through it to what all the others needed.
            asyncio.get_running_loop().call_later(_KEEP_ROUND_SECONDS, _clear, weakref.ref(loaders))

    async def _bring_up_to_date(self, listeners: list[Listener[Any]]) -> list[Listener[Any]]:
        """Renew each listener's visitor, and return those for whom anything has moved."""
        visitors = [listener.question.visitor for listener in listeners]
        [(counter, layout_version, moved_markers)] = await sql.PROBE.rows(
            known=[(visitor.marker_id, visitor.version) for visitor in visitors]
        )
        moved, now = set(orjson.loads(moved_markers or "[]")), clock.steady()
        long_ago = now - self._runtime.settings.activity_grain
        outdated = []
        for listener, visitor in zip(listeners, visitors, strict=True):
            if (
                visitor.marker_id in moved
                or visitor.access.tree.version != layout_version
                or listener.checked_at < long_ago
            ):
                outdated.append(listener)
            elif visitor.counter != counter:
                _, since, thread_id = listener.question
                listener.question = Question(visitor.at(counter), since, thread_id)
        refreshed = await refresh_all([listener.question.visitor for listener in outdated])
        for listener, found in zip(outdated, refreshed, strict=True):
            if isinstance(found, Unauthenticated):
                listener.fail(found)
            else:
                listener.question = listener.question._replace(visitor=found)
                listener.checked_at = now
        return [
            listener
            for listener in listeners
            if listener.is_waiting
            and (
                listener.owes_answer
                or listener.question.since != cursor_of(listener.question.visitor)
            )
        ]
