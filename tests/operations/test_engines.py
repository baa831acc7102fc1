import asyncio
import random
from contextlib import suppress

import pytest
from tortoise.exceptions import IntegrityError

from readmark.core.errors import Unavailable
from readmark.models import database
from readmark.models.database import Mode, Sql, transaction
from readmark.models.engines import pool
from readmark.models.tables.site import Job
from readmark.server.keys import CONNECTIONS, HUB
from tests.operations.support import connected, eventually, location_of
from tests.support.people import PASSWORD, Site
from tests.support.processes import Server, run_readmark
from tests.support.streams import TRANSPORTS

ADD_ONE = Sql("UPDATE job SET due_at = due_at + 1 WHERE name = :name")
ENDLESS = Sql("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n")


@pytest.fixture
async def engine(environment):
    async with connected(environment):
        async with transaction():
            await Job.bulk_create([Job(name="a"), Job(name="b")])
        yield database.engine()


def is_at_rest(engine):
    return engine.readers.lent == engine.writers.lent == 0 and not engine.asked_at


async def value_of(name):
    return (await Job.get(name=name)).due_at


async def test_cancelling_at_any_moment_leaks_no_lock_or_connection(engine, environment):
    dice, acknowledged = random.Random(1), []

    async def work(mode):
        await value_of("a")
        async with transaction(mode):
            await ADD_ONE.run(name="a")
            await ADD_ONE.run(name="b")
        acknowledged.append(mode)

    async def cancel_twice(task):
        await asyncio.sleep(dice.choice([0, 0.001, 0.003, 0.02]))
        for _ in range(2):
            for _ in range(dice.randrange(30)):
                await asyncio.sleep(0)
            task.cancel()

    cancelled = 0
    for _ in range(60):
        modes = dice.choices([Mode.SHARED, Mode.EXCLUSIVE], k=6)
        tasks = [asyncio.create_task(work(mode)) for mode in modes]
        await asyncio.gather(*map(cancel_twice, tasks[1:]))
        await asyncio.wait(tasks)
        assert [task.exception() for task in tasks if not task.cancelled()].count(None) > 0
        assert not any(task.exception() for task in tasks if not task.cancelled())
        cancelled += sum(task.cancelled() for task in tasks)

    await eventually(lambda: is_at_rest(engine))
    assert cancelled > 30
    assert await value_of("a") == await value_of("b") >= len(acknowledged)
    async with (
        database.connect_beside(location_of(environment)) as other,
        other.transaction(Mode.EXCLUSIVE),
    ):
        assert len(await other.fetch("UPDATE job SET due_at = 0 RETURNING name", [])) == 2


async def test_clients_that_hang_up_leave_nothing_held(site, admin, forum):
    dice, topic = random.Random(1), (await admin.create_topic(forum)).topic
    guest = await site.guest()

    async def listen():
        async with await guest.subscribe(transport=dice.choice(list(TRANSPORTS))) as stream:
            await stream.until(lambda _event: False)

    async def hang_up(call):
        with suppress(TimeoutError):
            async with asyncio.timeout(dice.uniform(0, 0.06)):
                await call

    for _ in range(30):
        await asyncio.gather(*map(hang_up, [admin.reply(topic), guest.new_topics(), listen()]))
    await site.http.close()
    await eventually(lambda: site.app[CONNECTIONS].total == len(site.app[HUB]) == 0)
    await eventually(lambda: is_at_rest(database.engine()))
    async with Site(site.url) as again:
        await again.visitor(admin.token).reply(topic)


async def test_a_write_cancelled_while_it_waits_to_begin_leaves_the_next_one_free(
    engine, environment
):
    async def add():
        async with transaction():
            await ADD_ONE.run(name="a")

    async with (
        database.connect_beside(location_of(environment)) as other,
        other.transaction(Mode.EXCLUSIVE),
    ):
        waiting = asyncio.create_task(add())
        await eventually(lambda: engine.asked_at)
        waiting.cancel()
        await asyncio.wait([waiting])
    await add()
    assert await value_of("a") == 1


