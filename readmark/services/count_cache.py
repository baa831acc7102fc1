"""Each visitor's new topics by forum, kept under the numbers that prove them current."""

from array import array
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from cachetools import LRUCache

from readmark.models.sql.pages import HIGHEST

# In topic ids, which take 8 bytes each.
_CAPACITY = 8_000_000
_ENTRY_OVERHEAD = 80
_FORUM_OVERHEAD = 30

Ids: TypeAlias = "array[int]"


class Cursor(NamedTuple):
    """A place in the two change logs, and which forums could be read there."""

    counter: int
    version: int
    access_digest: int


class NewInForum(NamedTuple):
    new: Ids
    fresh: Ids


@dataclass(slots=True)
class NewTopics:
    """Never changed once it is cached: an update makes another, which shares what it can."""

    cursor: Cursor
    checked_at: int
    by_forum: dict[int, NewInForum] = field(default_factory=dict)
    # It holds until the horizon gets here, and something that it counts ages out.
    ends_at: int = HIGHEST

    def count(self, forum_ids: Collection[int] | None = None) -> int:
        return sum(len(topics.new) for topics in self._within(forum_ids))

    def has_fresh(self, forum_ids: Collection[int]) -> bool:
        return any(topics.fresh for topics in self._within(forum_ids))

    def topic_ids(self) -> list[int]:
        return [topic_id for topics in self.by_forum.values() for topic_id in topics.new]

    def add(self, forum_id: int, new: list[int], fresh: list[int]) -> None:
        added = NewInForum(array("q", new), array("q", fresh))
        if old := self.by_forum.get(forum_id):
            added = NewInForum(old.new + added.new, old.fresh + added.fresh)
        self.by_forum[forum_id] = added

    def remove(self, forum_id: int, topic_ids: Collection[int]) -> None:
        old = self.by_forum.get(forum_id)
        if old and any(topic_id in old.new for topic_id in topic_ids):
            self.by_forum[forum_id] = NewInForum(
                *(array("q", [kept for kept in ids if kept not in topic_ids]) for ids in old)
            )

    def _within(self, forum_ids: Collection[int] | None) -> Iterator[NewInForum]:
        if forum_ids is None:
            return iter(self.by_forum.values())
        return filter(None, map(self.by_forum.get, forum_ids))


def _size(entry: NewTopics) -> int:
    ids = sum(len(new) + len(fresh) for new, fresh in entry.by_forum.values())
    return _ENTRY_OVERHEAD + _FORUM_OVERHEAD * len(entry.by_forum) + ids


class CountCache(LRUCache[int, NewTopics]):
    """By marker id."""

    def __init__(self, capacity: int = _CAPACITY) -> None:
        super().__init__(capacity, getsizeof=_size)

    def keep(self, marker_id: int, entry: NewTopics) -> None:
        try:
            self[marker_id] = entry
        except ValueError:  # It is larger than the whole cache.
            self.pop(marker_id, None)
