"""Polling, long polling and subscribing."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress

from readmark.core import limits
from readmark.core.errors import BadInput
from readmark.services import content
from readmark.services.changes.answer import Question, SiteAnswer, answer_site, read_cursor
from readmark.services.changes.hub import Closing, Hub
from readmark.services.changes.topic import TopicAnswer, answer_topic
from readmark.services.changes.touched import cursor_of
from readmark.services.loading import Loaders
from readmark.services.visitor import Visitor


async def poll(hub: Hub, visitor: Visitor, after: str | None, wait: int) -> SiteAnswer:
    if not 0 <= wait <= limits.LONGEST_WAIT_SECONDS:
        raise BadInput("wait", f"Give wait as 0 to {limits.LONGEST_WAIT_SECONDS} seconds.")
    [answer] = await answer_site([Question(visitor, read_cursor(visitor, after))], Loaders())
    if not (wait and answer.is_empty):
        return answer
    listening = hub.listen(answer_site, Question(visitor, cursor_of(visitor)), at_once=False)
    with listening as listener, suppress(TimeoutError, Closing):
        async with asyncio.timeout(wait):
            return await listener.next()
    return answer


async def follow_site(
    hub: Hub, visitor: Visitor, after: str | None
) -> AsyncGenerator[SiteAnswer, None]:
    question = Question(visitor, read_cursor(visitor, after))
    with hub.listen(answer_site, question, at_once=True) as listener:
        while True:
            yield await listener.next()


async def follow_topic(
    hub: Hub, visitor: Visitor, topic_id: int, after: str | None
) -> AsyncGenerator[TopicAnswer, None]:
    topic = await content.require_topic(visitor, topic_id)
    question = Question(visitor, read_cursor(visitor, after), topic.id)
    with hub.listen(answer_topic, question, at_once=True) as listener:
        while (answer := await listener.next()).topic:
            yield answer
    yield answer
