"""Whether topics and posts are new, for any number of visitors in one statement."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from readmark.models.database import Row, Sql
from readmark.models.sql import flags as sql
from readmark.models.sql.places import in_forums
from readmark.models.sql.posts import PostRow
from readmark.services.base.count_cache import Found
from readmark.services.base.visitor import Visitor

Pair = tuple[Visitor, int]


class TopicFlags(NamedTuple):
    is_new: bool = False
    is_fresh: bool = False
    new_post_count: int = 0


NOTHING_NEW = TopicFlags()


@lru_cache(1024)
def unpacked(packed: int) -> TopicFlags:
    count, is_fresh = sql.unpack_count_and_fresh(packed)
    return TopicFlags(count > 0, is_fresh, count)


def sql_parameters(visitors: Sequence[Visitor]) -> dict[str, Any]:
    """What a statement of `models.sql.flags` takes. A visitor's number is their index."""
    return {
        "horizon": visitors[0].runtime.horizon(),
        "visitors": [(n, v.marker_id, v.first_floor) for n, v in enumerate(visitors)],
    }


async def compute(statement: Sql, visitors: Sequence[Visitor], **more: Any) -> Sequence[Row]:
    with visitors[0].runtime.meter.flag_computations.time():
        return await statement.rows(**sql_parameters(visitors), **more)


async def compute_pairs(
    statement: Sql, pairs: Sequence[Pair]
) -> tuple[list[Visitor], Sequence[Row]]:
    """The visitors by number, and the rows. Those who are not tracked are left out."""
    numbers: dict[Visitor, int] = {}
    numbered = [(numbers.setdefault(v, len(numbers)), item) for v, item in pairs if v.is_tracked]
    visitors = list(numbers)
    return visitors, await compute(statement, visitors, pairs=numbered) if numbered else []


async def of_topics(pairs: Sequence[Pair]) -> dict[Pair, TopicFlags]:
    flags = dict.fromkeys(pairs, NOTHING_NEW)
    visitors, rows = await compute_pairs(sql.OF_TOPICS, pairs)
    for number, topic_id, forum_id, packed in rows:
        visitor = visitors[number]
        if forum_id in visitor.access.counted:
            flags[visitor, topic_id] = unpacked(packed)
    return flags


async def new_on_site(visitors: Sequence[Visitor]) -> dict[Visitor, Found]:
    return _found(visitors, await compute(sql.NEW_ON_SITE, visitors))


async def new_among_topics(pairs: Sequence[Pair]) -> dict[Visitor, Found]:
    return _found(*await compute_pairs(sql.NEW_AMONG_TOPICS, pairs))


def _found(visitors: Sequence[Visitor], rows: Sequence[Row]) -> dict[Visitor, Found]:
    found: dict[Visitor, Found] = defaultdict(Found)
    for number, text in rows:
        visitor, (fresh, replied, ends_at) = visitors[number], orjson.loads(text)
        counted = visitor.access.counted
        found[visitor] = Found(
            in_forums(fresh or (), counted), in_forums(replied or (), counted), ends_at
        )
    return found


async def of_posts(pairs: Sequence[Pair]) -> dict[Pair, bool]:
    flags = dict.fromkeys(pairs, False)
    visitors, rows = await compute_pairs(sql.NEW_AMONG_POSTS, pairs)
    for number, post_id, forum_id in rows:
        flags[visitors[number], post_id] = forum_id in visitors[number].access.counted
    return flags


async def first_new_posts(pairs: Sequence[Pair]) -> dict[Pair, PostRow | None]:
    """Takes topics."""
    firsts: dict[Pair, PostRow | None] = dict.fromkeys(pairs)
    visitors, rows = await compute_pairs(sql.FIRST_NEW_POSTS, pairs)
    for number, *columns in rows:
        visitor, post = visitors[number], PostRow._make(columns)
        if post.forum_id in visitor.access.counted:
            firsts[visitor, post.topic_id] = post
    return firsts
