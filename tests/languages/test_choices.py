"""The site's language, the member's own and their browser's, and which of them counts."""

import json

from readmark.core import clock
from tests.languages.support import Browser, reader
from tests.site.support import logged
from tests.support.people import PASSWORD, failure


async def test_the_site_takes_any_known_language_and_refuses_other_tags(site, admin):
    guest = await site.guest()
    shown = "{ site { language forcesLanguage } }"
    assert (await guest.query(shown))["site"] == {"language": "en", "forcesLanguage": False}
    await admin.mutate("updateSite", language="PT-br", forcesLanguage=True)
    assert (await guest.query(shown))["site"] == {"language": "pt-BR", "forcesLanguage": True}
    assert await logged(admin) == [("updateSite", "language: pt-BR; forces language: on")]
    assert (await (await site.http.get(f"{site.url}/manifest.webmanifest")).json())[
        "lang"
    ] == "pt-BR"
    for mutation in "updateSite", "setLanguage":
        for tag in "xx", "und", "Russian", "ru_RU", "../ru", "ru\n", 'ru"':
            refused = await failure(admin.mutate(mutation, language=tag))
            assert (refused.field, refused.extensions["reason"]) == ("language", "BAD_LANGUAGE")


async def test_a_member_s_language_reaches_their_other_devices_and_their_export(site):
    ann = await Browser(site, "zh-CN").register("Ann")
    other = await site.log_in("Ann")
    assert await ann.viewer("language") == {"language": None}
    async with await other.subscribe("subscription { changes { viewer { language } } }") as stream:
        await stream.result()
        await ann.mutate("setLanguage", language="RU")
        assert (await stream.result())["data"]["changes"]["viewer"] == {"language": "ru"}
    exported = (await ann.mutate("exportData", "json"))["json"]
    account = json.loads(exported)["account"]
    assert (account["language"], account["browserLanguage"]) == ("ru", "zh")
    cleared = await ann.mutate("setLanguage", "viewer { language }", language=None)
    assert cleared["viewer"] == {"language": None}


async def test_the_member_comes_first_then_a_site_that_insists_the_browser_and_the_site(
    site, admin, mailbox
):
    async def written_in():
        await (await site.guest()).mutate("requestPasswordReset", email="ann@example.org")
        [mail] = await mailbox.take()
        return mail["Content-Language"]

    ann = await reader(site, mailbox, "Ann", "de")
    assert await written_in() == "en"
    await admin.mutate("updateSite", language="zh-CN")
    assert await written_in() == "zh-Hans"
    await Browser(site, "ru").log_in("Ann", PASSWORD)
    assert await written_in() == "ru"
    clock.advance(2 * clock.HOUR)
    await admin.mutate("updateSite", forcesLanguage=True)
    assert await written_in() == "zh-Hans"
    await ann.mutate("setLanguage", language="en")
    assert await written_in() == "en"


async def test_a_browser_s_language_is_learnt_on_a_later_visit_and_no_script_unlearns_it(
    site, mailbox
):
    ann = await reader(site, mailbox, "Ann", "")
    for accept_language in "ru", "*":
        clock.advance(clock.HOUR)
        await Browser(site, accept_language, ann.token).viewer("id")
    await ann.mutate("changeEmail", password=PASSWORD)
    [notice] = await mailbox.take()
    assert "«Ann» и удалил из неё этот адрес" in notice.get_content()


async def test_no_member_takes_a_name_that_the_forum_makes_up_in_any_language(site):
    for name in "гость", "Удалённый участник", "Аня (гость)", "访客", "安（访客）", "Модератор":
        refused = await failure(site.member(name))
        assert refused.extensions["reason"] == "NAME_RESERVED"
    await site.member("Гостья")
