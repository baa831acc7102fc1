"""Wake-ups. They say only where to look, so losing one delays an event and no more."""

import asyncio
import logging
import secrets
from collections.abc import Callable, Collection

import orjson
from redis.asyncio import Redis

from readmark.live.redis import OUTAGE

log = logging.getLogger(__name__)

# The markers whose own state changed, or None for a change that anyone may see.
Wake = Collection[int] | None

_CHANNEL = "readmark:wake"
_RECONNECT_SECONDS = 1
_PING_SECONDS = 5


class Bus:
    """Wakes this process, and through Redis the others."""

    def __init__(self, redis: Redis | None) -> None:
        self.on_wake: Callable[[Wake], None] = lambda _markers: None
        self._redis = redis
        self._name = secrets.token_hex(8)
        self._unsent: set[int] | None = set()
        self._has_unsent = asyncio.Event()

    def wake(self, markers: Wake) -> None:
        """Returns at once: a write never waits for Redis."""
        self.on_wake(markers)
        if self._redis is None:
            return
        if markers is None:
            self._unsent = None
        elif self._unsent is not None:
            self._unsent.update(markers)
        self._has_unsent.set()

    async def run(self) -> None:
        if self._redis is not None:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._send(self._redis))
                tasks.create_task(self._stay_subscribed(self._redis))

    async def _send(self, redis: Redis) -> None:
        while True:
            await self._has_unsent.wait()
            self._has_unsent.clear()
            markers, self._unsent = self._unsent, set()
            try:
                await redis.publish(_CHANNEL, orjson.dumps([self._name, markers], default=list))
            except OUTAGE:
                await asyncio.sleep(_RECONNECT_SECONDS)

    async def _stay_subscribed(self, redis: Redis) -> None:
        was_up = True
        while True:
            try:
                async with redis.pubsub(ignore_subscribe_messages=True) as channel:
                    await channel.subscribe(_CHANNEL)
                    if not was_up:
                        log.info("Redis is back")
                    was_up = True
                    # Redis does not say what was sent while nobody listened.
                    self.on_wake(None)
                    while True:
                        message = await channel.get_message(timeout=_PING_SECONDS)
                        if message is None:
                            await channel.ping()
                        elif message["type"] == "message":
                            self._receive(message["data"])
            except OUTAGE as error:
                if was_up:
                    log.warning("Redis is unreachable, so events may take seconds: %s", error)
                was_up = False
                await asyncio.sleep(_RECONNECT_SECONDS)

    def _receive(self, data: bytes) -> None:
        sender, markers = orjson.loads(data)
        if sender != self._name:
            self.on_wake(markers)
