"""Sets of topics as the bits of one number: small to keep for each visitor, and quick to count."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import compress

from readmark.models.sql.places import Place, forum_and_topic


class PlaceBits(dict[Place, int]):
    """Gives each place the next bit when it is first asked for, and never takes one back."""

    def __init__(self) -> None:
        self._of_forum: dict[int, int] = defaultdict(int)

    def __missing__(self, place: Place) -> int:
        self[place] = bit = len(self)
        self._of_forum[forum_and_topic(place)[0]] |= 1 << bit
        return bit

    def pack(self, places: Iterable[Place]) -> int:
        bits = list(map(self.__getitem__, places))
        packed = bytearray(max(bits, default=0) // 8 + 1)
        for bit in bits:
            packed[bit >> 3] |= 1 << (bit & 7)
        return int.from_bytes(packed, "little")

    def unpack(self, packed: int) -> list[Place]:
        return list(compress(self, map("1".__eq__, reversed(f"{packed:b}"))))

    def within(self, packed: int, forum_ids: Iterable[int]) -> int:
        mask = 0
        for forum_id in forum_ids:
            mask |= self._of_forum[forum_id]
        return packed & mask
