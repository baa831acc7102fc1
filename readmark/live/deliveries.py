"""The queue between markDelivered and the worker that stores deliveries in batches."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

import orjson
from redis.asyncio import Redis
from redis.exceptions import ResponseError

from readmark.live.redis import OUTAGE, is_cancelled

BATCH_SIZE = 500
# How long a batch waits to fill. It is below Redis's socket time-out.
GATHER_SECONDS = 1.0
# Entries that a worker has held for this long are taken over by the next worker to look.
ABANDONED_SECONDS = 2.5

STREAM, GROUP = "readmark:deliveries", "workers"
# Entries are taken over by age, so workers share one name and the dead leave none behind.
_CONSUMER = "worker"
_MOST_IN_MEMORY = 100_000


class Delivery(NamedTuple):
    conversation_id: int
    participant_id: int
    through: int
    delivered_at: int


class MemoryQueue:
    """For a single process."""

    def __init__(self) -> None:
        self.waiting: list[Delivery] = []
        self._grown = asyncio.Event()

    async def offer(self, deliveries: Sequence[Delivery]) -> bool:
        """False where the caller has to store them."""
        if len(self.waiting) >= _MOST_IN_MEMORY:
            return False
        self.waiting += deliveries
        self._grown.set()
        return True

    @asynccontextmanager
    async def batch(self) -> AsyncIterator[list[Delivery]]:
        """Waits for the next batch, which leaves the queue only if the block succeeds."""
        await self._until_it_holds(1)
        with suppress(TimeoutError):
            async with asyncio.timeout(GATHER_SECONDS):
                await self._until_it_holds(BATCH_SIZE)
        taken = self.waiting[:BATCH_SIZE]
        yield taken
        del self.waiting[: len(taken)]

    async def _until_it_holds(self, count: int) -> None:
        while len(self.waiting) < count:
            self._grown.clear()
            await self._grown.wait()


class RedisQueue:
    """A stream with a consumer group, behind the same two methods."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    async def offer(self, deliveries: Sequence[Delivery]) -> bool:
        try:
            async with self._redis.pipeline(transaction=False) as pipeline:
                for delivery in deliveries:
                    pipeline.xadd(STREAM, {"delivery": orjson.dumps(tuple(delivery))})
                await pipeline.execute()
        except OUTAGE:
            return False
        return True

    @asynccontextmanager
    async def batch(self) -> AsyncIterator[list[Delivery]]:
        entries: dict[bytes, Any] = {}
        while not entries:
            if is_cancelled():
                raise asyncio.CancelledError
            try:
                await self._gather(entries)
            except OUTAGE:
                # The bus logs the outage.
                await asyncio.sleep(GATHER_SECONDS)
        yield [Delivery(*orjson.loads(fields[b"delivery"])) for fields in entries.values()]
        # Entries that are not acknowledged come again, which changes nothing.
        with suppress(*OUTAGE):
            async with self._redis.pipeline() as pipeline:
                pipeline.xack(STREAM, GROUP, *entries)
                pipeline.xdel(STREAM, *entries)
                await pipeline.execute()

    async def _gather(self, entries: dict[bytes, Any]) -> None:
        deadline = time.monotonic() + GATHER_SECONDS
        entries.update(await self._take_over_abandoned())
        while len(entries) < BATCH_SIZE and (wait := int(1000 * (deadline - time.monotonic()))) > 0:
            streams: Any = await self._redis.xreadgroup(
                GROUP, _CONSUMER, {STREAM: ">"}, count=BATCH_SIZE - len(entries), block=wait
            )
            for _name, fresh in streams:
                entries.update(fresh)

    async def _take_over_abandoned(self) -> Any:
        try:
            claimed = await self._redis.xautoclaim(
                STREAM, GROUP, _CONSUMER, int(1000 * ABANDONED_SECONDS), count=BATCH_SIZE
            )
        except ResponseError as error:
            if "NOGROUP" not in str(error):
                raise
            # Redis is new, or has come back empty.
            await self._redis.xgroup_create(STREAM, GROUP, id="0", mkstream=True)
            return []
        return claimed[1]


DeliveryQueue = MemoryQueue | RedisQueue
