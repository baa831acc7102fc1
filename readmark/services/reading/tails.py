"""What "new" means in Python, for when many visitors hear of the same topic.

`models.sql.flags` would pass over the topic's posts once for each of them. Here they are read once.
The state machine in `tests/machine` holds the two to the same answers.
"""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from readmark.models.database import Row
from readmark.models.sql.pages import HIGHEST
from readmark.models.sql.places import Place, place_of
from readmark.models.tables.reading import Target
from readmark.services.content.flags import NOTHING_NEW, TopicFlags
from readmark.services.content.lookup import grouped
from readmark.services.reading.ignores import Ignored


class News(NamedTuple):
    """What is new for one visitor in one topic."""

    flags: TopicFlags = NOTHING_NEW
    first_post_id: int = 0
    place: Place = 0
    # The horizon at which the topic stops being new, or being fresh.
    ends_at: int = HIGHEST


NO_NEWS = News()


class Tail:
    """A topic's visible posts past the lowest threshold of those who ask."""

    def __init__(self, rows: Sequence[Row], horizon: int) -> None:
        """Takes one topic's rows of `POSTS_PAST`."""
        self._horizon = horizon
        self._topic_id, self.forum_id, self._opened_at, *_ = rows[0]
        *_, self._post_ids, self._positions, self._authors = zip(*rows, strict=True)
        self._places_of = grouped((author, at) for at, author in enumerate(self._authors))
        self._known: dict[tuple[int, ...], News] = {}

    def news(self, threshold: int, author_id: int, ignored: Ignored) -> News:
        key: tuple[int, ...] = (bisect_right(self._positions, threshold),)
        if author_id in self._places_of:
            key += (author_id,)
        for kind, target_id in ignored:
            if kind == Target.AUTHOR and target_id in self._places_of:
                key += (target_id,)
            elif target_id == self._topic_id and kind == Target.TOPIC:
                return NO_NEWS
        if key not in self._known:
            self._known[key] = self._from(key[0], passed_over=set(key[1:]))
        return self._known[key]

    def _from(self, start: int, passed_over: set[int]) -> News:
        unread = range(start, len(self._positions))
        count = len(unread)
        for places in map(self._places_of.__getitem__, passed_over):
            count -= len(places) - bisect_right(places, start - 1)
        if not count:
            return NO_NEWS
        first, last = (
            next(at for at in order if self._authors[at] not in passed_over)
            for order in (unread, reversed(unread))
        )
        is_fresh = self._positions[first] == self._opened_at
        ends = [self._positions[at] for at in ((first, last) if is_fresh else (last,))]
        ends_at = next((end for end in ends if end > self._horizon), HIGHEST)
        flags = TopicFlags(True, is_fresh, count)
        return News(flags, self._post_ids[first], place_of(self.forum_id, self._topic_id), ends_at)
