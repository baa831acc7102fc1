"""The one source of time. Moments and spans are whole microseconds."""

import time
from datetime import UTC, datetime, timedelta

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)

_offset = 0
_latest = 0


def now() -> int:
    """Microseconds since 1970, never less than the answer before."""
    global _latest
    _latest = max(_latest, time.time_ns() // 1000 + _offset)
    return _latest


def advance(span: int) -> None:
    """Let time pass at once, for tests and simulations."""
    global _offset
    _offset += span


def set_to(moment: int) -> None:
    """Run on from another moment, even an earlier one, for tests and simulations."""
    global _offset, _latest
    _offset = moment - time.time_ns() // 1000
    _latest = 0


def to_datetime(moment: int) -> datetime:
    return _EPOCH + _MICROSECOND * moment


def from_datetime(value: datetime) -> int:
    """A value without a time zone counts as UTC."""
    aware = value if value.tzinfo else value.replace(tzinfo=UTC)
    return (aware - _EPOCH) // _MICROSECOND
