"""Each message's receipts, worked out from the ranges."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from readmark.core import clock
from readmark.models.sql import receipts as sql
from readmark.models.sql.authors import AuthorRow


class Step(IntEnum):
    SENT = 0
    DELIVERED = 1
    READ = 2


class ReceiptRow(NamedTuple):
    recipient: AuthorRow
    # They have neither left nor are they banned.
    is_awaited: bool
    delivered_at: int | None
    read_at: int | None

    @property
    def step(self) -> Step:
        return Step.READ if self.read_at else Step.DELIVERED if self.delivered_at else Step.SENT


async def of_messages(message_ids: Sequence[int]) -> dict[int, list[ReceiptRow]]:
    """For `Loaders`. Every participant sees the same receipts."""
    receipts: dict[int, list[ReceiptRow]] = {message_id: [] for message_id in message_ids}
    rows = await sql.OF_MESSAGES.rows(ids=list(message_ids), now=clock.now())
    for message_id, sent_at, *recipient, is_awaited, delivered_at, read_at in rows:
        times = (None if time is None else max(time, sent_at) for time in (delivered_at, read_at))
        receipts[message_id].append(ReceiptRow(AuthorRow(*recipient), bool(is_awaited), *times))
    return receipts


def status(receipts: Sequence[ReceiptRow]) -> Step:
    """Where nobody is awaited any more, it is the furthest step that anyone did reach."""
    if awaited := [receipt.step for receipt in receipts if receipt.is_awaited]:
        return min(awaited)
    return max((receipt.step for receipt in receipts), default=Step.SENT)


def reader_count(receipts: Sequence[ReceiptRow]) -> int:
    return sum(receipt.read_at is not None for receipt in receipts)
