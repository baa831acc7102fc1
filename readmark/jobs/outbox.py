"""The worker that does the outbox's errands."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from readmark.core.errors import Unavailable
from readmark.jobs import calls
from readmark.services.accounts import addresses, links
from readmark.services.base import outbox
from readmark.services.base.outbox import Errand, Leased, NotDone
from readmark.services.base.runtime import Runtime
from readmark.services.telling import badge_changes, devices, fan_out, pushes, webhooks
from readmark.services.telling.mailing import letters
from readmark.services.uploads import storage
from readmark.services.writes import announcing, errands

log = logging.getLogger(__name__)

# A handler may return further errands, which take its entry's place in one transaction.
HANDLERS: dict[type[Errand], Callable[[Runtime, Any], Awaitable[Sequence[Errand] | None]]] = {
    errands.MailConfirmation: links.mail_confirmation,
    errands.FindAccountsToReset: links.find_accounts_to_reset,
    errands.MailReset: links.mail_reset,
    errands.MailAddressNotice: addresses.mail_notice,
    errands.RemoveFiles: storage.remove_erased,
    errands.Tell: fan_out.tell,
    letters.MailUnread: letters.mail_unread,
    letters.MailDigest: letters.mail_digest,
    announcing.CallWebhook: partial(webhooks.call, calls.post),
    announcing.RecountBadges: badge_changes.recount,
    webhooks.MailSwitchedOff: webhooks.mail_switched_off,
    devices.Push: partial(pushes.send, calls.post),
}

_BY_KIND = {errand.kind: errand for errand in HANDLERS}
# In each lane.
_AT_ONCE = 8
# For errands that have come due, and for what another process has left.
_LOOK_SECONDS = 2
_GRACE_SECONDS = 5


async def run_forever(runtime: Runtime) -> None:
    under_way: dict[asyncio.Task[None], Leased] = {}

    def note_end(task: asyncio.Task[None]) -> None:
        del under_way[task]
        runtime.outbox_wake.set()

    try:
        while True:
            runtime.outbox_wake.clear()
            with suppress(Unavailable):
                async for entry in _lease_due(under_way.values()):
                    task = asyncio.create_task(_try(runtime, entry))
                    under_way[task] = entry
                    task.add_done_callback(note_end)
            with suppress(TimeoutError):
                async with asyncio.timeout(_LOOK_SECONDS):
                    await runtime.outbox_wake.wait()
    finally:
        stopping = asyncio.create_task(_wind_down(dict(under_way)))
        # A stopping server cancels its jobs again and again.
        while not stopping.done():
            with suppress(asyncio.CancelledError):
                await asyncio.shield(stopping)


async def run_due_now(runtime: Runtime) -> None:
    """Try all that is due, and all that follows from it."""
    while entries := [entry async for entry in _lease_due(())]:
        await asyncio.gather(*(_try(runtime, entry) for entry in entries))


async def _lease_due(under_way: Iterable[Leased]) -> AsyncIterator[Leased]:
    """It looks first, because a lease takes a write."""
    lanes = await outbox.due_lanes()
    busy = Counter(entry.lane for entry in under_way)
    for lane in lanes:
        if room := _AT_ONCE - busy[lane]:
            for entry in await outbox.lease(room, lane):
                yield entry


async def _try(runtime: Runtime, entry: Leased) -> None:
    outcome = await _outcome_of(runtime, entry)
    # Without the database, the entry comes again when its lease ends.
    with suppress(Unavailable):
        if not isinstance(outcome, NotDone):
            await outbox.finish(entry, outcome, runtime.settings)
        elif await outbox.postpone(entry, str(outcome)):
            log.warning("A %s will be tried again. %s", entry.kind, str(outcome))
        else:
            log.error("A %s was given up after a day. %s", entry.kind, str(outcome))


async def _outcome_of(runtime: Runtime, entry: Leased) -> Sequence[Errand] | NotDone:
    try:
        errand = _BY_KIND[entry.kind]
        return await HANDLERS[errand](runtime, errand(**entry.fields)) or ()
    except (NotDone, Unavailable) as failure:
        return NotDone(str(failure))
    except Exception:
        log.exception("A %s failed", entry.kind)
        return NotDone("The server failed. Its log says where.")


async def _wind_down(under_way: dict[asyncio.Task[None], Leased]) -> None:
    if not under_way:
        return
    _, unfinished = await asyncio.wait(under_way, timeout=_GRACE_SECONDS)
    for task in unfinished:
        task.cancel()
        await asyncio.wait([task])
        with suppress(Unavailable):
            await outbox.give_back(under_way[task])
