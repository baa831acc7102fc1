"""The application inside the test's own process, where the clock and the jobs can be driven."""

import os
from contextlib import asynccontextmanager, contextmanager
from types import SimpleNamespace
from unittest.mock import patch

from aiohttp.test_utils import TestServer

from readmark.app import JOBS, create_app
from readmark.core.settings import load_settings
from readmark.jobs import outbox, schedule
from readmark.models import database
from readmark.services.accounts import sessions
from readmark.services.base.runtime import open_runtime
from tests.support.people import PASSWORD, Site
from tests.support.processes import full_environment

BY_THE_CLOCK = {
    "schedule",
    "search_index",
    "statistics",
    "badge_changes",
    "ban_ends",
    "mailing",
    "outbox",
    "timekeeping",
}

# A process has one open at a time.
_runtimes = []


def settings_from(environment):
    with patch.dict(os.environ, full_environment(environment), clear=True):
        return load_settings()


async def run_errands():
    """Work off what is due in the outbox of the site that runs in this process."""
    await outbox.run_due_now(_runtimes[-1])


class LocalSite(Site):
    def __init__(self, url, runtime, app):
        super().__init__(url)
        self.runtime, self.app = runtime, app

    async def admin(self, name="Admin"):
        await sessions.create_admin(self.runtime, name, PASSWORD)
        return await self.log_in(name)

    async def run_jobs(self):
        return await schedule.run_all_now(self.runtime)

    async def rows(self, table):
        return await database.Sql(f"SELECT count(*) FROM {table}").value()

    @contextmanager
    def statements(self):
        """Its `count` is the SQL statements run in the block, but for BEGIN and COMMIT."""
        counted, before = SimpleNamespace(count=None), database.engine().statement_count
        yield counted
        counted.count = database.engine().statement_count - before


@asynccontextmanager
async def serve_locally(environment):
    """What runs by the clock is left out: it runs when a test asks."""
    background = tuple(job for job in JOBS if job.__module__.rpartition(".")[2] not in BY_THE_CLOCK)
    async with open_runtime(settings_from(environment)) as runtime:
        _runtimes[:] = [runtime]
        app = create_app(runtime, background)
        async with TestServer(app) as server:
            url = f"http://127.0.0.1:{server.port}"
            async with LocalSite(url, runtime, app) as site:
                yield site
