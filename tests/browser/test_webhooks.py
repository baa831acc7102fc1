import pytest
from playwright.async_api import expect

from tests.browser.test_every_view import faults
from tests.browser.windows import PHONE, button, choose, link, row, visit
from tests.support.receivers import LOOPBACK, Hook, Receiver


@pytest.fixture
def settings():
    return LOOPBACK


async def test_an_admin_adds_a_webhook_tests_it_and_mends_it(windows, admin, forum):
    async with Receiver() as receiver:
        url, receiver.status = f"{receiver.url}/hook", 500
        page = await windows.open("/admin/webhooks", admin, viewport=PHONE)
        await button(page, "New webhook").click()
        await page.get_by_label("Address").fill(url)
        await page.get_by_label("General").check()
        await button(page, "Create").click()
        secret = await page.get_by_label("Secret", exact=True).input_value()
        await button(page, "Close").click()
        await expect(row(page, url)).to_contain_text("Post published · also from General")

        await link(page, url).click()
        await button(page, "Send a test").click()
        await expect(link(page, "Webhooks")).to_have_attribute("aria-current", "page")
        await expect(row(page, "Test: Failed")).to_contain_text("It answered 500.")
        receiver.status = 204
        await button(page, "Retry").click()
        await expect(row(page, "Test: Delivered")).to_contain_text("2 tries")
        first, second = Hook("", secret, "hook", receiver.calls["hook"]).take()
        assert first == second

        receiver.status = 410
        await admin.create_topic(forum)
        await expect(row(page, url)).to_contain_text("Switched off. It answered 410.")
        assert await faults(page) == []
        await visit(page, "/admin/forums")
        await link(page, "See which").click()
        await choose(page, f"Actions for {url}", "Switch on")
        await expect(link(page, "See which")).to_have_count(0)
