"""How often a visitor, and an address, may do what is costly or easily abused."""

import math
import time
from enum import Enum

from limits import parse
from limits.aio.storage import MemoryStorage, RedisStorage
from limits.aio.strategies import FixedWindowRateLimiter
from redis.asyncio import Redis

from readmark.core.errors import RateLimited
from readmark.core.settings import Settings
from readmark.live.redis import OUTAGE


class Action(Enum):
    """Its name in a message, its limit for one visitor, and its limit for one address."""

    LOG_IN = "logins", "10/minute", "60/minute"
    REGISTER = "registrations", "10/hour", "30/hour"
    RESET = "mails", "5/hour", "20/hour"
    EXPORT = "exports", "10/hour", "50/hour"
    PREVIEW = "previews", "300/minute", "1500/minute"
    LOOK_UP = "look-ups", "600/minute", "3000/minute"
    POST = "posts", "60/minute", "300/minute"
    MESSAGE = "messages", "120/minute", "600/minute"
    SEARCH = "searches", "60/minute", "300/minute"
    NEW_GUEST = "new guests", "600/hour", "600/hour"


class RateLimiter:
    def __init__(self, settings: Settings, redis: Redis | None) -> None:
        self._is_on = settings.rate_limits
        self._local = FixedWindowRateLimiter(MemoryStorage())
        self._shared = self._local
        if redis is not None and settings.redis_url:
            storage = RedisStorage(
                f"async+{settings.redis_url}",
                implementation="redispy",
                connection_pool=redis.connection_pool,  # type: ignore[arg-type]
            )
            self._shared = FixedWindowRateLimiter(storage)

    async def spend(self, action: Action, who: object, address: str) -> None:
        """`who` is a marker's id, or the name of the account that a login is aimed at."""
        if not self._is_on:
            return
        noun, per_visitor, per_address = action.value
        for rate, key in (per_visitor, f"who:{who}"), (per_address, f"from:{address}"):
            try:
                wait = await _hit(self._shared, rate, action.name, key)
            except OUTAGE:
                wait = await _hit(self._local, rate, action.name, key)
            if wait:
                raise RateLimited(f"There have been too many {noun}.", wait)


async def _hit(limiter: FixedWindowRateLimiter, rate: str, *keys: str) -> int:
    limit = parse(rate)
    if await limiter.hit(limit, *keys):
        return 0
    window = await limiter.get_window_stats(limit, *keys)
    return max(1, math.ceil(window.reset_time - time.time()))
