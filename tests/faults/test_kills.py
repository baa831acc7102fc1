import json
import os
import re
import resource
import shutil
import subprocess
import sys

import psutil
import pytest

from tests.faults.runs import NOTHING_WRONG, crowded_forum
from tests.support.docs import code_blocks
from tests.support.processes import ROOT
from tests.support.programs import postgres_folder


def shortened(command):
    command = re.sub(r"--kills \d+", f"--kills {3 if 'cluster' in command else 2}", command)
    return re.sub(r"--soak-minutes \d+", "--soak-minutes 0.03", command)


@pytest.mark.parametrize("command", code_blocks("faults.md", "sh")[0].splitlines())
def test_nothing_acknowledged_is_lost_in_a_short_form_of_each_documented_run(command):
    if "cluster" in command and not (postgres_folder() and shutil.which("redis-server")):
        pytest.skip("PostgreSQL or Redis is not installed")
    arguments = [sys.executable, *shortened(command).split()[1:]]
    result = subprocess.run(arguments, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    lines = (line.split(": ", 1) for line in result.stdout.splitlines())
    report = {name: json.loads(value) for name, value in lines}
    assert NOTHING_WRONG.items() <= report.items()
    if "--kills" in command:
        assert len(report["kills"]) == (3 if "cluster" in command else 1)
        assert report["connections lost"] > 0
    else:
        assert len(report["posts and memory in MB"]) == 15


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
