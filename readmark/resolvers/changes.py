from collections.abc import AsyncGenerator, Awaitable, Callable
from functools import partial
from typing import Annotated, TypeAlias, TypeVar

import strawberry

from readmark.core import limits
from readmark.gql.broadcast import shortcut
from readmark.gql.context import Caller, Info, Scope
from readmark.gql.fields import query, subscription
from readmark.gql.ids import number_of
from readmark.gql.types.changes import Changes, TopicChanges
from readmark.gql.types.inbox import ConversationChanges
from readmark.services.base.visitor import Visitor
from readmark.services.changes import streams
from readmark.services.changes.answer import Question
from readmark.services.changes.listener import A, Source
from readmark.services.changes.shortcuts import Shortcut
from readmark.services.changes.topic import answer_topic
from readmark.services.conversations.following import about_conversation, answer_conversation
from readmark.services.reading.crowds import answer_with_flags

Event = TypeVar("Event")

After: TypeAlias = Annotated[
    str | None,
    strawberry.argument(description="The last cursor. Without a known one, `reset` is true."),
]
Wait: TypeAlias = Annotated[
    int, strawberry.argument(description=f"Seconds, at most {limits.LONGEST_WAIT_SECONDS}.")
]


@query("Polling. With `wait`, long polling: it answers at the first change.", name="changes")
async def poll_changes(info: Info, after: After = None, wait: Wait = 0) -> Changes:
    context = info.context
    question = streams.about_site(await context.visitor(), after)
    answer = await streams.poll(context.caller.hub, answer_with_flags, question, wait)
    return Changes(scope=context.scope_of(answer), answer=answer)


@query("Polling or long polling for one topic's posts.", name="topicChanges")
async def poll_topic_changes(
    info: Info, topic_id: strawberry.ID, after: After = None, wait: Wait = 0
) -> TopicChanges:
    context = info.context
    question = await _about_topic(topic_id, after, await context.visitor())
    answer = await streams.poll(context.caller.hub, answer_topic, question, wait)
    return TopicChanges(scope=context.scope_of(answer), answer=answer)


@query("Polling or long polling for one conversation's messages.", name="conversationChanges")
async def poll_conversation_changes(
    info: Info, conversation_id: strawberry.ID, after: After = None, wait: Wait = 0
) -> ConversationChanges:
    context = info.context
    question = await _about_conversation(conversation_id, after, await context.visitor())
    answer = await streams.poll(context.caller.hub, answer_conversation, question, wait)
    return ConversationChanges(scope=context.scope_of(answer), answer=answer)


@subscription("Flags, counts and receipts as they change. The first event comes at once.")
def changes(info: Info, after: After = None) -> AsyncGenerator[Changes, None]:
    ask = partial(_about_site, after)
    return _follow(info.context.caller, ask, answer_with_flags, Changes, shortcut(info, Changes))


@subscription("One topic's posts as they are added, edited, deleted and restored.")
def topic_changes(
    info: Info, topic_id: strawberry.ID, after: After = None
) -> AsyncGenerator[TopicChanges, None]:
    ask, quick = partial(_about_topic, topic_id, after), shortcut(info, TopicChanges)
    return _follow(info.context.caller, ask, answer_topic, TopicChanges, quick)


@subscription("One conversation's messages as they are added and deleted, and their receipts.")
def conversation_changes(
    info: Info, conversation_id: strawberry.ID, after: After = None
) -> AsyncGenerator[ConversationChanges, None]:
    ask = partial(_about_conversation, conversation_id, after)
    return _follow(info.context.caller, ask, answer_conversation, ConversationChanges)


async def _follow(
    caller: Caller,
    ask: Callable[[Visitor], Awaitable[Question]],
    source: Source[A],
    event_type: Callable[..., Event],
    quick: Shortcut | None = None,
) -> AsyncGenerator[Event, None]:
    """It takes no `info`, which would keep an executor for as long as the stream is open."""
    question = await ask(await caller.identify())
    with caller.hub.listen(source, question, at_once=True) as listener:
        listener.shortcut = quick
        del ask, question  # A stream may be idle for hours.
        # These are the answers that have not gone by the short cut.
        while not (answer := await listener.next()).is_last:
            yield event_type(scope=Scope(answer.visitor, answer.loaders), answer=answer)
            del answer
    yield event_type(scope=Scope(answer.visitor, answer.loaders), answer=answer)


async def _about_site(after: str | None, visitor: Visitor) -> Question:
    return streams.about_site(visitor, after)


async def _about_topic(topic_id: str, after: str | None, visitor: Visitor) -> Question:
    return await streams.about_topic(visitor, number_of("Topic", topic_id), after)


async def _about_conversation(
    conversation_id: str, after: str | None, visitor: Visitor
) -> Question:
    return await about_conversation(visitor, number_of("Conversation", conversation_id), after)
