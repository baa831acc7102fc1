"""The quick way to a client: no task wakes, and like answers are rendered together."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from readmark.services.changes.answer import Answer

# Writes a result in JSON if that needs no waiting, and says whether it did.
SendAtOnce = Callable[[bytes], bool]


class Selection(Protocol):
    """What streams ask of their events. Those that ask the same share one."""

    async def render(self, answers: Sequence[Answer]) -> list[bytes]:
        """Takes like answers. Raises where it cannot give what the executor would."""


class Shortcut(NamedTuple):
    selection: Selection
    send: SendAtOnce
    # Whose share pays for the events.
    address: str
    token: str | None
