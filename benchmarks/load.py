"""Sends requests and measures what they cost."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from statistics import quantiles

import aiohttp
import orjson
import psutil

from benchmarks import dataset

# A member, and the body that they send or the path of a page that they get.
Call = tuple[int, dict | str]

_BLOCK = 50
_CLIENTS = 8


def cpu_seconds(pid: int) -> float:
    """Of a process and its children."""
    total, parent = 0.0, psutil.Process(pid)
    for process in parent, *parent.children():
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def percentile(seconds: list[float], rank: int) -> float:
    """In milliseconds."""
    return 1000 * quantiles(seconds, n=100, method="inclusive")[rank - 1]


@dataclass
class Target:
    """A server, and the PostgreSQL behind it if it has one."""

    http: aiohttp.ClientSession
    url: str
    pid: int
    database_pid: int | None = None

    async def send(self, member: int, body: dict | str, path: str = "/graphql") -> bytes:
        if isinstance(body, str):
            return await self._get(member, body)
        headers = {**dataset.headers(member), "Content-Type": "application/json"}
        async with self.http.post(self.url + path, data=orjson.dumps(body), headers=headers) as got:
            answer = await got.read()
        if got.status != 200 or b'"errors"' in answer:
            raise RuntimeError(answer[:500])
        return answer

    async def _get(self, member: int, path: str) -> bytes:
        token = dataset.headers(member)["Authorization"].removeprefix("Bearer ")
        headers = {"Cookie": f"readmark={token}"}
        async with self.http.get(self.url + path, headers=headers, raise_for_status=True) as got:
            return await got.read()

    async def ask(self, member: int, query: str, **variables) -> dict:
        answer = await self.send(member, {"query": query, "variables": variables})
        return orjson.loads(answer)["data"]

    async def timed(self, call: Call) -> float:
        started = time.perf_counter()
        await self.send(*call)
        return time.perf_counter() - started

    def cpu(self) -> tuple[float, float]:
        return cpu_seconds(self.pid), cpu_seconds(self.database_pid) if self.database_pid else 0


@dataclass
class Work:
    """One kind of request, and what was measured for it. Times that it gives are milliseconds."""

    target: Target
    next_call: Callable[[], Call]
    latencies: list[float] = field(default_factory=list)
    server_seconds: float = 0
    database_seconds: float = 0
    per_second: float | None = None
    statements: float | None = None

    @property
    def cpu(self) -> float:
        return 1000 * self.server_seconds / len(self.latencies)

    @property
    def database_cpu(self) -> float:
        return 1000 * self.database_seconds / len(self.latencies)

    @property
    def median(self) -> float:
        return percentile(self.latencies, 50)

    @property
    def p99(self) -> float:
        return percentile(self.latencies, 99)

    async def run(self, count: int) -> None:
        calls, before = [self.next_call() for _ in range(count)], self.target.cpu()
        self.latencies += [await self.target.timed(call) for call in calls]
        after = self.target.cpu()
        self.server_seconds += after[0] - before[0]
        self.database_seconds += after[1] - before[1]

    async def warm_up(self, count: int) -> None:
        for _ in range(count):
            await self.target.send(*self.next_call())

    async def saturate(self, count: int) -> None:
        started = time.perf_counter()
        await asyncio.gather(*(self.warm_up(count // _CLIENTS) for _ in range(_CLIENTS)))
        self.per_second = count // _CLIENTS * _CLIENTS / (time.perf_counter() - started)


async def compare(works: list[Work], count: int) -> None:
    """One request at a time, taking turns in short blocks so that any drift hits all alike."""
    block = min(_BLOCK, count)
    for work in works:
        await work.warm_up(block // 2)
    for _ in range(count // block):
        for work in works:
            await work.run(block)
    for work in works:
        await work.saturate(max(_CLIENTS, count // 4))
