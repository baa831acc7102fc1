"""An open page follows what happens to its member's account elsewhere."""

import pytest
from playwright.async_api import expect

from tests.browser.test_mailed_links import count
from tests.browser.windows import link, row, until
from tests.support.mail import token_in


@pytest.fixture
def settings(mailbox):
    return mailbox.settings


async def test_settings_follow_changes_and_a_banned_member_is_told_of_their_logout(
    windows, site, admin, mailbox
):
    ada = await site.visitor().register("Ada", email="ada@example.org")
    page = await windows.open("/settings/account", ada)
    await expect(page.get_by_text("Open the link that was mailed")).to_be_visible()
    await until(lambda: count(mailbox), 1)
    await ada.mutate("confirmEmail", token=token_in(mailbox.messages.pop().get_content()))
    await expect(page.get_by_text("Open the link that was mailed")).to_have_count(0)

    await link(page, "Mail").click()
    await expect(page.get_by_label("Mail me what stays unread")).to_be_checked()
    await ada.mutate("updateMailSettings", mailsNotifications=False)
    await expect(page.get_by_label("Mail me what stays unread")).not_to_be_checked()

    await link(page, "Devices").click()
    await expect(page.get_by_text("This device", exact=True)).to_be_visible()
    await admin.mutate("createApiKey", authorId=ada.id, name="Watering bot")
    await expect(row(page, "Watering bot")).to_be_visible()

    await admin.mutate("banAuthor", authorId=ada.id)
    await expect(page.locator(".toast")).to_have_text("You have been logged out. Log in again.")
