"""What a stream asks, and polling and long polling for the answer."""

import asyncio
from contextlib import suppress

from readmark.core import limits
from readmark.core.errors import BadInput
from readmark.services.base.loading import Loaders
from readmark.services.base.visitor import Visitor
from readmark.services.changes.answer import Question, read_cursor
from readmark.services.changes.hub import Closing, Hub
from readmark.services.changes.listener import A, Source
from readmark.services.changes.touched import cursor_of
from readmark.services.content import lookup


def about_site(visitor: Visitor, after: str | None) -> Question:
    return Question(visitor, read_cursor(visitor, after))


async def about_topic(visitor: Visitor, topic_id: int, after: str | None) -> Question:
    topic = await lookup.require_topic(visitor, topic_id)
    return Question(visitor, read_cursor(visitor, after), topic.id)


async def poll(hub: Hub, source: Source[A], question: Question, wait: int) -> A:
    if not 0 <= wait <= limits.LONGEST_WAIT_SECONDS:
        raise BadInput(
            "wait", "OUT_OF_RANGE", f"Give wait as 0 to {limits.LONGEST_WAIT_SECONDS} seconds."
        )
    [answer] = await source([question], Loaders())
    if not (wait and answer.is_empty):
        return answer
    listening = hub.listen(
        source, question._replace(since=cursor_of(answer.visitor)), at_once=False
    )
    with listening as listener, suppress(TimeoutError, Closing):
        async with asyncio.timeout(wait):
            return await listener.next()
    return answer
