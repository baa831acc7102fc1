"""One post to many subscribers, and what that does to posting elsewhere."""

import asyncio
import sys
import time
from contextlib import asynccontextmanager
from statistics import median

import orjson
import psutil

from benchmarks import dataset, requests
from benchmarks.load import Target, Work
from benchmarks.report import Report
from benchmarks.stage import Forum, Stage
from readmark.gql.ids import global_id
from tests.support.processes import ROOT

_POSTS = 10


@asynccontextmanager
async def subscribers(target: Target, members: range):
    """Gives a function that waits until all have heard, and returns when that was and what."""
    process = await asyncio.create_subprocess_exec(
        # Real clients have processors of their own, so these give way to the servers.
        *("nice", sys.executable, "-m", "benchmarks.subscribers"),
        *(target.url, ",".join(map(str, members))),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        cwd=ROOT,
    )

    async def all_heard() -> tuple[float, dict]:
        async with asyncio.timeout(120):
            when, _, event = (await process.stdout.readline()).partition(b" ")
        return float(when), orjson.loads(event)

    try:
        async with asyncio.timeout(500):
            assert await process.stdout.readline() == b"ready\n"
        yield all_heard
    finally:
        process.kill()
        await process.wait()


async def measure(stage: Stage, report: Report, forum: Forum, other: Target) -> None:
    count, members = stage.size.subscribers, forum.data.active_members
    # Nobody ignores this author or these topics, so every subscriber hears of every post.
    author = forum.data.away_members[-1]
    create = """mutation($forum: ID!) { createTopic(input: {forumId: $forum, title: "Fan-out",
        body: "Hello"}) { post { topic { id } } } }"""
    created = await other.ask(author, create, forum=global_id("Forum", 1))
    topic = created["createTopic"]["post"]["topic"]["id"]

    def posting() -> Work:
        return Work(
            other, lambda: requests.call(author, requests.REPLY, topic=topic, body=dataset.BODY)
        )

    target, quiet, beside = stage.server(forum.environment), posting(), posting()
    await quiet.warm_up(20)
    await _post_steadily(quiet, stage.size.requests // 2)
    server = psutil.Process(target.pid)
    async with subscribers(target, members[:10]):
        empty = server.memory_info().rss
    async with subscribers(target, members[:count]) as all_heard:
        idle_kilobytes = (server.memory_info().rss - empty) / count / 1000
        before, delays = target.cpu(), []
        new_topic = requests.call(author, create, forum=global_id("Forum", 1))
        for call in [new_topic, quiet.next_call()] * (_POSTS // 2):
            posted_at = time.time()
            await target.send(*call)
            heard_at, event = await all_heard()
            delays.append(heard_at - posted_at)
        ours, in_database = (
            (spent - earlier) / _POSTS / count * 1e6
            for spent, earlier in zip(target.cpu(), before, strict=True)
        )
        if stage.on_postgres:
            await _post_steadily(beside, stage.size.requests // 2)

    report.works["posting"] = quiet
    report.at_most("Memory of an idle subscriber", idle_kilobytes, 60, " KB")
    report.notes.append(
        f"One post to {count:,} subscribers: the last hears after {median(delays):.2f} s, "
        f"at {ours:.0f} µs of the server's CPU each"
        + (f" and {in_database:.0f} µs of PostgreSQL's." if stage.on_postgres else ".")
    )
    if stage.on_postgres:
        bare = await _bare_send(stage.floor(forum), members[:count], event)
        what = f"One post to {count:,} subscribers: CPU for each against a bare send"
        report.ratio(what, ours, bare, 25, "µs")
        what = "Posting on another server during fan-out: 99th percentile against quiet"
        report.ratio(what, beside.p99, quiet.p99, 3)


async def _post_steadily(work: Work, count: int) -> None:
    for _ in range(count):
        await work.run(1)
        await asyncio.sleep(0.02)


async def _bare_send(floor: Target, members: range, event: dict) -> float:
    async with subscribers(floor, members) as all_heard:
        before = floor.cpu()[0]
        for _ in range(_POSTS):
            await floor.send(1, event, "/broadcast")
            await all_heard()
        return (floor.cpu()[0] - before) / _POSTS / len(members) * 1e6
