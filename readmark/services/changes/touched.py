"""Reads the two logs: what has changed that bears on a visitor, since a cursor."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import orjson

from readmark.models.sql import changes as sql
from readmark.models.sql import ignores
from readmark.models.sql.places import Place, place_of
from readmark.models.tables.changes import OwnEvent, SiteEvent
from readmark.models.tables.reading import Target
from readmark.services.base.access import Access
from readmark.services.base.count_cache import Cursor
from readmark.services.base.visitor import Visitor
from readmark.services.content.lookup import grouped

MOST_TOPICS = 200

Since = tuple[Visitor, Cursor | None]


@dataclass(slots=True, eq=False)
class Touched:
    """Visitors who are affected alike share one, so it is not changed once it is handed out."""

    reset: bool = False
    topic_ids: set[int] = field(default_factory=set)
    forum_ids: set[int] = field(default_factory=set)
    # Those in the site's log.
    places: set[Place] = field(default_factory=set)
    conversation_ids: set[int] = field(default_factory=set)
    has_own_topics: bool = False
    viewer: bool = False

    def __or__(self, other: "Touched") -> "Touched":
        if self is _NOTHING:
            return other
        return Touched(
            self.reset or other.reset,
            self.topic_ids | other.topic_ids,
            self.forum_ids | other.forum_ids,
            self.places | other.places,
            self.conversation_ids | other.conversation_ids,
            self.has_own_topics or other.has_own_topics,
            self.viewer or other.viewer,
        )


_NOTHING, _RESET = Touched(), Touched(reset=True)


class _Entry(NamedTuple):
    previous: int
    kind: int
    forum_id: int
    from_forum_id: int
    topic_id: int
    author_id: int


# By their place in the list that was asked.
_Asks = dict[int, tuple[Visitor, Cursor]]
_Found = list[tuple[int, Touched]]
_Ignored = frozenset[tuple[int, int]]
_NO_IGNORES: _Ignored = frozenset()


def cursor_of(visitor: Visitor) -> Cursor:
    return Cursor(visitor.counter, visitor.version, visitor.access.digest)


async def touched_since(
    asked: Sequence[Since], *, with_conversations: bool = True
) -> list[Touched]:
    """A few statements for any number of visitors, and none where nothing has moved."""
    answers = [_NOTHING] * len(asked)
    behind_site: _Asks = {}
    behind_own: _Asks = {}
    for number, (visitor, cursor) in enumerate(asked):
        if cursor is None or cursor.access_digest != visitor.access.digest:
            answers[number] = _RESET
            continue
        if cursor.counter != visitor.counter:
            behind_site[number] = visitor, cursor
        if cursor.version != visitor.version:
            behind_own[number] = visitor, cursor
    found = await in_own_log(behind_own) if behind_own else []
    found += await _in_site_log(behind_site, with_conversations) if behind_site else []
    for number, touched in found:
        answers[number] |= touched
    return [_RESET if one.reset or len(one.topic_ids) > MOST_TOPICS else one for one in answers]


async def in_own_log(asks: _Asks) -> _Found:
    rows = await sql.OWN_SINCE.rows(
        asked=[(n, v.marker_id, cursor.version, v.version) for n, (v, cursor) in asks.items()]
    )
    found, known = {number: Touched() for number in asks}, set()
    for number, previous, kind, ids in rows:
        touched = found[number]
        if previous == asks[number][1].version:
            known.add(number)
        match kind:
            case OwnEvent.RESET:
                touched.reset = True
            case OwnEvent.VIEWER:
                touched.viewer = True
            case OwnEvent.TOPICS:
                touched.topic_ids.update(orjson.loads(ids))
                touched.has_own_topics = True
            case OwnEvent.CONVERSATIONS if asks[number][0].own_id:
                touched.conversation_ids.update(orjson.loads(ids))
    return [(number, touched if number in known else _RESET) for number, touched in found.items()]


async def _in_site_log(asks: _Asks, with_conversations: bool) -> _Found:
    counters = list({cursor.counter for _, cursor in asks.values()})
    since, until = min(counters), max(visitor.counter for visitor, _ in asks.values())
    rows = await sql.SITE_SINCE.rows(since=since, until=until, cursors=counters)
    entries = sorted(map(_Entry._make, rows), reverse=True)
    known = {entry.previous for entry in entries if entry.kind == sql.KNOWN}
    ignored = await _ignored_among(asks, entries)

    @cache
    def touched_for(counter: int, access: Access, own_ignores: _Ignored) -> Touched:
        touched = Touched(reset=counter not in known)
        for entry in entries:
            if touched.reset or entry.previous < counter:
                break
            _apply(entry, access, own_ignores, touched)
        return touched

    found = [
        (number, touched_for(cursor.counter, v.access, ignored.get(v.marker_id, _NO_IGNORES)))
        for number, (v, cursor) in asks.items()
    ]
    # Reported messages, which concern staff but not their API keys.
    if reports := [e.previous for e in entries if e.kind == SiteEvent.QUEUE and not e.forum_id]:
        found += [
            (number, Touched(viewer=True))
            for number, (v, cursor) in asks.items()
            if v.access.is_staff and v.own_id and reports[0] >= cursor.counter
        ]
    if with_conversations and any(entry.kind == SiteEvent.CONVERSATION for entry in entries):
        found += await _in_conversations(asks, since, until)
    return found


async def _ignored_among(asks: _Asks, entries: list[_Entry]) -> dict[int, _Ignored]:
    marker_ids = list({visitor.marker_id for visitor, _ in asks.values() if visitor.has_row})
    targets = {entry.topic_id for entry in entries} | {entry.author_id for entry in entries}
    if not (marker_ids and targets - {0}):
        return {}
    rows = await ignores.AMONG.rows(marker_ids=marker_ids, target_ids=list(targets))
    by_marker = grouped((marker_id, (kind, target_id)) for marker_id, kind, target_id in rows)
    return {marker_id: frozenset(own) for marker_id, own in by_marker.items()}


def _apply(entry: _Entry, access: Access, ignored: _Ignored, touched: Touched) -> None:
    if entry.topic_id:
        forums = access.counted.intersection((entry.forum_id, entry.from_forum_id))
        about = (Target.TOPIC, entry.topic_id), (Target.AUTHOR, entry.author_id)
        if forums and ignored.isdisjoint(about):
            touched.topic_ids.add(entry.topic_id)
            touched.forum_ids |= forums
            touched.places.update(place_of(forum_id, entry.topic_id) for forum_id in forums)
            touched.reset = len(touched.topic_ids) > MOST_TOPICS
    elif entry.kind == SiteEvent.SETTINGS:
        touched.reset = True
    elif entry.forum_id in access.readable:
        if entry.kind == SiteEvent.ACCESS:
            touched.reset = True
        elif entry.kind == SiteEvent.FORUM and entry.forum_id in access.counted:
            touched.forum_ids.add(entry.forum_id)
        elif entry.kind == SiteEvent.QUEUE and entry.forum_id in access.moderated:
            touched.viewer = True


async def _in_conversations(asks: _Asks, since: int, until: int) -> _Found:
    by_member = grouped((v.own_id, number) for number, (v, _) in asks.items() if v.own_id)
    if not by_member:
        return []
    rows = await sql.CONVERSATIONS_SINCE.rows(since=since, until=until, member_ids=list(by_member))
    by_number = grouped(
        (number, conversation_id)
        for member_id, conversation_id, previous in rows
        for number in by_member[member_id]
        if previous >= asks[number][1].counter
    )
    return [(number, Touched(conversation_ids=set(ids))) for number, ids in by_number.items()]
