"""The server notes details and failures in English, and the client words them for its reader."""

import re

import pytest
from playwright.async_api import expect

from readmark.services.base.site_settings import SiteSettings
from tests.browser.windows import row, visit
from tests.support.processes import ROOT
from tests.support.receivers import LOOPBACK, Receiver
from tests.support.sso import HOST, log_in


@pytest.fixture
def settings():
    return LOOPBACK | HOST


async def test_the_audit_log_and_a_webhooks_failure_are_in_russian(windows, site, admin, forum):
    await admin.mutate("updateSite", name="on", guestsUpload=True)
    await admin.mutate("updateForum", forumId=forum, title="Garden", allowsEmbedding=True)
    await log_in(site.visitor(), name="Ada")
    ada = await log_in(site.visitor(), name="Eve")
    await admin.query("mutation { updateSite(input: { registration: INVITATION }) { __typename } }")
    await admin.mutate("createInvitation", uses=2, days=3)
    async with Receiver() as receiver:
        receiver.status = 410
        await receiver.hook(admin, "POST_PUBLISHED")
        await ada.reply((await ada.create_topic(forum)).topic)
        page = await windows.open("/admin/webhooks", admin, locale="ru")
        await expect(row(page, receiver.url)).to_contain_text("Получатель ответил кодом 410.")
    await admin.mutate("deleteAuthorPosts", authorId=ada.id)

    await visit(page, "/moderation/log")
    details = page.locator(".row-main > p:first-child > bdi")
    await expect(details).to_have_text(
        [
            "2 сообщения",
            re.compile("^127.0.0.1"),
            re.compile("^[а-яёА-Я ]+: 2; [а-яёА-Я ]+: 3$"),
            re.compile("^[а-яёА-Я ]+: Только по приглашению$"),
            "прежнее имя: Ada",
            "регистрация через host",
            re.compile("^Название; [а-яёА-Я ]+$"),
            re.compile("^Название: on; [а-яёА-Я ]+: да$"),
        ]
    )


def test_the_client_knows_the_servers_present_words():
    server = "".join(file.read_text() for file in (ROOT / "readmark").rglob("*.py"))
    server = re.sub(r"\{\w+\}", "#", server)
    failures = re.findall(r'"(.+\.)":', (ROOT / "web/src/admin/serverWords.ts").read_text())
    details = (ROOT / "web/src/moderation/auditDetails.ts").read_text()
    changes = re.findall(r'"([a-z ]+)": t`', details)
    assert failures and changes
    assert [words for words in failures + changes if f'"{words}' not in server] == []

    named = {name.replace(" ", "_") for name in re.findall(r'([a-z][a-z ]+)"?: msg', details)}
    assert SiteSettings.model_fields.keys() - named == {"rules_html", "imported_runs"}
