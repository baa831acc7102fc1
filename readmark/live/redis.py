"""The connection to Redis, set up so that an outage is noticed quickly."""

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
