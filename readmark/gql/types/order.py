"""Keys by which a client puts an item from an event or a payload in its place in a list."""

from readmark.gql.fields import field_of
from readmark.gql.types.conversation import Conversation, Message
from readmark.gql.types.post import Post
from readmark.gql.types.topic import Topic
from readmark.models.sql.pages import LOWEST


def _as_text(*numbers: int) -> str:
    """Of a fixed length and with no sign, so that texts compare as their numbers do."""
    text = ""
    for number in numbers:
        text += (number - LOWEST).to_bytes(8).hex()
    return text


@field_of(
    Topic,
    "Compare as text: lists have the highest first. `Forum.topics` puts pinned topics above that.",
    name="orderKey",
)
def topic_order_key(root: Topic) -> str:
    return _as_text(root.row.last_position or 0, root.row.id)


@field_of(
    Post, "Compare as text: a topic has the lowest first. Empty while it waits.", name="orderKey"
)
def post_order_key(root: Post) -> str:
    return "" if root.row.position is None else _as_text(root.row.position)


@field_of(Conversation, "Compare as text: the inbox has the highest first.", name="orderKey")
def conversation_order_key(root: Conversation) -> str:
    return _as_text(*root.seat.place_in_inbox)


@field_of(Message, "Compare as text: a conversation has the lowest first.", name="orderKey")
def message_order_key(root: Message) -> str:
    return _as_text(root.row.position)


@field_of(Conversation, "The viewer has read the messages whose `orderKey` is at most this.")
def read_through(root: Conversation) -> str:
    return _as_text(root.seat.read_through)
