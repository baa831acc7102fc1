"""Password hashes that an import brought. Each lasts until its member's first login."""

import hashlib
import hmac
import re

from readmark.core import limits

_ROUNDS = "[1-9][0-9]{0,8}"
_PBKDF2 = re.compile(
    rf"\$pbkdf2-(sha1|sha256|sha512)\$({_ROUNDS})\$((?:[0-9a-f]{{2}}){{1,128}})"
    r"\$((?:[0-9a-f]{2}){16,64})"
)


def pbkdf2(digest: str, rounds: int, salt: bytes, hash_in_hex: str) -> str | None:
    """As it is stored. None for one that is malformed, or would take too long to check."""
    stored = f"$pbkdf2-{digest}${rounds}${salt.hex()}${hash_in_hex.lower()}"
    return stored if 0 < rounds_of(stored) <= limits.IMPORTED_PASSWORD_ROUNDS else None


def rounds_of(stored: str | None) -> int:
    """Zero for any other kind of hash."""
    found = _PBKDF2.fullmatch(stored or "")
    return int(found[2]) if found else 0


def verify(password: str, stored: str) -> bool:
    """By the password as it is typed, which is what the other system hashed."""
    found = _PBKDF2.fullmatch(stored)
    assert found
    salt, expected = bytes.fromhex(found[3]), bytes.fromhex(found[4])
    made = hashlib.pbkdf2_hmac(found[1], password.encode(), salt, int(found[2]), len(expected))
    return hmac.compare_digest(made, expected)


def spend(rounds: int) -> None:
    """Takes as long as a check of that many rounds."""
    if rounds > 0:
        hashlib.pbkdf2_hmac("sha256", b"", b"", rounds)
