"""For tests of streams and connections."""

import asyncio
import json
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from tests.support.people import CHANGES
from tests.support.streams import TRANSPORTS, WAIT_SECONDS

PUSHED = [name for name in TRANSPORTS if name != "long poll"]

TOPIC_CHANGES = """subscription($topic: ID!, $after: String) {
    topicChanges(topicId: $topic, after: $after) {
        cursor reset gonePostIds topic { title } posts { id body isNew } } }"""


async def eventually(condition):
    async with asyncio.timeout(WAIT_SECONDS):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def poll(person, after=None):
    return (await person.query(CHANGES.replace("subscription", "query"), after=after))["changes"]


@asynccontextmanager
async def following(person, transport, query=CHANGES, **variables):
    """A stream whose first event, the reset, has come."""
    async with await person.subscribe(query, transport, **variables) as stream:
        assert (await stream.next())["reset"]
        yield stream


def counts(event):
    """New posts by topic, of an event that must be no reset."""
    assert not event["reset"]
    return {topic["id"]: topic["newPostCount"] for topic in event["topics"]}


def forum_counts(event):
    return {forum["id"]: forum["newTopicCount"] for forum in event["forums"]}


def code_of(result):
    return result["errors"][0]["extensions"]["code"]


@asynccontextmanager
async def raw_connection(url):
    place = urlsplit(url)
    reader, writer = await asyncio.open_connection(place.hostname, place.port)
    try:
        yield reader, writer
    finally:
        writer.transport.abort()


def post_head(length, *more):
    lines = ["POST /graphql HTTP/1.1", "Host: forum", "Content-Type: application/json", *more]
    return "\r\n".join([*lines, f"Content-Length: {length}", "", ""]).encode()


async def read_response(reader):
    """The status, the lower-case head and the JSON body."""
    async with asyncio.timeout(WAIT_SECONDS):
        head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
        length = int(head.partition("content-length:")[2].split()[0])
        return int(head.split()[1]), head, json.loads(await reader.readexactly(length))
