"""How pruning and compaction are run."""

import asyncio
import logging
from collections import Counter

import pytest

from readmark.core import clock
from readmark.core.clock import DAY, HOUR, MINUTE
from readmark.jobs import schedule
from readmark.models import database
from readmark.models.tables.site import Job
from tests.rules.helpers import new_among, read_rows, thread
from tests.support.processes import run_readmark


class Probe:
    """A job that counts its runs, and goes on only when it is let."""

    def __init__(self):
        self.runs, self.error = 0, None
        self.has_begun, self.may_go_on = asyncio.Event(), asyncio.Event()

    async def batches(self, _runtime):
        self.runs += 1
        self.has_begun.set()
        await self.may_go_on.wait()
        if self.error:
            raise self.error
        for _ in range(2):
            yield Counter(markers=1)


@pytest.fixture
def probe(monkeypatch):
    probe = Probe()
    monkeypatch.setattr(schedule, "JOBS", [schedule.ScheduledJob("probe", probe.batches)])
    return probe


async def readers_of(site, admin, forum, count):
    """Guests who have read the first of two topics, and the two."""
    guests = [await site.guest() for _ in range(count)]
    posts = [await admin.create_topic(forum), await admin.create_topic(forum)]
    for guest in guests:
        await guest.read(posts[0])
    return guests, posts


async def test_a_job_runs_in_one_place_at_a_time_and_only_when_it_is_due(site, probe):
    tries = [asyncio.create_task(schedule.run_due_jobs(site.runtime)) for _ in range(4)]
    finishing = asyncio.as_completed(tries)
    for _ in range(3):
        await next(finishing)
    probe.may_go_on.set()
    await next(finishing)
    await schedule.run_due_jobs(site.runtime)
    assert probe.runs == 1
    clock.advance(10 * MINUTE)
    await schedule.run_due_jobs(site.runtime)
    assert probe.runs == 2


async def test_a_job_whose_holder_stalls_is_taken_over_and_the_holder_stops(site, probe):
    stalled = asyncio.create_task(site.run_jobs())
    await probe.has_begun.wait()
    wake_stalled, probe.may_go_on = probe.may_go_on, asyncio.Event()
    probe.may_go_on.set()
    clock.advance(MINUTE)
    assert await site.run_jobs() == {"markers": 2}
    wake_stalled.set()
    assert await stalled == {"markers": 1}
    assert (await Job.get(name="probe")).last_removed == '{"markers":2}'


async def test_a_failed_run_is_logged_and_tried_again_a_minute_later(site, probe, caplog):
    probe.error = RuntimeError("It broke")
    probe.may_go_on.set()
    await schedule.run_due_jobs(site.runtime)
    [logged] = [record for record in caplog.records if record.levelno >= logging.ERROR]
    assert "probe job failed" in logged.getMessage() and logged.exc_info[1] is probe.error
    assert (await Job.get(name="probe")).last_failed
    caplog.clear()

    probe.error = None
    clock.advance(MINUTE)
    await schedule.run_due_jobs(site.runtime)
    assert probe.runs == 2 and not (await Job.get(name="probe")).last_failed


async def test_jobs_stopped_midway_change_no_answer_and_finish_later(site, admin, forum):
    await readers_of(site, admin, forum, 2)
    clock.advance(31 * DAY)
    guests, posts = await readers_of(site, admin, forum, 2)
    engine = database.engine()
    for allowed in range(1, 200):
        stop_at = engine.statement_count + allowed
        running = asyncio.create_task(site.run_jobs())
        while engine.statement_count < stop_at and not running.done():  # noqa: ASYNC110
            await asyncio.sleep(0)
        was_stopped = running.cancel()
        await asyncio.wait([running])
        for guest in guests:
            assert await new_among(guest, posts) == [1]
        if not was_stopped:
            break
        clock.advance(MINUTE)
    assert allowed > 10 and running.exception() is None
    assert await read_rows(site) == {"marker": 3, "guest_read": 2}


async def test_jobs_beside_reads_and_marks_never_show_a_wrong_flag(site, admin, forum):
    members = [await site.member(name) for name in ("Ann", "Ben", "Cy")]
    posts = [await admin.create_topic(forum) for _ in range(12)]

    async def read_and_mark(member):
        unread = list(posts)
        for index, post in enumerate(posts):
            await member.read(post)
            if index % 5 == 2:
                await member.mutate("markUnread", postId=post.id)
            else:
                unread.remove(post)
            topics = await member.node("Forum", forum, "topics { nodes { id isNew } }")
            flagged = [topic["id"] for topic in topics["topics"]["nodes"] if topic["isNew"]]
            assert flagged == await member.new_topics() == [p.topic for p in reversed(unread)]

    reading, removed = asyncio.gather(*map(read_and_mark, members)), Counter()
    while not reading.done():
        removed += await site.run_jobs()
    await reading
    assert removed["cursors"] > 0


async def test_a_run_costs_no_more_for_markers_that_neither_changed_nor_expired(site, admin, forum):
    async def cost_of_one_change(count):
        guests, posts = await readers_of(site, admin, forum, count)
        await site.run_jobs()
        await guests[0].read(posts[1])
        clock.advance(HOUR)
        with site.statements() as statements:
            assert (await site.run_jobs())["cursors"] == 1
        return statements.count

    assert await cost_of_one_change(1) == await cost_of_one_change(25)


async def test_compaction_works_in_short_batches(site, admin, forum):
    await readers_of(site, admin, forum, 25)
    [compaction] = [job for job in schedule.JOBS if job.name == "compaction"]
    removed = [batch["cursors"] async for batch in compaction.batches(site.runtime)]
    assert sum(removed) == 25 and max(removed) <= 10


async def test_the_prune_command_says_what_it_removed_beside_a_running_server(
    site, admin, forum, environment
):
    clock.set_to(clock.now() - 40 * DAY)
    await (await site.guest()).mutate("ignore", targetId=forum)
    clock.advance(40 * DAY)
    member = await site.member("Ann")
    posts = await thread(admin, forum, 2)
    await member.read(posts[0])
    done = await asyncio.to_thread(run_readmark, environment, "prune")
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("Removed 1 marker, 1 cursor, 0 sessions")
    assert await new_among(member, posts) == [1]


def test_the_prune_command_works_on_an_empty_database(databases):
    with databases.empty() as environment:
        done = run_readmark(environment, "prune")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == "Removed 0 markers, 0 cursors, 0 sessions, 0 changes.\n"
