import pytest
from playwright.async_api import expect

from tests.browser.windows import button, choose, submit, until, visit
from tests.mailing.support import unsubscribe_path
from tests.support.mail import token_in


@pytest.fixture
def settings(mailbox):
    return mailbox.settings | {"READMARK_NOTIFY_DELAY": "1s"}


async def test_a_member_watches_a_forum_is_mailed_and_unsubscribes_without_a_login(
    windows, site, admin, forum, mailbox
):
    async def next_mail():
        async def count():
            return len(mailbox.messages)

        await until(count, 1)
        return mailbox.messages.pop()

    ada = await (await site.guest()).register("Ada", email="ada@example.org")
    page = await windows.open("/settings/mail", ada)
    await expect(page.get_by_text("No mail is sent until")).to_be_visible()
    await ada.mutate("confirmEmail", token=token_in((await next_mail()).get_content()))
    await page.get_by_label("Digest of your new topics").select_option("Weekly")
    await until(lambda: ada.viewer("mailDigest"), {"mailDigest": "WEEKLY"})

    await visit(page, f"/forums/{forum}")
    await choose(page, "Forum actions", "Watch for new topics")
    await expect(page.get_by_text("You will be notified of new topics")).to_be_visible()
    await button(page, "Forum actions").click()
    await expect(button(page, "Stop watching")).to_be_visible()
    await admin.create_topic(forum, "Opening hours")
    mail = await next_mail()
    await visit(page, "/notifications")
    await expect(page.get_by_text("Admin opened this topic")).to_be_visible()

    stranger = await windows.open(unsubscribe_path(mail))
    await expect(button(stranger, "Unsubscribe")).to_be_visible()
    assert await ada.viewer("mailsNotifications") == {"mailsNotifications": True}
    await submit(stranger, "Unsubscribe", {})
    await expect(stranger.get_by_text("You are unsubscribed")).to_be_visible()
    await visit(page, "/settings/mail")
    await expect(page.get_by_text("It goes to ada@example.org")).to_be_visible()
    await expect(page.get_by_label("Mail me what stays unread")).not_to_be_checked()
