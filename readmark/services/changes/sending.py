"""Hands a round's answers to their listeners, in slices so that requests go on."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from readmark.core.fair.metering import Metered
from readmark.core.fair.shares import Shares
from readmark.services.base.loading import Loaders
from readmark.services.changes.answer import Answer
from readmark.services.changes.listener import Listener
from readmark.services.changes.shortcuts import Selection

log = logging.getLogger(__name__)

Due = list[tuple[Listener[Any], Answer]]

# Between two turns of the event loop: events that are executed, or that are only written.
_EXECUTED, _WRITTEN = 50, 250
# An event that takes less is not worth the time that charging for it would take.
_FREE_SECONDS = 0.00005


async def send_all(due: Due, loaders: Loaders) -> None:
    alike: dict[tuple[Selection, Hashable, Hashable, int], Due] = defaultdict(list)
    others: Due = []
    for pair in due:
        listener, answer = pair
        # The first event is the executor's, since a response's headers go with it.
        if listener.shortcut and not listener.owes_answer and (content := answer.content):
            visitor = answer.visitor
            alike[
                listener.shortcut.selection, content, visitor.access.rights, visitor.counter
            ].append(pair)
        else:
            others.append(pair)
    groups = [(key[0], group) for key, group in alike.items()]
    for start in range(0, len(groups), _EXECUTED):
        # Side by side, so that what they load comes in the same statements.
        casts = [_broadcast(*group) for group in groups[start : start + _EXECUTED]]
        for left in await asyncio.gather(*casts):
            others += left
    for start in range(0, len(others), _EXECUTED):
        if start:
            # Let the last slice ask for its flags, or all slices would resume together.
            await asyncio.sleep(0)
            await loaders.idle()
        for listener, answer in others[start : start + _EXECUTED]:
            listener.take(answer)


async def _broadcast(selection: Selection, group: Due) -> Due:
    """Returns those that are left to the executor, which words errors and gives addresses turns."""
    shares = group[0][1].visitor.runtime.limiter.shares
    quick: Due = []
    left: Due = []
    for pair in group:
        listener = pair[0]
        must_wait = (
            listener.is_costly and listener.shortcut and shares.is_busy(listener.shortcut.address)
        )
        (left if must_wait else quick).append(pair)
    if not quick:
        return left
    rendering = Metered(selection.render([answer for _, answer in quick]))
    try:
        results = await rendering
    except Exception:
        log.debug("Events are left to the executor", exc_info=True)
        return group
    finally:
        _charge(shares, quick, rendering.seconds / len(quick))
    for number, ((listener, answer), result) in enumerate(zip(quick, results, strict=True)):
        if number % _WRITTEN == 0:
            await asyncio.sleep(0)
        listener.take(answer, result)
    return left


def _charge(shares: Shares, group: Due, seconds_each: float) -> None:
    is_costly = seconds_each > _FREE_SECONDS
    for listener, _ in group:
        listener.is_costly = is_costly
        if is_costly and (shortcut := listener.shortcut):
            shares.charge(shortcut.address, shortcut.token, seconds_each)
