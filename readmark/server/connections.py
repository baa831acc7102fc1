"""Counts the requests and streams that are open, and caps them."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from readmark.core import limits
from readmark.core.errors import RateLimited, ReadmarkError, Unavailable


class Connections:
    def __init__(self, *, cap_addresses: bool) -> None:
        self._cap_addresses = cap_addresses
        self._by_address: Counter[str] = Counter()
        self.total = 0
        # What ends each open WebSocket when the server stops.
        self.closers: set[Callable[[], Awaitable[None]]] = set()

    def refusal(self, address: str) -> ReadmarkError | None:
        if self.total >= limits.CONNECTIONS_PER_PROCESS:
            return Unavailable("This server has all the connections it can take. Try again.")
        if self._cap_addresses and self._by_address[address] >= limits.CONNECTIONS_PER_ADDRESS:
            return RateLimited("This address has too many connections open.", 10)
        return None

    @contextmanager
    def hold(self, address: str) -> Iterator[None]:
        self._by_address[address] += 1
        self.total += 1
        try:
            yield
        finally:
            self.total -= 1
            self._by_address[address] -= 1
            if not self._by_address[address]:
                del self._by_address[address]
