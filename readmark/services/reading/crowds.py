"""A round's answers, with the flags and counts of a crowd worked out together."""

from collections.abc import Hashable, Sequence

from readmark.core import clock
from readmark.models.sql import tails as sql
from readmark.models.sql.pages import HIGHEST
from readmark.services.base.count_cache import Found, NewTopics, Recount
from readmark.services.base.loading import Loaders
from readmark.services.base.visitor import Visitor
from readmark.services.changes.answer import Question, SiteAnswer, answer_site
from readmark.services.content import flags, lookup
from readmark.services.content.flags import Pair
from readmark.services.reading import counts, ignores
from readmark.services.reading.tails import NO_NEWS, News, Tail

# For fewer pairs of a visitor and a topic than this for each topic, SQL alone does less work.
CROWD = 4


async def answer_with_flags(questions: Sequence[Question], loaders: Loaders) -> list[SiteAnswer]:
    """`answer_site`, leaving in `loaders` what its events are about to ask for."""
    answers = await answer_site(questions, loaders)
    pairs = [pair for pair in loaders.topics if pair[0].credential]
    is_crowd = bool(pairs) and len(pairs) >= CROWD * len({topic_id for _, topic_id in pairs})
    news = await _load_news(pairs, loaders) if is_crowd else {}
    runtime, now = questions[0].visitor.runtime, clock.steady()
    counts_cache, horizon, bits = runtime.counts, runtime.horizon(), runtime.counts.bits()
    recounts: dict[Hashable, Recount] = {}
    counted: dict[Visitor, NewTopics] = {}
    for (visitor, since, _), answer in zip(questions, answers, strict=True):
        entry, touched = counts_cache.find(visitor.marker_id), answer.touched
        # Any other is left to `counts.new_topics`. The own log does not say where a topic was.
        if (
            entry is not None
            and entry.cursor == since
            and entry.ends_at > horizon
            and not (touched.reset or touched.has_own_topics)
            and (is_crowd or not touched.places)
            and visitor.credential
        ):
            if since != answer.position:
                found = [news[visitor, topic.id] for topic in answer.topics]
                if (key := (touched, *found)) not in recounts:
                    recounts[key] = _counted(found).packed(bits, touched.places)
                entry = entry.after(recounts[key], answer.position, now)
                counts_cache.keep(visitor.marker_id, entry)
            entry.checked_at, counted[visitor] = now, entry
    loaders.prime(counts.new_topics, counted)
    return answers


def _counted(news: list[News]) -> Found:
    return Found(
        [each.place for each in news if each.flags.is_fresh],
        [each.place for each in news if each.flags.is_new and not each.flags.is_fresh],
        min((each.ends_at for each in news if each.flags.is_new), default=HIGHEST),
    )


async def _load_news(pairs: list[Pair], loaders: Loaders) -> dict[Pair, News]:
    visitors = list(dict.fromkeys([visitor for visitor, _ in pairs]))
    runtime = visitors[0].runtime
    horizon, lowest = runtime.horizon(), dict.fromkeys([topic for _, topic in pairs], HIGHEST)
    asked = [(n, v.marker_id, v.first_floor, topic_id) for n, (v, topic_id) in enumerate(pairs)]
    with runtime.meter.flag_computations.time():
        rows = await sql.THRESHOLDS.rows(horizon=horizon, asked=asked)
    for number, threshold, _, _ in rows:
        if threshold < lowest[topic_id := pairs[number][1]]:
            lowest[topic_id] = threshold
    posts = await sql.POSTS_PAST.rows(asked=list(lowest.items()))
    by_topic = lookup.grouped((row[0], row) for row in posts)
    tails = {topic_id: Tail(own, horizon) for topic_id, own in by_topic.items()}
    ignored = await ignores.of_visitors(visitors)

    news = dict.fromkeys(pairs, NO_NEWS)
    for number, threshold, author_id, oldest_mark in rows:
        visitor, topic_id = pair = pairs[number]
        tail = tails.get(topic_id)
        if tail and tail.forum_id in visitor.access.counted:
            found = tail.news(threshold, author_id, ignored[visitor])
            if oldest_mark and oldest_mark < found.ends_at:
                found = found._replace(ends_at=oldest_mark)
            news[pair] = found

    firsts = await lookup.posts_by_id(list({found.first_post_id for found in news.values()}))
    loaders.prime(ignores.of_visitors, ignored)
    loaders.prime(flags.of_topics, {pair: found.flags for pair, found in news.items()})
    loaders.prime(
        flags.first_new_posts, {pair: firsts[found.first_post_id] for pair, found in news.items()}
    )
    return news
