"""Argon2 hashes, worked out off the event loop."""

import asyncio
import unicodedata
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from readmark.core import limits
from readmark.core.errors import BadInput, RateLimited
from readmark.core.fair import pacing
from readmark.core.fair.turns import Turns, taker
from readmark.core.text import check_storable
from readmark.services.accounts import foreign_hashes

T = TypeVar("T")

SHORTEST = 8

hasher = PasswordHasher()

# Each hash takes 64 MB, so a flood of logins must queue.
_threads = ThreadPoolExecutor(max_workers=2, thread_name_prefix="argon2")
_turns = Turns(2, each=1)


def check_new(password: str, field: str = "password") -> None:
    if len(check_storable(field, password, limits.PASSWORD_LENGTH)) < SHORTEST:
        raise BadInput(
            field,
            "PASSWORD_TOO_SHORT",
            f"Choose a password of at least {SHORTEST} characters.",
            shortest=SHORTEST,
        )


async def make_hash(password: str, field: str = "password") -> str:
    check_new(password, field)
    return await hash_anew(password)


async def hash_anew(password: str) -> str:
    """For a password that is in use, whatever the rules for a new one."""
    return await _in_turn(lambda: _hash(password))


async def matches(
    password: str, stored: str | None, field: str = "password", *, foreign_rounds: int = 0
) -> bool:
    """A refusal takes as long with any stored hash or none, so that the time tells nothing.

    `foreign_rounds` are those of the costliest hash that an import has brought.
    """
    check_storable(field, password, limits.PASSWORD_LENGTH)
    return await _in_turn(lambda: _verify_evenly(password, stored, foreign_rounds))


async def _in_turn(work_out: Callable[[], T]) -> T:
    who = taker()
    if who and _turns.waiting(who) >= limits.WAITING_PASSWORDS:
        raise RateLimited("This address has too many passwords waiting to be checked.", 10)
    await _turns.take(who)
    hashing = asyncio.get_running_loop().run_in_executor(_threads, work_out)
    # One who leaves keeps the place for as long as the thread works.
    hashing.add_done_callback(lambda _: _turns.give_back(who))
    return await pacing.wait_for_thread(asyncio.shield(hashing))


def _hash(password: str) -> str:
    return hasher.hash(_normal(password))


def _normal(password: str) -> str:
    """Keyboards differ in how they spell an accented letter."""
    return unicodedata.normalize("NFKC", password)


def _verify_evenly(password: str, stored: str | None, foreign_rounds: int) -> bool:
    rounds = foreign_hashes.rounds_of(stored)
    if stored and rounds and foreign_hashes.verify(password, stored):
        return True
    if _verify(password, None if rounds else stored):
        return True
    foreign_hashes.spend(foreign_rounds - rounds)
    return False


def _verify(password: str, stored: str | None) -> bool:
    if stored is None:
        _hash(password)
        return False
    try:
        return hasher.verify(stored, _normal(password))
    except VerificationError:
        return False
