"""The databases and servers of one run."""

import subprocess
import sys
import tempfile
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import asyncpg

from benchmarks import dataset
from benchmarks.cache import CachedForum
from benchmarks.load import Target
from tests.support.databases import Databases
from tests.support.processes import ROOT, Server
from tests.support.programs import Postgres, Redis, free_port, is_listening, wait_for


@dataclass(frozen=True)
class Size:
    posts: int
    members: int
    requests: int
    subscribers: int
    markers: int
    messages: int
    dump_rows: int
    backup_rows: int


SIZES = {
    "full": Size(1_000_000, 10_000, 1000, 5000, 1_000_000, 200_000, 20_000, 1_000_000),
    "small": Size(100_000, 4000, 300, 1000, 100_000, 20_000, 5000, 100_000),
    "tiny": Size(12_000, 600, 8, 20, 2000, 1000, 100, 1000),
}


@dataclass
class Forum:
    """A generated forum with a server in front of it."""

    data: dataset.Forum
    environment: dict[str, str]
    target: Target


class Stage:
    """Everything that it starts ends with it."""

    def __init__(self, stack: AsyncExitStack, size: Size, on_postgres: bool) -> None:
        self.stack, self.size, self.on_postgres = stack, size, on_postgres
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="readmark-")))
        self.http = aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar())
        stack.push_async_callback(self.http.close)
        self.postgres: Postgres | None = None

    async def open(self, cached: CachedForum) -> Forum:
        data = await cached.facts(self.mktemp("generated"))
        if self.on_postgres:
            self.postgres = Postgres(
                durable=True,
                shared_buffers="2GB",
                max_wal_size="4GB",
                shared_preload_libraries="pg_stat_statements",
            )
        environment = cached.restore(self.mktemp("data"), self.postgres)
        if self.postgres:
            self.stack.enter_context(self.postgres)
        self.databases = Databases(self, self.postgres)
        await dataset.note_activity(environment, data.active_members)
        return self._serve(data, environment)

    def mktemp(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(prefix=name, dir=self.folder))

    async def forum(self, posts: int, members: int) -> Forum:
        environment = self.stack.enter_context(self.databases.migrated())
        data = dataset.generate(posts, members)
        await dataset.store(environment, data.tables)
        data.tables.clear()
        return self._serve(data, environment)

    def _serve(self, data: dataset.Forum, environment: dict[str, str]) -> Forum:
        if self.on_postgres:
            environment["READMARK_REDIS_URL"] = self.stack.enter_context(Redis()).url
        return Forum(data, environment, self.server(environment))

    def server(self, environment: dict[str, str]) -> Target:
        server = self.stack.enter_context(Server(environment))
        return self._target(server.url, server.process.pid)

    def floor(self, forum: Forum) -> Target:
        port, url = free_port(), forum.environment["READMARK_DATABASE_URL"]
        process = subprocess.Popen(
            [sys.executable, "-m", "benchmarks.floor", url, str(port)], cwd=ROOT
        )
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        wait_for(lambda: is_listening(port), "the floor's server")
        return self._target(f"http://127.0.0.1:{port}", process.pid)

    def _target(self, url: str, pid: int) -> Target:
        return Target(self.http, url, pid, self.postgres.process.pid if self.postgres else None)


@asynccontextmanager
async def open_stage(size: Size, on_postgres: bool, cache: Path):
    """Gives the stage, and a forum of its size."""
    async with AsyncExitStack() as stack:
        stage = Stage(stack, size, on_postgres)
        yield stage, await stage.open(CachedForum(cache, size.posts, size.members, on_postgres))


@asynccontextmanager
async def connect(forum: Forum):
    connection = await asyncpg.connect(forum.environment["READMARK_DATABASE_URL"])
    try:
        yield connection
    finally:
        await connection.close()
