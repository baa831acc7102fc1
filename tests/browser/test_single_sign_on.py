"""Logging in to the web client through a real provider, and through a host."""

import re
import sqlite3
from pathlib import Path

import pytest
from aiohttp import web
from playwright.async_api import expect

from tests.browser.windows import button, link, submit, visit
from tests.support.local import serve_locally
from tests.support.people import PASSWORD
from tests.support.processes import Server
from tests.support.programs import free_port
from tests.support.sso import (
    HOST,
    provider_project,  # noqa: F401
    provider_settings,
    run_provider,
    signed,
)


@pytest.fixture
def ports():
    return {"provider": free_port(), "host": free_port()}


@pytest.fixture
async def server(built_client, environment, ports):
    """Its settings need its own address."""
    async with serve_locally(environment) as local:
        await local.admin()
    running = Server(environment)
    running.environment = environment | HOST | provider_settings(ports["provider"], running.url)
    running.environment["READMARK_SSO_LOGIN_URL"] = f"http://localhost:{ports['host']}/forum"
    with running:
        yield running
        assert "Traceback" not in running.output


@pytest.fixture
async def provider(provider_project, ports, server):  # noqa: F811
    async with run_provider(provider_project, ports["provider"], server.url) as running:
        yield running


async def sign_in(page, login, *, consents=True):
    await page.get_by_placeholder("Enter any login").fill(login)
    await page.get_by_placeholder("and password").fill("any")
    await button(page, "Sign-in").click()
    if consents:
        await button(page, "Continue").click()


def let_sign_ins_age(environment):
    database = sqlite3.connect(Path(environment["READMARK_DATA_DIR"], "readmark.sqlite3"), 60)
    with database:
        database.execute("UPDATE session SET signed_in_at = 0")
    database.close()


async def test_a_new_member_logs_in_with_the_provider_and_erases_after_signing_in_afresh(
    windows, provider, environment
):
    page = await windows.open("/log-in?next=/settings/account")
    await provider.hang_at("/.well-known")
    await button(page, "Log in with Acme").click()
    await expect(page.get_by_text("does not answer")).to_be_visible()
    await provider.hang_at(None)

    await button(page, "Log in with Acme").click()
    await link(page, "[ Cancel ]").click()
    await expect(page.get_by_role("alert")).to_contain_text("cancelled")
    await link(page, "Try again").click()

    await button(page, "Log in with Acme").click()
    async with (
        page.expect_request(re.compile("/log-in/provider\\?code")) as returning,
        page.expect_request(lambda r: "FinishProviderLogin" in (r.post_data or "")) as finishing,
    ):
        await sign_in(page, "Ada")
    await expect(page.get_by_text("You log in with Acme, as Ada.")).to_be_visible()
    await expect(page.get_by_label("E-mail address")).to_have_value("ada@example.org")
    await expect(page.get_by_label("Password")).to_have_count(0)

    # Even with the key that the first browser held.
    replaying = await windows.open()
    key = (await finishing.value).post_data_json["variables"]["key"]
    await replaying.evaluate(
        "trip => sessionStorage.setItem('readmark:login', JSON.stringify(trip))",
        {"intent": "LOG_IN", "next": "/", "key": key},
    )
    await visit(replaying, (await returning.value).url)
    await expect(replaying.get_by_role("alert")).to_contain_text("This login was used")

    let_sign_ins_age(environment)
    async with page.expect_download():
        await button(page, "Download").click()
    await submit(page, "Save address", {"E-mail address": "own@example.org"})
    await expect(page.get_by_text("Sign in afresh first")).to_be_visible()
    await button(page, "Sign in afresh").click()
    await sign_in(page, "Ada", consents=False)
    await expect(page.get_by_text("You have signed in afresh.")).to_be_visible()
    await submit(page, "Save address", {"E-mail address": "own@example.org"})
    await expect(page.get_by_text("Your address is saved.")).to_be_visible()
    await button(page, "Erase account").click()
    await submit(page, "Erase for good", {})
    await expect(page.get_by_text("Your account is erased.")).to_be_visible()


async def test_a_member_links_and_unlinks_the_provider(windows, provider, site, admin):
    page = await windows.open("/settings/account", await site.member("Bob"))
    await button(page, "Link Acme").click()
    await page.get_by_role("dialog").get_by_label("Password").fill(PASSWORD)
    await button(page, "Continue").click()
    await sign_in(page, "Robert")
    await expect(page.get_by_text("You log in with Acme, as Robert.")).to_be_visible()
    await button(page, "Unlink").click()
    await expect(button(page, "Link Acme")).to_be_visible()
    log = await windows.open("/moderation/log", admin)
    await expect(log.get_by_text("Unlink a login")).to_be_visible()


async def test_the_host_logs_a_browser_in_which_is_asked_first_unless_it_began(
    windows, server, ports, aiohttp_server
):
    async def hand_over(_):
        raise web.HTTPFound(f"{server.url}/log-in/host#jwt={signed(name='Zoë')}")

    app = web.Application()
    app.router.add_get("/forum", hand_over)
    await aiohttp_server(app, port=ports["host"])
    page = await windows.open("/log-in?next=/settings/account")
    await button(page, "Log in with localhost").click()
    await expect(page.get_by_text("You log in with localhost, as Zoë.")).to_be_visible()

    linked = await windows.open(f"/log-in/host#jwt={signed(name='Zoë')}&next=/settings/account")
    await expect(linked.get_by_text("logs you in as “Zoë”")).to_be_visible()
    await button(linked, "Continue").click()
    await expect(linked.get_by_text("You log in with localhost, as Zoë.")).to_be_visible()

    await visit(linked, "/log-in/host#jwt=cut.sho")
    await expect(linked.get_by_text("This link does not work")).to_be_visible()
