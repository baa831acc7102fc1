"""Where imported posts stand among the others, which decides for whom they can be new.

History lies below every floor. A living forum's posts stand at their dates, so that floors, cursors
and the horizon apply as if they had been written here. Those that a later backup adds within the
tracking period get theirs as they are shown, past all that anyone has read or marked.
"""

from collections.abc import Sequence

from readmark.core import clock
from readmark.importers.store.drafts import Draft
from readmark.importers.store.job import Job
from readmark.models.sql import importing as sql

# Each millisecond up to the year 2100 has its own range of positions, all of them below zero.
_LOWEST = -(2**62)
_PER_MILLISECOND = 2**20


async def free_ones(job: Job, drafts: Sequence[Draft]) -> dict[str, int]:
    """By the posts' keys."""
    placed = [draft for draft in drafts if not (job.is_later and draft.is_recent)]
    free = await (_in_history(placed) if job.is_history else _at_their_dates(job, placed))
    return dict(zip((draft.post.key for draft in placed), free, strict=True))


async def _in_history(drafts: Sequence[Draft]) -> list[int]:
    """Within one millisecond, they follow the order of storing."""
    lows = [_LOWEST + draft.placed_at // 1000 * _PER_MILLISECOND for draft in drafts]
    free = await _past_the_last_in(set(lows), _PER_MILLISECOND)
    positions = []
    for low in lows:
        positions.append(free[low])
        free[low] += 1
    return positions


async def _at_their_dates(job: Job, drafts: Sequence[Draft]) -> list[int]:
    """One whose place is taken goes behind the last post of that second."""
    wanted = [max(min(draft.placed_at, job.began_at), draft.after + 1, 1) for draft in drafts]
    while True:
        positions = _apart(job, drafts, wanted)
        taken = set(await sql.TAKEN_POSITIONS.column(positions=positions))
        if not taken:
            break
        free = await _past_the_last_in(taken, clock.SECOND)
        wanted = [free.get(position, position) for position in positions]
    if drafts:
        job.last_placed = drafts[-1].post.topic.key, positions[-1]
    return positions


def _apart(job: Job, drafts: Sequence[Draft], wanted: list[int]) -> list[int]:
    """No two alike, and rising within each topic."""
    positions, (topic_key, last) = [], job.last_placed
    # From each that is given to one further on, so that many posts of one moment take few steps.
    onward: dict[int, int] = {}
    for draft, position in zip(drafts, wanted, strict=True):
        if draft.post.topic.key == topic_key:
            position = max(position, last + 1)
        first = position
        while position in onward:
            position = onward[position]
        onward[first] = onward[position] = position + 1
        topic_key, last = draft.post.topic.key, position
        positions.append(position)
    return positions


async def _past_the_last_in(lows: set[int], length: int) -> dict[int, int]:
    rows = await sql.NEXT_POSITIONS.rows(ranges=[(low, low + length) for low in lows])
    return {row[0]: row[1] for row in rows}
