"""Chromium against the real server. The browser does not care which database is behind it."""

import shutil

import pytest
from playwright.async_api import async_playwright, expect

from readmark.server.pages import STATIC
from tests.browser.windows import FLAGS, PATIENCE_MS, Windows
from tests.support.local import serve_locally
from tests.support.people import Site
from tests.support.processes import Server

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture
def databases(sqlite_databases):
    return sqlite_databases


@pytest.fixture
def built_client():
    if not STATIC.is_dir() and shutil.which("npm") is None:
        pytest.skip("Node.js is not installed")
    assert STATIC.is_dir(), "Build the web client first: make web"


@pytest.fixture
async def server(built_client, environment):
    async with serve_locally(environment) as local:
        await local.admin()
    with Server(environment) as running:
        yield running
        assert "Traceback" not in running.output


@pytest.fixture
async def site(server):
    async with Site(server.url) as running:
        yield running


@pytest.fixture
async def admin(site):
    return await site.log_in("Admin")


@pytest.fixture
def chromium():
    return shutil.which("chromium") or pytest.skip("Chromium is not installed")


@pytest.fixture
async def windows(chromium, server):
    """A test fails if a script throws or the Content-Security-Policy blocks something."""
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=chromium, args=FLAGS) as browser,
    ):
        opened = Windows(browser, server.url)
        yield opened
    assert opened.problems == []
