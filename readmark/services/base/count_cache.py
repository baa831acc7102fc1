"""Each visitor's new topics by forum, kept under the numbers that prove them current."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cachetools import LRUCache

from readmark.core import clock
from readmark.models.sql.pages import HIGHEST
from readmark.models.sql.places import Place, forum_and_topic
from readmark.services.base.place_bits import PlaceBits

_CAPACITY_BYTES = 64_000_000
_ENTRY_BYTES = 640
# Topics that are no longer new to anyone keep their bits until then.
_RENUMBER_AFTER = clock.DAY


class Cursor(NamedTuple):
    """A place in the two change logs, and which forums could be read there."""

    counter: int
    version: int
    access_digest: int


class Found(NamedTuple):
    """A visitor's new topics, as they have just been counted."""

    fresh: Sequence[Place] = ()
    # Those that are new by their replies alone.
    replied: Sequence[Place] = ()
    ends_at: int = HIGHEST

    def packed(self, bits: PlaceBits, looked_at: Iterable[Place] = ()) -> "Recount":
        fresh = bits.pack(self.fresh)
        new = fresh | bits.pack(self.replied)
        return Recount(bits, new | bits.pack(looked_at), new, fresh, self.ends_at)


class Recount(NamedTuple):
    """What is new and fresh in some places. Visitors for whom that is the same can share one."""

    bits: PlaceBits
    looked_at: int
    new: int
    fresh: int
    ends_at: int

    def as_entry(self, cursor: Cursor, now: int) -> "NewTopics":
        """For a count of the whole site."""
        return NewTopics(cursor, now, self.bits, self.new, self.fresh, self.ends_at)


@dataclass(slots=True)
class NewTopics:
    """Its topics never change, since requests under way may be reading them."""

    cursor: Cursor
    checked_at: int
    bits: PlaceBits
    new: int = 0
    fresh: int = 0
    # It holds until the horizon gets here, and something that it counts ages out.
    ends_at: int = HIGHEST

    def total(self) -> int:
        return self.new.bit_count()

    def count(self, forum_ids: Iterable[int]) -> int:
        return self.bits.within(self.new, forum_ids).bit_count()

    def has_fresh(self, forum_ids: Iterable[int]) -> bool:
        return self.bits.within(self.fresh, forum_ids) != 0

    def forum_of_topics(self) -> dict[int, int]:
        places = map(forum_and_topic, self.bits.unpack(self.new))
        return {topic_id: forum_id for forum_id, topic_id in places}

    def places_of(self, topic_ids: Collection[int]) -> set[Place]:
        return {p for p in self.bits.unpack(self.new) if forum_and_topic(p)[1] in topic_ids}

    def after(self, recount: Recount, cursor: Cursor, now: int) -> "NewTopics":
        bits, looked_at, now_new, now_fresh, ends_at = recount
        new, fresh = self.new, self.fresh
        if bits is not self.bits:
            new, fresh = (bits.pack(self.bits.unpack(packed)) for packed in (new, fresh))
        new ^= (new & looked_at) ^ now_new
        fresh ^= (fresh & looked_at) ^ now_fresh
        return NewTopics(cursor, now, bits, new, fresh, min(self.ends_at, ends_at))


def _size(entry: NewTopics) -> int:
    return _ENTRY_BYTES + (entry.new.bit_length() + entry.fresh.bit_length()) // 8


class CountCache(LRUCache[int, NewTopics]):
    """By marker id. Those who listen are held apart, or each round would push them all out."""

    def __init__(self, capacity: int = _CAPACITY_BYTES) -> None:
        super().__init__(capacity, getsizeof=_size)
        self._held: dict[int, NewTopics | None] = {}
        self._bits, self._numbered_at = PlaceBits(), clock.steady()

    def bits(self) -> PlaceBits:
        """For new entries."""
        if clock.steady() - self._numbered_at > _RENUMBER_AFTER:
            self.clear()  # Its entries would keep each day's numbers alive.
            self._bits, self._numbered_at = PlaceBits(), clock.steady()
        return self._bits

    def find(self, marker_id: int) -> NewTopics | None:
        return self._held.get(marker_id) or self.get(marker_id)

    def keep(self, marker_id: int, entry: NewTopics) -> None:
        if marker_id in self._held:
            self._held[marker_id] = entry
            return
        try:
            self[marker_id] = entry
        except ValueError:  # It is larger than the whole cache.
            self.pop(marker_id, None)

    def hold(self, marker_id: int) -> None:
        self._held[marker_id] = self.pop(marker_id, None)

    def release(self, marker_id: int) -> None:
        if entry := self._held.pop(marker_id, None):
            self.keep(marker_id, entry)
