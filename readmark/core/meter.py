"""What this process has done since it started. The numbers only grow."""

from bisect import bisect_left
from dataclasses import dataclass, field
from time import perf_counter

# Upper bounds in seconds, a fifth apart, from 0.1 ms to about 30 s.
BUCKET_BOUNDS = tuple(0.0001 * 1.2**step for step in range(70))


@dataclass
class Histogram:
    """Durations in buckets, which unlike percentiles can be added up across processes."""

    counts: list[int] = field(default_factory=lambda: [0] * len(BUCKET_BOUNDS))
    seconds: float = 0.0

    def time(self) -> "_Timer":
        return _Timer(self)


class _Timer:
    """A block that fails is not counted."""

    __slots__ = ("_histogram", "_started")

    def __init__(self, histogram: Histogram) -> None:
        self._histogram, self._started = histogram, perf_counter()

    def __enter__(self) -> None:
        pass

    def __exit__(self, failure: object, *_: object) -> None:
        if failure is None:
            took, histogram = perf_counter() - self._started, self._histogram
            histogram.counts[bisect_left(BUCKET_BOUNDS, took, hi=len(BUCKET_BOUNDS) - 1)] += 1
            histogram.seconds += took


@dataclass
class Meter:
    flag_computations: Histogram = field(default_factory=Histogram)
    operations: Histogram = field(default_factory=Histogram)
    errors: dict[str, int] = field(default_factory=dict)
    # Requests for a visitor's forum and site counts, by how the cache answered them.
    cache_hits: int = 0
    cache_updates: int = 0
    cache_misses: int = 0
