import logging
import os
import shutil
import time
from pathlib import Path

import pytest
from argon2 import PasswordHasher

from readmark.core import clock
from readmark.services.accounts import passwords
from tests.support.databases import Databases
from tests.support.local import serve_locally
from tests.support.mail import Mailbox
from tests.support.programs import Postgres, Redis, postgres_folder

pytest_plugins = ["tests.support.quick"]


def pytest_addoption(parser):
    parser.addoption("--public-data", type=Path, help="Also run the checks on this folder's data.")


def pytest_configure(config):
    # Python warns as it collects the coroutine, so the first error reaches pytest as the second.
    config.addinivalue_line("filterwarnings", "error:coroutine .* was never awaited")
    config.addinivalue_line(
        "filterwarnings", "error:(?s).*was never awaited:pytest.PytestUnraisableExceptionWarning"
    )


def pytest_collection_modifyitems(config, items):
    if not config.getoption("public_data"):
        needing = [item for item in items if "public_data" in item.fixturenames]
        config.hook.pytest_deselected(items=needing)
        items[:] = [item for item in items if item not in needing]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("FAIL_ON_SKIP"):
        report.outcome, report.longrepr = "failed", f"Skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def public_data(request):
    return request.config.getoption("public_data").resolve()


@pytest.fixture(scope="session", autouse=True)
def _cheap_passwords():
    passwords.hasher = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)


@pytest.fixture(autouse=True)
def _present_time():
    yield
    clock.set_to(time.time_ns() // 1000)


@pytest.fixture(scope="session")
def postgres():
    if postgres_folder() is None:
        pytest.skip("PostgreSQL is not installed")
    with Postgres() as server:
        yield server


@pytest.fixture
def redis():
    if shutil.which("redis-server") is None:
        pytest.skip("Redis is not installed")
    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def sqlite_databases(tmp_path_factory):
    return Databases(tmp_path_factory)


@pytest.fixture(scope="session")
def postgres_databases(tmp_path_factory, postgres):
    return Databases(tmp_path_factory, postgres)


@pytest.fixture(params=["sqlite", "postgres"])
def databases(request):
    """Every test that needs a database runs on both."""
    return request.getfixturevalue(f"{request.param}_databases")


@pytest.fixture
def settings(request):
    """More READMARK_* variables. Override or parametrize it."""
    # The manual's examples must work within the limits that a forum has by default.
    return {"READMARK_RATE_LIMITS": "on"} if request.path.name == "test_manual.py" else {}


@pytest.fixture
def environment(databases, settings):
    with databases.migrated() as variables:
        yield variables | settings


@pytest.fixture
def cluster_environment(postgres_databases, redis, settings):
    """For several servers."""
    with postgres_databases.migrated() as variables:
        yield variables | {"READMARK_REDIS_URL": redis.url} | settings


@pytest.fixture
async def site(environment, caplog):
    """A test fails if the server logs an error, unless it calls `caplog.clear()`."""
    async with serve_locally(environment) as running:
        yield running
    logged = [*caplog.get_records("call"), *caplog.get_records("teardown")]
    assert [record for record in logged if record.levelno >= logging.ERROR] == []


@pytest.fixture
async def admin(site):
    return await site.admin()


@pytest.fixture
async def forum(admin):
    """Anyone may read and write in it."""
    return await admin.create_forum()


@pytest.fixture
def mailbox():
    with Mailbox() as running:
        yield running
