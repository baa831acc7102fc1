"""Conversations the naive way: one row for each message and recipient."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Span(NamedTuple):
    """A time that the server chose, known to lie between a request and its response."""

    earliest: int
    latest: int


def exactly(time):
    return Span(time, time)


def last_of(*spans):
    return Span(*map(max, zip(*spans, strict=True)))


def first_of(*spans):
    return Span(*map(min, zip(*filter(None, spans), strict=True)))


@dataclass(eq=False)
class Member:
    id: str
    receipts_since: Span | None = None
    is_banned: bool = False
    ignored: set = field(default_factory=set)


@dataclass(eq=False)
class Stay:
    member: Member
    has_left: bool = False
    messages: list = field(default_factory=list)
    seen: set = field(default_factory=set)

    def up_to(self, message):
        return self.messages[: self.messages.index(message) + 1]

    def is_new(self, message):
        return not (
            message in self.seen
            or message.is_deleted
            or message.author is self.member
            or message.author in self.member.ignored
        )


@dataclass
class Row:
    delivered: Span | None = None
    # What `delivered` will be once the queue is empty.
    delivered_in_the_end: Span | None = None
    read: Span | None = None


@dataclass(eq=False)
class Message:
    id: str
    author: Member
    sent: Span
    rows: dict
    is_deleted: bool = False


@dataclass(eq=False)
class Conversation:
    id: str
    stays: list
    messages: list = field(default_factory=list)

    @property
    def present(self):
        return [stay for stay in self.stays if not stay.has_left]

    def stay_of(self, member):
        return next((stay for stay in self.present if stay.member is member), None)

    def takes_messages_from(self, member):
        others = [stay.member for stay in self.present if stay.member is not member]
        return any(member not in other.ignored for other in others)

    def append(self, message_id, author, sent_at):
        rows = {stay: Row() for stay in self.present if stay.member is not author}
        message = Message(message_id, author, exactly(sent_at), rows)
        self.messages.append(message)
        for stay in self.present:
            stay.messages.append(message)


def deliver(stay, through, at, *, queued):
    for message in stay.up_to(through):
        if row := message.rows.get(stay):
            time = last_of(at, message.sent)
            row.delivered_in_the_end = first_of(row.delivered_in_the_end, time)
            if not queued:
                row.delivered = first_of(row.delivered, time)


def read(stay, through, at):
    since, is_shown = stay.member.receipts_since, False
    for message in stay.up_to(through):
        time = last_of(at, message.sent)
        if message not in stay.seen and since and time >= since:
            is_shown = True
            if row := message.rows.get(stay):
                row.read = time
        stay.seen.add(message)
    if is_shown:
        deliver(stay, through, last_of(at, since), queued=False)


def status(steps):
    """`steps` has each recipient's stay with 0 for sent, 1 for delivered or 2 for read."""
    awaited = [step for stay, step in steps if not (stay.has_left or stay.member.is_banned)]
    reached = min(awaited) if awaited else max(step for _, step in steps)
    return ["SENT", "DELIVERED", "READ"][reached]
