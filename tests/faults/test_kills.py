import os
import resource
import shutil

import psutil
import pytest

from tests.faults.runs import NOTHING_WRONG, crowded_forum
from tests.support.programs import postgres_folder


@pytest.fixture
def cluster_programs():
    if not (postgres_folder() and shutil.which("redis-server")):
        pytest.skip("PostgreSQL or Redis is not installed")


async def test_nothing_acknowledged_is_lost_when_the_server_on_sqlite_is_killed():
    async with crowded_forum("sqlite") as forum:
        await forum.kill_in_turn(2)
        assert await forum.verdict() == NOTHING_WRONG
        assert forum.crowd.tally["connections lost"] > 0


async def test_nothing_acknowledged_is_lost_when_each_part_is_killed(cluster_programs):
    async with crowded_forum("cluster") as forum:
        await forum.kill_in_turn(3)
        assert await forum.verdict() == NOTHING_WRONG
        assert forum.kills == {"server": 1, "PostgreSQL": 1, "Redis": 1}


async def test_a_sqlite_file_that_cannot_grow_stops_writes_until_it_can(tmp_path):
    async with crowded_forum("sqlite", tmp_path) as forum:
        crowd, [server] = forum.crowd, forum.servers
        process = psutil.Process(server.process.pid)
        usual = process.rlimit(resource.RLIMIT_FSIZE)
        # Every write past the start of a file fails, which needs no right to mount a small disk.
        process.rlimit(resource.RLIMIT_FSIZE, (os.sysconf("SC_PAGE_SIZE"), usual[1]))
        await crowd.until_more("UNAVAILABLE", by=20)
        await crowd.until_more("passing guests")
        assert await crowd.readers[0].flags(crowd.topics[0]) is not None

        process.rlimit(resource.RLIMIT_FSIZE, usual)
        await crowd.until_more("posts", "messages", "reads", "events")
        assert await forum.verdict() == NOTHING_WRONG
        assert "The database is not available" in server.output
