"""Short tokens that carry whole numbers and prove who made them, for what and for whom."""

import hmac
import struct
from base64 import urlsafe_b64decode, urlsafe_b64encode

_SIGNATURE_BYTES = 16
_LONGEST_TOKEN = 200


def encode(raw: bytes) -> str:
    return urlsafe_b64encode(raw).rstrip(b"=").decode()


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
    return struct.unpack(f">{len(raw) // 8}q", raw)


class Signer:
    def __init__(self, secret: str) -> None:
        self._key = secret.encode()

    def sign(self, purpose: str, owner: int, *values: int) -> str:
        """`purpose` and `owner` are covered by the signature, but are not in the token."""
        payload = pack(*values)
        return encode(payload + self._signature(purpose, owner, payload))

    def verify(self, purpose: str, owner: int, token: str) -> tuple[int, ...] | None:
        raw = decode(token) or b""
        payload, signature = raw[:-_SIGNATURE_BYTES], raw[-_SIGNATURE_BYTES:]
        if not hmac.compare_digest(signature, self._signature(purpose, owner, payload)):
            return None
        return unpack(payload)

    def _signature(self, purpose: str, owner: int, payload: bytes) -> bytes:
        message = f"{purpose}:{owner}:".encode() + payload
        return hmac.digest(self._key, message, "sha256")[:_SIGNATURE_BYTES]
