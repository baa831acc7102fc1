import re

import pytest
from playwright.async_api import expect

from tests.browser.windows import answers_lost, button, link, submit, until, visit
from tests.support.mail import token_in
from tests.support.people import PASSWORD


@pytest.fixture
def settings(mailbox):
    return mailbox.settings


async def test_a_member_confirms_their_address_and_resets_a_forgotten_password(
    windows, site, mailbox
):
    async def has_mail():
        return bool(mailbox.messages)

    async def follow_the_mailed_link():
        await until(has_mail, True)
        address = re.search(r"/[\w-]+#token=\S+", mailbox.messages.pop().get_content())[0]
        await visit(page, address)
        return address

    page = await windows.open("/register")
    await expect(page.get_by_text("once you have confirmed it")).to_be_visible()
    fields = {"Name": "Ada", "Password": PASSWORD, "E-mail address": "ada@example.org"}
    await submit(page, "Register", fields)
    await expect(page.locator(".toast")).to_contain_text("the link mailed to ada@example.org")

    page = await windows.open()
    confirmation = await follow_the_mailed_link()
    await submit(page, "Confirm", {})
    await expect(page.get_by_text("Your address is confirmed")).to_be_visible()
    await visit(page, confirmation[:-1])
    await submit(page, "Confirm", {})
    await expect(link(page, "Check your address in Settings")).to_be_visible()

    await link(page, "Log in").click()
    await link(page, "Forgot your password?").click()
    await submit(page, "Send me a link", {"E-mail address": "ada@example.org"})
    reset = await follow_the_mailed_link()
    await submit(page, "Set password", {"New password": "a second password"})
    await expect(button(page, "Account of Ada")).to_be_visible()
    await site.visitor().log_in("Ada", "a second password")

    await visit(page, reset)
    await link(page, "Get a new link").click()
    await expect(button(page, "Send me a link")).to_be_visible()


async def count(mailbox):
    return len(mailbox.messages)


async def test_a_new_address_waits_and_lost_answers_cost_neither_account_nor_link(
    windows, site, mailbox
):
    page = await windows.open("/register")
    fields = {"Name": "Ada", "Password": PASSWORD, "E-mail address": "ada@example.org"}
    async with answers_lost(page, "Register"):
        await submit(page, "Register", fields)
    await page.context.clear_cookies()
    await visit(page, "/register")
    await submit(page, "Register", fields)
    await expect(button(page, "Account of Ada")).to_be_visible()

    await until(lambda: count(mailbox), 1)
    await visit(page, f"/confirm-email#token={token_in(mailbox.messages.pop().get_content())}")
    async with answers_lost(page, "ConfirmEmail"):
        await submit(page, "Confirm", {})
    await submit(page, "Confirm", {})
    await expect(page.get_by_text("Your address is confirmed")).to_be_visible()

    await visit(page, "/settings/account")
    form = page.locator("form", has=button(page, "Save address"))
    await form.get_by_label("E-mail address").fill("aad@example.org")
    await form.locator("[name=password]").fill(PASSWORD)
    await button(page, "Save address").click()
    await expect(page.get_by_text("Until then your address is ada@example.org")).to_be_visible()
