from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Annotated, TypeAlias

import strawberry

from readmark.core import limits
from readmark.gql.context import Info, Scope
from readmark.gql.fields import query, subscription
from readmark.gql.ids import number_of
from readmark.gql.types.changes import Changes, TopicChanges
from readmark.services.changes import streams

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
    answer = await streams.poll(context.caller.hub, await context.visitor(), after, wait)
    return Changes(scope=context.scope_of(answer), answer=answer)


@subscription("Flags, counts and receipts as they change. The first event comes at once.")
async def changes(info: Info, after: After = None) -> AsyncGenerator[Changes, None]:
    answers = streams.follow_site(info.context.caller.hub, await info.context.visitor(), after)
    async with aclosing(answers):
        async for answer in answers:
            yield Changes(scope=Scope(answer.visitor, answer.loaders), answer=answer)


@subscription("One topic's posts as they are added, edited, deleted and restored.")
async def topic_changes(
    info: Info, topic_id: strawberry.ID, after: After = None
) -> AsyncGenerator[TopicChanges, None]:
    hub, visitor = info.context.caller.hub, await info.context.visitor()
    answers = streams.follow_topic(hub, visitor, number_of("Topic", topic_id), after)
    async with aclosing(answers):
        async for answer in answers:
            yield TopicChanges(scope=Scope(answer.visitor, answer.loaders), answer=answer)
