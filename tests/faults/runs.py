"""A crowd on real processes, and what is done to them."""

import asyncio
import json
import tempfile
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from time import monotonic

import psutil

from tests.faults.crowd import Crowd
from tests.faults.hooks import Listener
from tests.faults.mail import Absentee
from tests.support.people import PASSWORD, Site
from tests.support.processes import Server, run_readmark
from tests.support.programs import Postgres, Redis
from tests.support.receivers import LOOPBACK

NOTHING_WRONG = {
    "posts or messages lost": 0,
    "stored twice": 0,
    "reads lost": 0,
    "subscribers out of step": 0,
    "uploads lost or damaged": 0,
    "mentions not mailed": 0,
    "mentions not pushed": 0,
    "mailed under two ids": 0,
    "webhook events lost": 0,
    "called under two ids": 0,
    "last badge off by": 0,
    "errors logged": [],
}


@dataclass
class Forum:
    crowd: Crowd
    listener: Listener
    servers: list[Server]
    # What can be killed, in the order in which it is.
    programs: dict[str, list]
    kills: Counter = field(default_factory=Counter)

    async def kill_in_turn(self, times):
        crowd, names = self.crowd, list(self.programs)
        for _ in range(times):
            name = names[self.kills.total() % len(names)]
            program = crowd.random.choice(self.programs[name])
            await asyncio.sleep(crowd.random.uniform(0, 0.5))
            await asyncio.to_thread(program.kill)
            self.kills[name] += 1
            if name == "PostgreSQL":
                await crowd.until_more("UNAVAILABLE")
            elif name == "Redis":
                await crowd.until_more("posts", "reads", "events")
            await asyncio.to_thread(program.start)
            await crowd.until_more("posts", "messages", "reads", "events")

    async def fill_disk(self, folder):
        """Fills the whole file system that holds the folder, so give it a small one of its own."""
        ballast, before = folder / "ballast", self.crowd.tally["UNAVAILABLE"]

        def refuses_writes():
            # Again and again, since the server frees a little now and then.
            with suppress(OSError), ballast.open("ab", buffering=0) as file:
                while True:
                    file.write(bytes(2**16))
            return self.crowd.tally["UNAVAILABLE"] >= before + 20

        try:
            await self.crowd.until(refuses_writes, "the disk to be full")
            await self.crowd.until_more("passing guests")
        finally:
            ballast.unlink()
        await self.crowd.until_more("posts", "messages", "reads", "events")

    async def soak(self, seconds, samples=15):
        """At even steps, the posts so far and each server's resident memory in MB."""
        began, memory = monotonic(), []
        processes = [psutil.Process(server.process.pid) for server in self.servers]
        for step in range(1, samples + 1):
            while monotonic() < began + seconds * step / samples:
                await self.crowd.until_more("posts", by=1)
            sizes = [round(process.memory_info().rss / 2**20, 1) for process in processes]
            memory.append([self.crowd.tally["posts"], *sizes])
        return memory

    async def verdict(self):
        counts = await self.crowd.settle() | await self.listener.settle(self.crowd)
        lines = [line for server in self.servers for line in server.output.splitlines()]
        logged = [json.loads(line) for line in lines if line.startswith("{")]
        errors = [entry for entry in logged if entry["level"] in ("error", "critical")]
        return counts | {"errors logged": errors}


@asynccontextmanager
async def crowded_forum(kind, folder=None, **options):
    """One server on SQLite, or for a `kind` of "cluster" two on PostgreSQL and Redis."""
    async with AsyncExitStack() as stack:
        folder = folder or stack.enter_context(tempfile.TemporaryDirectory())
        environment = {"READMARK_DATA_DIR": str(folder), "READMARK_RATE_LIMITS": "off"}
        # Under a limit on the size of files, Python would leave compiled ones cut short.
        environment["PYTHONDONTWRITEBYTECODE"] = "1"
        # A killed server leaves behind the files that it was taking in.
        environment["TMPDIR"] = stack.enter_context(tempfile.TemporaryDirectory())
        absentee = stack.enter_context(Absentee())
        environment |= absentee.settings | LOOPBACK
        listener = await stack.enter_async_context(Listener())
        stores = {}
        if kind == "cluster":
            postgres = stack.enter_context(Postgres(durable=True))
            redis = stack.enter_context(Redis())
            environment["READMARK_DATABASE_URL"] = postgres.create_database()
            environment["READMARK_REDIS_URL"] = redis.url
            stores = {"PostgreSQL": [postgres], "Redis": [redis]}
        run_readmark(environment, "create-admin", "Admin", stdin=PASSWORD).check_returncode()
        servers = [stack.enter_context(Server(environment)) for _ in range(2 if stores else 1)]
        sites = [await stack.enter_async_context(Site(server.url)) for server in servers]
        admin = await sites[0].log_in("Admin")
        await listener.join(admin)
        crowd = Crowd(sites, await admin.create_forum(), absentee, **options)
        await absentee.join(crowd)
        await listener.push_to(absentee.member)
        await crowd.start()
        stack.push_async_callback(crowd.close)
        await crowd.until_more("posts", "messages", "reads", "events", "uploads")
        yield Forum(crowd, listener, servers, {"server": servers, **stores})
