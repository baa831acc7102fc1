"""Forum and site counts: from the cache, brought up to date from the log, or counted anew."""

from collections.abc import Sequence

from readmark.core import clock
from readmark.models.sql.pages import Window
from readmark.models.sql.topics import TopicRow
from readmark.models.tables.content import State
from readmark.services.base.count_cache import NewTopics
from readmark.services.base.place_bits import PlaceBits
from readmark.services.base.visitor import Visitor
from readmark.services.changes.touched import cursor_of, touched_since
from readmark.services.content import flags, lookup

# Past this, reading the log can cost more than counting.
_LONGEST_CATCH_UP = clock.HOUR


async def new_topics(visitors: Sequence[Visitor]) -> dict[Visitor, NewTopics]:
    runtime, now = visitors[0].runtime, clock.steady()
    horizon, meter, bits = runtime.horizon(), runtime.meter, runtime.counts.bits()
    answers: dict[Visitor, NewTopics] = {}
    behind: dict[Visitor, NewTopics] = {}
    for visitor in visitors:
        cached = runtime.counts.find(visitor.marker_id)
        # Crawlers that pose as browsers come as first visits, and must not fill the cache.
        if not visitor.has_row and visitor.first_floor >= visitor.counter:
            answers[visitor] = NewTopics(cursor_of(visitor), now, bits)
        elif cached is None or cached.ends_at <= horizon:
            continue
        elif cached.cursor == cursor_of(visitor):
            cached.checked_at = now
            answers[visitor] = cached
            meter.cache_hits += 1
        elif now - cached.checked_at < _LONGEST_CATCH_UP:
            behind[visitor] = cached

    made = await _catch_up(behind, bits, now) if behind else {}
    meter.cache_updates += len(made)
    if missing := [v for v in visitors if v not in answers and v not in made]:
        meter.cache_misses += len(missing)
        found = await flags.new_on_site(missing)
        made |= {v: found[v].packed(bits).as_entry(cursor_of(v), now) for v in missing}
    for visitor, entry in made.items():
        runtime.counts.keep(visitor.marker_id, entry)
    return answers | made


async def page_of(counted: NewTopics, window: Window) -> list[TopicRow]:
    """One that has since been moved or deleted is listed as it was counted, so the two agree."""
    forum_of = counted.forum_of_topics()
    rows = await lookup.latest_among(list(forum_of), window)
    return [row._replace(forum_id=forum_of[row.id], state=State.VISIBLE) for row in rows]


async def _catch_up(
    behind: dict[Visitor, NewTopics], bits: PlaceBits, now: int
) -> dict[Visitor, NewTopics]:
    """Leaves out those for whom the log cannot tell what changed."""
    asked = [(visitor, cached.cursor) for visitor, cached in behind.items()]
    answers = await touched_since(asked, with_conversations=False)
    known = {v: touched for v, touched in zip(behind, answers, strict=True) if not touched.reset}
    pairs = [(v, topic_id) for v, touched in known.items() for topic_id in touched.topic_ids]
    found = await flags.new_among_topics(pairs)
    made = {}
    for visitor, touched in known.items():
        old = behind[visitor]
        # The visitor's own log does not say which forum a topic is in.
        places = old.places_of(touched.topic_ids) if touched.has_own_topics else touched.places
        made[visitor] = old.after(found[visitor].packed(bits, places), cursor_of(visitor), now)
    return made
