"""Many WebSocket subscribers, in a process of their own.

Run as `python -m benchmarks.subscribers URL 1,2,3`, with the members to connect as. It prints
"ready", and then the time and the event whenever the last of them has had one more.
"""

import asyncio
import os
import resource
import sys
import time
from collections import Counter

import aiohttp
import uvloop

from benchmarks import dataset

SUBSCRIPTION = """subscription { changes { cursor reset goneTopicIds viewer { newTopicCount }
    topics { id isNew isFresh newPostCount } forums { id isNew isFresh newTopicCount } } }"""


async def main(url: str, members: list[int]) -> None:
    heard: Counter[int] = Counter()
    sockets, connecting = [], asyncio.Semaphore(50)

    async def connect(member: int) -> None:
        async with connecting:
            socket = await http.ws_connect(
                f"{url}/graphql",
                protocols=["graphql-transport-ws"],
                headers=dataset.headers(member),
            )
            await socket.send_json({"type": "connection_init"})
            await socket.receive_str()
            await socket.send_json(
                {"id": "1", "type": "subscribe", "payload": {"query": SUBSCRIPTION}}
            )
            assert '"errors"' not in await socket.receive_str()
        sockets.append(asyncio.create_task(listen(socket)))

    async def listen(socket) -> None:
        events = 0
        async for message in socket:
            events += 1
            heard[events] += 1
            if heard[events] == len(members):
                print(time.time(), message.data, flush=True)

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http:
        await asyncio.gather(*map(connect, members))
        print("ready", flush=True)
        await asyncio.to_thread(sys.stdin.read)
        os._exit(0)


if __name__ == "__main__":
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    uvloop.run(main(sys.argv[1], [int(member) for member in sys.argv[2].split(",")]))
