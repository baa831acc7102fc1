"""What a write says has happened. The change log, the search index and the outbox follow from it.

Posts and topics are given as they were before the write.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from readmark.models.sql.conversations import MessageRow
from readmark.models.sql.posts import PostRow
from readmark.models.sql.topics import TopicRow


@dataclass
class Event:
    # The author who did it, which the write fills in. Zero for a job, a command or a new guest.
    actor_id = 0


@dataclass
class PostEvent(Event):
    post: PostRow


class PostSubmitted(PostEvent):
    """It waits for approval."""


@dataclass
class PostPublished(PostEvent):
    """It takes its position when the write ends. Its topic is locked, and a write has only one."""

    was_approved: bool = False


@dataclass
class PostEdited(PostEvent):
    mentions_changed: bool


@dataclass
class MentionsAdded(PostEvent):
    """By an edit."""

    member_ids: Collection[int]


class PostDeleted(PostEvent):
    pass


class PostRestored(PostEvent):
    pass


class OpeningPostReplaced(PostEvent):
    """Another post opens the topic, because this one came or went."""


class ReportFiled(PostEvent):
    pass


class ReportResolved(PostEvent):
    pass


@dataclass
class ReactionsChanged(Event):
    forum_id: int
    topic_id: int
    post_id: int


@dataclass
class Imported(Event):
    """Streams hear of it, and nobody is told."""

    # Posts that are not in the search index as they now are.
    post_ids: set[int] = field(default_factory=set)
    # Those that anyone can see yet: topics as (forum, topic), and posts as (forum, topic, post).
    topics: set[tuple[int, int]] = field(default_factory=set)
    edited_posts: set[tuple[int, int, int]] = field(default_factory=set)
    forum_ids: set[int] = field(default_factory=set)
    conversation_ids: set[int] = field(default_factory=set)
    # The counter must reach it.
    last_position: int = 0


@dataclass
class TopicEvent(Event):
    topic: TopicRow


class TopicRenamed(TopicEvent):
    pass


class TopicPinnedOrLocked(TopicEvent):
    pass


@dataclass
class TopicMoved(TopicEvent):
    to_forum_id: int


@dataclass
class TopicSplit(TopicEvent):
    new_topic_id: int


@dataclass
class TopicMerged(TopicEvent):
    into: TopicRow


@dataclass
class ForumChanged(Event):
    forum_id: int
    # Its place in the tree or who may use it, and not only its words or rank.
    affects_access: bool


class SiteChanged(Event):
    """Its settings."""


@dataclass
class ConversationsChanged(Event):
    """Any of their messages may have changed."""

    conversation_ids: Collection[int]


@dataclass
class MessageEvent(Event):
    message: MessageRow


class MessageSent(MessageEvent):
    pass


class MessageDeleted(MessageEvent):
    pass


@dataclass
class ReceiptsChanged(Event):
    """Of one member, for the messages after one position and up to another."""

    conversation_id: int
    member_id: int
    starts_after: int
    through: int


@dataclass
class ParticipantAdded(Event):
    conversation_id: int
    member_id: int


class MessageReportsChanged(Event):
    pass


@dataclass
class MessageReported(MessageReportsChanged):
    message_id: int


@dataclass
class MemberJoined(Event):
    member_id: int
    address: str | None


@dataclass
class ConfirmationRequested(Event):
    member_id: int
    address: str


@dataclass
class AddressGivenUp(Event):
    """A confirmed address was removed, or is to be replaced."""

    member_id: int
    address: str
    successor: str | None


@dataclass
class ResetRequested(Event):
    address: str


@dataclass
class MemberErased(Event):
    post_ids: Sequence[int]
    # Opening posts that stay, without their text, because others have replied.
    emptied_posts: Sequence[PostRow]
    forums_with_reports: Sequence[int]
    had_files: bool
