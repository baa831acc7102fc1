"""Reads the two logs: what has changed that bears on a visitor, since a cursor."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson

from readmark.models.sql import changes as sql
from readmark.models.sql import ignores
from readmark.models.tables.changes import OwnEvent, SiteEvent
from readmark.models.tables.reading import Target
from readmark.services.count_cache import Cursor
from readmark.services.visitor import Visitor

MOST_TOPICS = 200

Since = tuple[Visitor, Cursor | None]


@dataclass(slots=True)
class Touched:
    reset: bool = False
    topic_ids: set[int] = field(default_factory=set)
    forum_ids: set[int] = field(default_factory=set)
    conversation_ids: set[int] = field(default_factory=set)
    has_own_topics: bool = False
    viewer: bool = False


class _Entry(NamedTuple):
    previous: int
    kind: int
    forum_id: int
    from_forum_id: int
    topic_id: int
    author_id: int


class _Ask(NamedTuple):
    visitor: Visitor
    cursor: Cursor
    touched: Touched


def cursor_of(visitor: Visitor) -> Cursor:
    return Cursor(visitor.counter, visitor.version, visitor.access.digest)


async def touched_since(
    asked: Sequence[Since], *, with_conversations: bool = True
) -> list[Touched]:
    """A few statements for any number of visitors, and none where nothing has moved."""
    answers = [Touched() for _ in asked]
    behind_site, behind_own = [], []
    for (visitor, cursor), touched in zip(asked, answers, strict=True):
        if cursor is None or cursor.access_digest != visitor.access.digest:
            touched.reset = True
            continue
        if cursor.counter != visitor.counter:
            behind_site.append(_Ask(visitor, cursor, touched))
        if cursor.version != visitor.version:
            behind_own.append(_Ask(visitor, cursor, touched))
    if behind_own:
        await _add_own(behind_own)
    if behind_site:
        await _add_site(behind_site, with_conversations)
    return [
        Touched(reset=True) if touched.reset or len(touched.topic_ids) > MOST_TOPICS else touched
        for touched in answers
    ]


async def _add_own(asks: list[_Ask]) -> None:
    rows = await sql.OWN_SINCE.rows(
        asked=[
            (number, visitor.marker_id, cursor.version, visitor.version)
            for number, (visitor, cursor, _) in enumerate(asks)
        ]
    )
    unknown = set(range(len(asks)))
    for number, previous, kind, ids in rows:
        _, cursor, touched = asks[number]
        if previous == cursor.version:
            unknown.discard(number)
        match kind:
            case OwnEvent.RESET:
                touched.reset = True
            case OwnEvent.VIEWER:
                touched.viewer = True
            case OwnEvent.TOPICS:
                touched.topic_ids.update(orjson.loads(ids))
                touched.has_own_topics = True
            case OwnEvent.CONVERSATIONS:
                touched.conversation_ids.update(orjson.loads(ids))
    for number in unknown:
        asks[number].touched.reset = True


async def _add_site(asks: list[_Ask], with_conversations: bool) -> None:
    counters = list({ask.cursor.counter for ask in asks})
    since, until = min(counters), max(ask.visitor.counter for ask in asks)
    rows = await sql.SITE_SINCE.rows(since=since, until=until, cursors=counters)
    entries = sorted(map(_Entry._make, rows), reverse=True)
    known = {entry.previous for entry in entries if entry.kind == sql.KNOWN}
    ignored = await _ignored_among(asks, entries)
    for visitor, cursor, touched in asks:
        touched.reset |= cursor.counter not in known
        for entry in entries:
            if touched.reset or entry.previous < cursor.counter:
                break
            _apply(entry, visitor, ignored[visitor.marker_id], touched)
    if with_conversations and any(entry.kind == SiteEvent.CONVERSATION for entry in entries):
        await _add_conversations(asks, since, until)


async def _ignored_among(
    asks: list[_Ask], entries: list[_Entry]
) -> dict[int, set[tuple[int, int]]]:
    ignored: dict[int, set[tuple[int, int]]] = defaultdict(set)
    marker_ids = list({ask.visitor.marker_id for ask in asks if ask.visitor.has_row})
    targets = {entry.topic_id for entry in entries} | {entry.author_id for entry in entries}
    if marker_ids and targets - {0}:
        rows = await ignores.AMONG.rows(marker_ids=marker_ids, target_ids=list(targets))
        for marker_id, kind, target_id in rows:
            ignored[marker_id].add((kind, target_id))
    return ignored


def _apply(
    entry: _Entry, visitor: Visitor, ignored: set[tuple[int, int]], touched: Touched
) -> None:
    access = visitor.access
    if entry.topic_id:
        forums = access.counted.intersection((entry.forum_id, entry.from_forum_id))
        if forums and not (
            ignored
            and (
                (Target.TOPIC, entry.topic_id) in ignored
                or (Target.AUTHOR, entry.author_id) in ignored
            )
        ):
            touched.topic_ids.add(entry.topic_id)
            touched.forum_ids |= forums
            touched.reset = len(touched.topic_ids) > MOST_TOPICS
    elif entry.forum_id in access.readable:
        if entry.kind == SiteEvent.ACCESS:
            touched.reset = True
        elif entry.kind == SiteEvent.FORUM and entry.forum_id in access.counted:
            touched.forum_ids.add(entry.forum_id)
        elif entry.kind == SiteEvent.QUEUE and entry.forum_id in access.moderated:
            touched.viewer = True


async def _add_conversations(asks: list[_Ask], since: int, until: int) -> None:
    by_member = defaultdict(list)
    for ask in asks:
        if ask.visitor.member_id is not None:
            by_member[ask.visitor.member_id].append(ask)
    if not by_member:
        return
    rows = await sql.CONVERSATIONS_SINCE.rows(since=since, until=until, member_ids=list(by_member))
    for member_id, conversation_id, previous in rows:
        for _, cursor, touched in by_member[member_id]:
            if previous >= cursor.counter:
                touched.conversation_ids.add(conversation_id)