async def test_a_cancelled_statement_stops_running(engine):
    tasks = [asyncio.create_task(ENDLESS.value()) for _ in range(engine.readers.size)]
    await eventually(lambda: len(engine.asked_at) == len(tasks))
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    await eventually(lambda: is_at_rest(engine))
    assert await value_of("a") == 0


async def test_a_task_started_in_a_transaction_is_not_part_of_it(engine):
    async def add_later():
        async with transaction():
            await ADD_ONE.run(name="b")

    with suppress(LookupError):
        async with transaction():
            await ADD_ONE.run(name="a")
            assert await value_of("a") == 1
            assert await asyncio.create_task(value_of("a")) == 0
            later = asyncio.create_task(add_later())
            raise LookupError
    await later
    assert (await value_of("a"), await value_of("b")) == (0, 1)


async def test_reads_go_on_while_every_write_waits(engine):
    async def add():
        async with transaction():
            await ADD_ONE.run(name="a")

    async with transaction(Mode.EXCLUSIVE):
        writes = [asyncio.create_task(add()) for _ in range(20)]
        await eventually(lambda: engine.writers.lent == engine.writers.size)
        assert await asyncio.create_task(value_of("a")) == 0
    await asyncio.gather(*writes)
    assert await value_of("a") == 20


async def test_a_wait_for_a_connection_ends_as_unavailable(engine, monkeypatch):
    monkeypatch.setattr(pool, "WAIT_SECONDS", 0.05)
    held = [await engine.readers.borrow() for _ in range(engine.readers.size)]
    with pytest.raises(Unavailable):
        await value_of("a")
    for connection in held:
        engine.readers.give_back(connection, is_clean=True)
    assert await value_of("a") == 0


async def test_a_snapshot_does_not_see_later_commits(engine):
    async def add():
        async with transaction():
            await ADD_ONE.run(name="a")

    async with transaction(Mode.SNAPSHOT):
        assert await value_of("a") == 0
        await asyncio.create_task(add())
        assert await value_of("a") == 0
    assert await value_of("a") == 1


async def test_a_transaction_that_the_database_gave_up_is_never_acknowledged(engine):
    repeat = "INTO job SELECT * FROM job"
    with pytest.raises(RuntimeError):
        async with transaction():
            await ADD_ONE.run(name="a")
            with suppress(*database.DRIVER_ERRORS):
                await Sql(f"INSERT {repeat}", sqlite=f"INSERT OR ROLLBACK {repeat}").run()
    assert await value_of("a") == 0


@pytest.mark.parametrize("mistake", [IntegrityError, FileNotFoundError])
async def test_a_mistake_in_a_transaction_is_not_taken_for_an_outage(engine, mistake):
    with pytest.raises(mistake):
        async with transaction():
            await ADD_ONE.run(name="b")
            if mistake is IntegrityError:
                await Job.create(name="a")
            raise mistake
    assert is_at_rest(engine)
    assert await value_of("b") == 0


async def test_parameters_bind_by_name_whatever_their_order(engine):
    query = Sql("SELECT name FROM job WHERE name <> :no AND name IN :among AND name <> :no")
    assert await query.column(among=["a", "b"], no="a") == ["b"]


async def test_two_processes_write_to_one_sqlite_file(sqlite_databases):
    with sqlite_databases.migrated() as environment:
        run_readmark(environment, "create-admin", "Admin", stdin=PASSWORD).check_returncode()
        with Server(environment) as first, Server(environment) as second:
            async with Site(first.url) as one, Site(second.url) as two:
                admin = await one.log_in("Admin")
                topic = (await admin.create_topic(await admin.create_forum())).topic
                reader = await two.guest()
                writers = [await site.guest() for site in (one, two) * 3]
                await asyncio.gather(*(each.reply(topic) for each in writers * 10))
                assert (await reader.flags(topic)).new_posts == 60
