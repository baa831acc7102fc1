"""The one answer to "what changed for this visitor since this cursor", for every transport."""

from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from readmark.core import clock
from readmark.models.sql.topics import TopicRow
from readmark.models.tables.changes import CHANGES_KEPT
from readmark.services.base.access import Access
from readmark.services.base.count_cache import Cursor
from readmark.services.base.loading import Loaders
from readmark.services.base.visitor import Visitor
from readmark.services.changes.touched import Touched, cursor_of, touched_since
from readmark.services.content import lookup, permissions


class Question(NamedTuple):
    visitor: Visitor
    since: Cursor | None
    # For a stream that follows one topic or one conversation.
    thread_id: int = 0

    def resumes_at(self, known: Container[int]) -> int | None:
        """Its cursor's counter, or None for a reset. `known` are those that the log reaches."""
        since = self.since
        if since is None or (since.counter != self.visitor.counter and since.counter not in known):
            return None
        return since.counter


class Missed(NamedTuple):
    """The stretch of the site's log that followers of threads have yet to hear."""

    since: int
    until: int
    cursors: list[int]
    thread_ids: list[int]


def missed_by(questions: Sequence[Question]) -> Missed | None:
    behind = [
        (since.counter, visitor.counter, thread_id)
        for visitor, since, thread_id in questions
        if since and since.counter != visitor.counter
    ]
    if not behind:
        return None
    cursors, counters, ids = (list(set(column)) for column in zip(*behind, strict=True))
    return Missed(min(cursors), max(counters), cursors, ids)


@dataclass(slots=True)
class Answer:
    visitor: Visitor
    loaders: Loaders
    reset: bool
    is_empty: bool
    position: Cursor = field(init=False)

    def __post_init__(self) -> None:
        self.position = cursor_of(self.visitor)

    @property
    def is_last(self) -> bool:
        return False

    @property
    def content(self) -> Hashable:
        """Equal for answers that differ in nothing but their visitor. None if that is unknown."""
        return None


@dataclass(slots=True)
class SiteAnswer(Answer):
    touched: Touched
    # The ids of the lists below, and `reset`.
    summary: str
    topics: list[TopicRow]
    gone_topic_ids: list[int]
    forum_ids: list[int]
    conversation_ids: list[int]

    @property
    def content(self) -> Hashable:
        return self.summary


_Lists = tuple[str, list[TopicRow], list[int], list[int], list[int]]


def write_cursor(visitor: Visitor) -> str:
    values = visitor.counter, visitor.version, visitor.access.digest, clock.now()
    return visitor.runtime.signer.sign_afresh("changes", visitor.marker_id, *values)


def read_cursor(visitor: Visitor, text: str | None) -> Cursor | None:
    """None for one that is missing, broken, another visitor's or older than the logs."""
    values = visitor.runtime.signer.verify("changes", visitor.marker_id, text or "")
    if values is None:
        return None
    counter, version, digest, *issued_at = values  # The first release's have no time.
    # By its age alone, or a reset would tell that there had been a change out of sight.
    is_old = any(clock.now() - time > CHANGES_KEPT for time in issued_at)
    return None if is_old else Cursor(counter, version, digest)


async def answer_site(questions: Sequence[Question], loaders: Loaders) -> list[SiteAnswer]:
    all_touched = await touched_since([(visitor, since) for visitor, since, _ in questions])
    topic_ids = {topic_id for touched in set(all_touched) for topic_id in touched.topic_ids}
    topics = await lookup.topics_by_id(list(topic_ids)) if topic_ids else {}
    loaders.prime(lookup.topics_by_id, topics)
    known: dict[tuple[Access, Touched], _Lists] = {}
    answers = []
    for (visitor, _, _), touched in zip(questions, all_touched, strict=True):
        if (lists := known.get(key := (visitor.access, touched))) is None:
            lists = known[key] = _lists(*key, topics)
        _, present, gone, forum_ids, conversation_ids = lists
        for topic in present:
            loaders.topics.append((visitor, topic.id))
        for conversation_id in conversation_ids:
            loaders.conversations.append((visitor, conversation_id))
        is_empty = not (touched.reset or touched.viewer or gone or forum_ids or conversation_ids)
        answers.append(SiteAnswer(visitor, loaders, touched.reset, is_empty, touched, *lists))
    return answers


def _lists(access: Access, touched: Touched, topics: dict[int, TopicRow | None]) -> _Lists:
    present, gone = [], []
    for topic_id in sorted(touched.topic_ids):
        topic = topics[topic_id]
        if topic and permissions.is_listed(access, topic):
            present.append(topic)
        else:
            gone.append(topic_id)
    forum_ids = access.with_those_above(touched.forum_ids.union(t.forum_id for t in present))
    others = gone, forum_ids, sorted(touched.conversation_ids)
    return repr((touched.reset, [topic.id for topic in present], others)), present, *others
