"""The graphql-transport-ws protocol, frame by frame."""

import asyncio
import json

import aiohttp
import pytest

from readmark.core import limits
from readmark.server import websocket
from readmark.server.keys import CONNECTIONS, HUB
from tests.support.live import eventually
from tests.support.streams import WAIT_SECONDS

INIT = {"type": "connection_init"}
CURSORS = "subscription { changes { cursor } }"


def subscribe(id_, query, **variables):
    return {"id": id_, "type": "subscribe", "payload": {"query": query, "variables": variables}}


async def close_code(socket):
    async with asyncio.timeout(WAIT_SECONDS):
        while (frame := await socket.receive()).type is aiohttp.WSMsgType.TEXT:
            pass
    return frame.data


async def run(socket, query, **variables):
    await socket.send_json(subscribe("once", query, **variables))
    result = (await socket.receive_json())["payload"]
    assert await socket.receive_json() == {"id": "once", "type": "complete"}
    return result


@pytest.mark.parametrize(
    ("messages", "code"),
    [
        ([subscribe("1", CURSORS)], 4401),
        ([INIT, INIT], 4429),
        ([INIT, subscribe("1", CURSORS), subscribe("1", CURSORS)], 4409),
        ([INIT, {"type": "subscribe", "id": 1, "payload": {}}], 4400),
        ([INIT, {"type": ["unknown"]}], 4400),
        ([INIT | {"payload": {"token": 7}}], 4400),
        ([[]], 4400),
        (["{"], 4400),
        ([b"{}"], 4400),
    ],
)
async def test_a_breach_of_the_protocol_closes_with_its_code(site, messages, code):
    async with site.http.ws_connect(
        f"{site.url}/graphql", protocols=[websocket.PROTOCOL]
    ) as socket:
        for message in messages:
            if isinstance(message, bytes):
                await socket.send_bytes(message)
            else:
                await socket.send_str(message if isinstance(message, str) else json.dumps(message))
        assert await close_code(socket) == code


@pytest.mark.parametrize(("protocol", "code"), [(websocket.PROTOCOL, 4408), ("graphql-ws", 4406)])
async def test_silence_or_another_protocol_closes_it(site, monkeypatch, protocol, code):
    monkeypatch.setattr(websocket, "INIT_SECONDS", 0.05)
    async with site.http.ws_connect(f"{site.url}/graphql", protocols=[protocol]) as socket:
        assert await close_code(socket) == code


async def test_operations_are_capped_and_completing_one_frees_its_place(site):
    async with await (await site.guest()).open_socket() as socket:
        for number in range(limits.OPERATIONS_PER_SOCKET):
            await socket.send_json(subscribe(str(number), CURSORS))
            assert (await socket.receive_json())["type"] == "next"
        await socket.send_json(subscribe("extra", CURSORS))
        assert (await socket.receive_json())["payload"][0]["extensions"]["code"] == "TOO_COMPLEX"
        await socket.send_json({"id": "0", "type": "complete"})
        await eventually(lambda: len(site.app[HUB]) == limits.OPERATIONS_PER_SOCKET - 1)
        await socket.send_json(subscribe("0", CURSORS))
        assert (await socket.receive_json())["type"] == "next"


async def test_each_operation_sees_the_present_and_a_bad_one_spares_the_socket(site, admin, forum):
    count = "{ viewer { newTopicCount } }"
    async with await (await site.guest()).open_socket() as socket:
        assert await run(socket, count) == {"data": {"viewer": {"newTopicCount": 0}}}
        await socket.send_json(subscribe("bad", "{"))
        assert (await socket.receive_json())["type"] == "error"
        await socket.send_json({"type": "ping"})
        assert await socket.receive_json() == {"type": "pong"}
        await admin.create_topic(forum)
        assert await run(socket, count) == {"data": {"viewer": {"newTopicCount": 1}}}


async def test_a_read_counts_though_its_socket_closes_at_once(site, admin, forum):
    guest = await site.guest()
    token = await guest.read_token(await admin.create_topic(forum))
    mark = "mutation($token: String!) { markRead(input: {tokens: [$token]}) { __typename } }"
    async with await guest.open_socket() as socket:
        await socket.send_json(subscribe("1", mark, token=token))
    async with await guest.subscribe() as stream:
        await stream.until(lambda event: event["viewer"]["newTopicCount"] == 0)
    assert await guest.new_topics() == []


async def test_a_server_that_is_stopping_takes_no_new_socket(site):
    await site.app[CONNECTIONS].finish()
    with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
        await site.visitor().open_socket()


async def test_a_frame_far_past_the_limit_closes_it_unread(site):
    async with await (await site.guest()).open_socket() as socket:
        length = (100 * limits.REQUEST_BYTES).to_bytes(8)
        socket._conn.transport.write(b"\x81\xff" + length + b"mask")
        assert await close_code(socket) == aiohttp.WSCloseCode.MESSAGE_TOO_BIG
