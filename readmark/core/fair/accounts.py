"""How much of the process's time a visitor or an address has used lately."""

from collections.abc import Hashable
from typing import NamedTuple

from readmark.core import clock

_FEWEST_TO_SWEEP = 1000
_BUSY_SECONDS = 0.25


class Allowance(NamedTuple):
    """Seconds of work: what may be used at once, and what comes back in a minute."""

    at_once: float
    a_minute: float


class Account:
    __slots__ = ("_repaid_at", "allowance", "heavy", "open", "text", "total")

    def __init__(self, allowance: Allowance) -> None:
        self.allowance = allowance
        # Pieces of work that have begun and not ended.
        self.open = 0
        # Those of them that are heavy.
        self.heavy = 0
        # Characters that they have fetched.
        self.text = 0
        # It only grows.
        self.total = 0.0
        self._repaid_at = 0.0

    def charge(self, seconds: float) -> None:
        self.total += seconds
        span = seconds / self.allowance.a_minute * clock.MINUTE
        self._repaid_at = max(self._repaid_at, clock.steady()) + span

    def used(self) -> float:
        return max(0, self._repaid_at - clock.steady()) / clock.MINUTE * self.allowance.a_minute

    def is_busy(self) -> bool:
        return self.used() > _BUSY_SECONDS

    def wait_for(self, seconds: float) -> float:
        """How long until that many seconds of work are left. Not above 0 if they are."""
        at_once, a_minute = self.allowance
        return (self.used() + seconds - at_once) / a_minute * 60


class Ledger:
    """Forgets accounts that owe nothing, so its size is bounded by the time there is to use."""

    def __init__(self) -> None:
        self._accounts: dict[Hashable, Account] = {}
        self._sweep_at = _FEWEST_TO_SWEEP

    def account(self, key: Hashable, allowance: Allowance) -> Account:
        account = self._accounts.get(key)
        if account is None:
            if len(self._accounts) >= self._sweep_at:
                self._accounts = {k: a for k, a in self._accounts.items() if a.open or a.used()}
                self._sweep_at = max(_FEWEST_TO_SWEEP, 2 * len(self._accounts))
            account = self._accounts[key] = Account(allowance)
        return account
