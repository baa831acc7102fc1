"""Forum and site counts: from the cache, brought up to date from the log, or counted anew."""

from collections.abc import Sequence

import orjson

from readmark.core import clock
from readmark.models.database import Row
from readmark.models.sql import flags as sql
from readmark.services import flags
from readmark.services.changes.touched import Touched, cursor_of, touched_since
from readmark.services.count_cache import NewTopics
from readmark.services.visitor import Visitor

# Past this, reading the log can cost more than counting.
_LONGEST_CATCH_UP = clock.HOUR


async def new_topics(visitors: Sequence[Visitor]) -> dict[Visitor, NewTopics]:
    runtime, now = visitors[0].runtime, clock.now()
    horizon, meter = runtime.horizon(), runtime.meter
    answers: dict[Visitor, NewTopics] = {}
    behind: dict[Visitor, NewTopics] = {}
    for visitor in visitors:
        cached = runtime.counts.get(visitor.marker_id)
        if not visitor.is_tracked:
            answers[visitor] = NewTopics(cursor_of(visitor), now)
        elif cached is None or cached.ends_at <= horizon:
            continue
        elif cached.cursor == cursor_of(visitor):
            cached.checked_at = now
            answers[visitor] = cached
            meter.cache_hits += 1
        elif now - cached.checked_at < _LONGEST_CATCH_UP:
            behind[visitor] = cached

    made = await _catch_up(behind, now) if behind else {}
    meter.cache_updates += len(made)
    if missing := [v for v in visitors if v not in answers and v not in made]:
        meter.cache_misses += len(missing)
        made |= {visitor: NewTopics(cursor_of(visitor), now) for visitor in missing}
        _fill(made, missing, await flags.compute(sql.NEW_ON_SITE, missing))
    for visitor, entry in made.items():
        runtime.counts.keep(visitor.marker_id, entry)
    return answers | made


async def _catch_up(behind: dict[Visitor, NewTopics], now: int) -> dict[Visitor, NewTopics]:
    """Leaves out those for whom the log cannot tell what changed."""
    asked = [(visitor, cached.cursor) for visitor, cached in behind.items()]
    all_touched = await touched_since(asked, with_conversations=False)
    made: dict[Visitor, NewTopics] = {}
    pairs: list[flags.Pair] = []
    for (visitor, cached), touched in zip(behind.items(), all_touched, strict=True):
        if not touched.reset:
            made[visitor] = _without(cached, touched, visitor, now)
            pairs += [(visitor, topic_id) for topic_id in touched.topic_ids]
    _fill(made, *await flags.compute_pairs(sql.NEW_AMONG_TOPICS, pairs))
    return made


def _without(cached: NewTopics, touched: Touched, visitor: Visitor, now: int) -> NewTopics:
    entry = NewTopics(cursor_of(visitor), now, dict(cached.by_forum), cached.ends_at)
    # The visitor's own log does not say which forum a topic is in.
    for forum_id in cached.by_forum if touched.has_own_topics else touched.forum_ids:
        entry.remove(forum_id, touched.topic_ids)
    return entry


def _fill(
    entries: dict[Visitor, NewTopics], visitors: Sequence[Visitor], rows: Sequence[Row]
) -> None:
    for number, forum_id, new, fresh, ends_at in rows:
        visitor = visitors[number]
        if forum_id in visitor.access.counted:
            entry = entries[visitor]
            entry.add(forum_id, orjson.loads(new), orjson.loads(fresh or "[]"))
            entry.ends_at = min(entry.ends_at, ends_at)
