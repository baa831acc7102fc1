"""The connection to Redis, set up so that an outage is noticed quickly."""

import asyncio

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

OUTAGE = (RedisError, OSError)
TIMEOUT_SECONDS = 2


def connect(url: str) -> Redis:
    """Connects at first use. One retry replaces a connection that a restart has broken."""
    client: Redis = Redis.from_url(
        url,
        socket_connect_timeout=TIMEOUT_SECONDS,
        socket_timeout=TIMEOUT_SECONDS,
        retry=Retry(NoBackoff(), 1),
    )
    return client


def is_cancelled() -> bool:
    """redis-py sends through asyncio.wait_for, which on Python 3.11 can swallow a cancellation."""
    task = asyncio.current_task()
    return task is not None and task.cancelling() > 0
