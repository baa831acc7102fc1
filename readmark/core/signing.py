"""Short tokens that hide whole numbers and prove who made them, for what and for whom."""

import hmac
import random
import struct
from base64 import urlsafe_b64decode
from binascii import b2a_base64

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

_SIGNATURE_BYTES = 16
_LONGEST_TOKEN = 200
# Less than a number takes, so `unpack` passes over it. It is encrypted, and need only differ.
_NOISE_BYTES = 7
_URL_SAFE = bytes.maketrans(b"+/", b"-_")


def encode(raw: bytes) -> str:
    return b2a_base64(raw).translate(_URL_SAFE, b"=\n").decode()


def decode(text: str) -> bytes | None:
    """The bytes of which `text` is the one spelling that `encode` gives."""
    if len(text) > _LONGEST_TOKEN:
        return None
    try:
        raw = urlsafe_b64decode(text + "==")
    except ValueError:
        return None
    return raw if encode(raw) == text else None


def pack(*values: int) -> bytes:
    return struct.pack(f">{len(values)}q", *values)


def unpack(raw: bytes) -> tuple[int, ...]:
    return struct.unpack_from(f">{len(raw) // 8}q", raw)


class Signer:
    """Encrypts, because the site's counter, which many tokens carry, dates private messages.

    `purpose` and `owner` are proved by a token, but are not in it.
    """

    def __init__(self, secret: str) -> None:
        self._key = secret.encode()
        self._cipher = AESSIV(hmac.digest(self._key, b"token cipher", "sha256"))

    def sign(self, purpose: str, owner: int, *values: int) -> str:
        """The same values give the same token."""
        return self._encrypt(purpose, owner, pack(*values))

    def sign_afresh(self, purpose: str, owner: int, *values: int) -> str:
        """Another token each time, so that two do not tell whether the values have changed."""
        return self._encrypt(purpose, owner, pack(*values) + random.randbytes(_NOISE_BYTES))

    def verify(self, purpose: str, owner: int, token: str) -> tuple[int, ...] | None:
        raw, label = decode(token) or b"", _label(purpose, owner)
        try:
            return unpack(self._cipher.decrypt(raw, [label]))
        except InvalidTag:
            return self._verify_unencrypted(label, raw)

    def _encrypt(self, purpose: str, owner: int, payload: bytes) -> str:
        return encode(self._cipher.encrypt(payload, [_label(purpose, owner)]))

    def _verify_unencrypted(self, label: bytes, raw: bytes) -> tuple[int, ...] | None:
        """The first release's format, in which clients still hold credentials and queued reads."""
        payload, signature = raw[:-_SIGNATURE_BYTES], raw[-_SIGNATURE_BYTES:]
        expected = hmac.digest(self._key, label + payload, "sha256")[:_SIGNATURE_BYTES]
        return unpack(payload) if hmac.compare_digest(signature, expected) else None


def _label(purpose: str, owner: int) -> bytes:
    return f"{purpose}:{owner}:".encode()
