"""A subscription over each transport, behind one face."""

import asyncio
import json

import aiohttp

WAIT_SECONDS = 30
MULTIPART = 'multipart/mixed;boundary="graphql";subscriptionSpec=1.0,application/json'


class Stream:
    """`result` gives the next GraphQL response, or None once the stream has ended."""

    # Whether the server said that the operation is complete, rather than just going away.
    completed = False

    async def next(self, seconds=WAIT_SECONDS):
        """The one field of the next event, which must have no errors."""
        async with asyncio.timeout(seconds):
            result = await self.result()
        assert result and not result.get("errors"), result
        [value] = result["data"].values()
        return value

    async def until(self, wanted):
        async with asyncio.timeout(WAIT_SECONDS):
            while not wanted(event := await self.next()):
                pass
        return event

    async def error(self):
        """The code of the error that ends the stream."""
        async with asyncio.timeout(WAIT_SECONDS):
            while not (result := await self.result()).get("errors"):
                pass
        return result["errors"][0]["extensions"]["code"]

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.close()


class SocketStream(Stream):
    @classmethod
    async def open(cls, person, body):
        self = cls()
        self.socket = await person.open_socket()
        self.connection = self.socket._conn
        await self.socket.send_json({"id": "1", "type": "subscribe", "payload": body})
        return self

    async def result(self):
        frame = await self.socket.receive()
        if frame.type is not aiohttp.WSMsgType.TEXT:
            return None
        message = frame.json()
        self.completed = message["type"] == "complete"
        if message["type"] == "error":
            return {"errors": message["payload"]}
        return message.get("payload")

    async def close(self):
        await self.socket.close()


class _ResponseStream(Stream):
    @classmethod
    async def open(cls, person, body):
        self = cls()
        self.response = await person.site.http.post(
            person.url, json=body, headers={**person.headers, "Accept": cls.accept}
        )
        self.connection = self.response.connection
        return self

    async def close(self):
        self.response.close()


class SseStream(_ResponseStream):
    accept = "text/event-stream"

    async def result(self):
        async for line in self.response.content:
            if line == b"event: complete\n":
                self.completed = True
            elif line.startswith(b"data: {"):
                return json.loads(line[6:])
        return None


class MultipartStream(_ResponseStream):
    accept = MULTIPART

    async def result(self):
        while part := await self.response.content.readuntil(b"\r\n--graphql"):
            self.completed = part == b"--\r\n"
            if payload := json.loads(part.partition(b"\r\n\r\n")[2][:-11] or "{}").get("payload"):
                return payload
        return None


class PollStream(Stream):
    """Long polling, for a subscription with `after: $after` that selects `cursor`."""

    @classmethod
    async def open(cls, person, body):
        self = cls()
        self.person, self.variables, self.wait = person, dict(body["variables"]), 0
        self.query = body["query"].replace("subscription", "query", 1)
        return self

    async def result(self):
        query = self.query.replace("after: $after", f"after: $after, wait: {self.wait}")
        result = await self.person.send(query, **self.variables)
        if result.get("data"):
            [event] = result["data"].values()
            self.variables["after"], self.wait = event["cursor"], 60
        return result

    async def close(self):
        pass


TRANSPORTS = {
    "websocket": SocketStream,
    "sse": SseStream,
    "multipart": MultipartStream,
    "long poll": PollStream,
}
