"""From a write's events to the site's log, and to a new post's position."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from readmark.core import clock
from readmark.live.bus import Wake, followers_of
from readmark.models.sql import changes, posts, topics
from readmark.models.sql.posts import PostRow
from readmark.models.sql.topics import TopicRow
from readmark.models.tables.changes import SiteEvent
from readmark.models.tables.content import State
from readmark.services.writes import events
from readmark.services.writes.events import Event

_LAYOUT_EVENTS = SiteEvent.FORUM, SiteEvent.ACCESS, SiteEvent.SETTINGS
# While the clock is behind the counter, positions one apart from the last change would count the
# private ones.
_POSITION_STEP = 1000


class Change(NamedTuple):
    kind: SiteEvent
    forum_id: int = 0
    from_forum_id: int = 0
    topic_id: int = 0
    post_id: int = 0
    # Set where those who ignore this author are not affected.
    author_id: int = 0
    conversation_id: int = 0
    starts_after: int = 0
    through: int = 0
    member_id: int = 0


async def follow(happened: Sequence[Event]) -> Wake:
    """Returns who may see any of it.

    The counter stays locked until the commit, which puts positions in the order of commits. So
    nothing else follows this.
    """
    made = dict.fromkeys(change for event in happened for change in _changes(event))
    if not made:
        return ()
    publishes = any(isinstance(event, events.PostPublished) for event in happened)
    imported = (event.last_position for event in happened if isinstance(event, events.Imported))
    [(previous, counter)] = await changes.TAKE_COUNTER.rows(
        now=max([clock.now(), *imported]),
        step=_POSITION_STEP if publishes else 1,
        changes_layout=any(change.kind in _LAYOUT_EVENTS for change in made),
    )
    await changes.LOG_SITE.run(previous=previous, counter=counter, changes=list(map(tuple, made)))
    for event in happened:
        if isinstance(event, events.PostPublished):
            await _give_position(event.post, counter)
    if all(change.kind == SiteEvent.EDIT for change in made):
        return {followers_of(change.topic_id) for change in made}
    return None


async def _give_position(post: PostRow, position: int) -> None:
    await posts.PUBLISH.run(id=post.id, position=position)
    await topics.APPEND.run(
        id=post.topic_id, position=position, at=post.created_at, author_id=post.author_id
    )


def _changes(event: Event) -> Iterable[Change]:
    match event:
        case events.PostSubmitted(post) | events.ReportFiled(post) | events.ReportResolved(post):
            yield Change(SiteEvent.QUEUE, post.forum_id)
        case events.PostPublished(post, was_approved):
            yield _to_post(SiteEvent.POST, post)
            if was_approved:
                yield Change(SiteEvent.QUEUE, post.forum_id)
        case events.PostEdited(post, mentions_changed) if post.state == State.VISIBLE:
            # An edit reaches only those who follow the topic, but notifications concern others.
            yield _to_post(SiteEvent.POST if mentions_changed else SiteEvent.EDIT, post)
        case events.ReactionsChanged(forum_id, topic_id, post_id):
            yield Change(SiteEvent.EDIT, forum_id, topic_id=topic_id, post_id=post_id)
        case events.PostDeleted(post) | events.PostRestored(post):
            yield _comes_or_goes(post)
        case events.OpeningPostReplaced(post) if post.topic_state == State.VISIBLE:
            yield _regrouped(post.forum_id, post.topic_id)
        case events.Imported(_, places, edited_posts, forum_ids, conversation_ids):
            yield from (_regrouped(*place) for place in places)
            yield from (Change(SiteEvent.ACCESS, forum_id) for forum_id in forum_ids)
            yield from map(_in_conversation, conversation_ids)
            for forum_id, topic_id, post_id in edited_posts:
                yield Change(SiteEvent.EDIT, forum_id, topic_id=topic_id, post_id=post_id)
        case events.TopicRenamed(topic) | events.TopicPinnedOrLocked(topic):
            yield from _to_topic(topic, topic.forum_id)
        case events.TopicMoved(topic, to_forum_id):
            yield from _to_topic(topic, to_forum_id)
        case events.TopicSplit(topic, new_topic_id):
            yield from (_regrouped(topic.forum_id, id_) for id_ in (topic.id, new_topic_id))
        case events.TopicMerged(topic, into):
            yield from (_regrouped(each.forum_id, each.id) for each in (topic, into))
        case events.ForumChanged(forum_id, affects_access):
            yield Change(SiteEvent.ACCESS if affects_access else SiteEvent.FORUM, forum_id)
        case events.SiteChanged():
            yield Change(SiteEvent.SETTINGS)
        case events.ConversationsChanged(ids):
            yield from map(_in_conversation, ids)
        case events.MessageSent(message) | events.MessageDeleted(message):
            yield _in_conversation(
                message.conversation_id,
                author_id=message.author_id,
                starts_after=message.position - 1,
                through=message.position,
            )
        case events.ReceiptsChanged(id_, member_id, starts_after, through):
            yield _in_conversation(
                id_, member_id=member_id, starts_after=starts_after, through=through
            )
        case events.ParticipantAdded(id_, member_id):
            yield _in_conversation(id_, member_id=member_id)
        case events.MessageReportsChanged():
            yield Change(SiteEvent.QUEUE)
        case events.MemberErased(_, emptied_posts, forums_with_reports):
            yield from (Change(SiteEvent.QUEUE, forum_id) for forum_id in forums_with_reports)
            for post in emptied_posts:
                if post.topic_state == State.VISIBLE:
                    yield _regrouped(post.forum_id, post.topic_id)


def _in_conversation(conversation_id: int, **fields: int) -> Change:
    return Change(SiteEvent.CONVERSATION, conversation_id=conversation_id, **fields)


def _to_post(kind: SiteEvent, post: PostRow) -> Change:
    return Change(
        kind, post.forum_id, topic_id=post.topic_id, post_id=post.id, author_id=post.author_id
    )


def _to_topic(topic: TopicRow, forum_id: int) -> list[Change]:
    if topic.state == State.WAITING:
        return [Change(SiteEvent.QUEUE, forum) for forum in (topic.forum_id, forum_id)]
    return [Change(SiteEvent.TOPIC, forum_id, topic.forum_id, topic.id)]


def _regrouped(forum_id: int, topic_id: int) -> Change:
    return Change(SiteEvent.REGROUP, forum_id, topic_id=topic_id)


def _comes_or_goes(post: PostRow) -> Change:
    if post.position is None or (post.topic_state == State.DELETED and not post.opens_topic):
        return Change(SiteEvent.QUEUE, post.forum_id)
    if post.opens_topic:
        return _regrouped(post.forum_id, post.topic_id)
    return _to_post(SiteEvent.POST, post)
