"""Mails and pushes in their reader's language."""

import re

from readmark.core import clock
from tests.conversations.support import start
from tests.languages.support import Browser, reader
from tests.mailing.support import html, mails_after, text, unsubscribe_path
from tests.support.local import run_errands
from tests.support.people import PASSWORD
from tests.support.receivers import Receiver


def english_in(mail, *own_words):
    said = re.sub(r"\S*example\.org\S*", "", f"{mail['Subject']} {text(mail)}")
    return set(re.findall("[A-Za-z]+", said)) - set(own_words)


async def test_the_mails_about_an_account_follow_the_browser_from_the_first_on(site, mailbox):
    await Browser(site, "ru-RU,en;q=0.5").register("Аня", email="anya@example.org")
    [confirmation] = await mailbox.take()
    assert confirmation["Subject"] == "Подтвердите адрес — forum.example.org"
    assert english_in(confirmation) == set()

    mei = await reader(site, mailbox, "Mei", "zh-CN")
    await mei.mutate("requestPasswordReset", email="mei@example.org")
    await mei.mutate("changeEmail", password=PASSWORD, email="other@example.org")
    mails = await mailbox.take()
    assert [(m["Content-Language"], english_in(m, "Mei")) for m in mails] == [
        ("zh-Hans", set())
    ] * 3


async def test_each_member_is_told_of_the_same_posts_in_their_own_language(
    site, admin, forum, mailbox
):
    anya, mei = await reader(site, mailbox, "Anya", "ru"), await reader(site, mailbox, "Mei", "zh")
    for member in anya, mei:
        await member.query(
            "mutation { updateMailSettings(input: {mailDigest: DAILY}) { __typename } }"
        )
    guest = await site.guest()
    opening = await guest.create_topic(forum, "100%", "@Anya @Mei %(name)s")
    await guest.reply(opening.topic, "2")
    await start(admin, anya, mei)
    russian, chinese = sorted(await mails_after(site, mailbox), key=lambda mail: mail["To"])
    assert russian["Subject"] == "[forum.example.org] 100% (и ещё 1)"
    assert "Гость упоминает вас:\n> @Anya @Mei %(name)s" in text(russian).replace("\r", "")
    assert '<html lang="zh-Hans"' in html(chinese) and "访客 提及了你" in html(chinese)
    digests = sorted(await mails_after(site, mailbox, clock.DAY), key=lambda mail: mail["To"])
    assert digests[0]["Subject"].endswith("Для вас 1 новая тема")
    assert "2 новых сообщения" in html(digests[0])
    for mail in russian, chinese, *digests:
        assert english_in(mail, "Admin", "Anya", "Mei", "name", "s") == set()

    link, headers = site.url + unsubscribe_path(russian), {"Accept-Language": "ru"}
    assert await (await site.http.post(link, headers=headers)).text() == "Вы отписались."


async def test_right_to_left_text_keeps_its_order_and_moves_no_other_word(site, forum, mailbox):
    await reader(site, mailbox, "Ann", "en")
    author = await site.member("דנה")
    for title in "מה חדש?", "Other":
        await author.create_topic(forum, title, "שלום @Ann!\n\nIn English.")
    [mail] = await mails_after(site, mailbox)
    assert mail["Subject"] == "[forum.example.org] \u2068מה חדש?\u2069 (and 1 more)"
    assert "\u2068דנה\u2069 mentioned you" in text(mail)
    assert "> \u2068שלום @Ann!\u2069" in text(mail)
    assert re.search(r'<h2 dir="rtl"[^>]*>מה חדש\?<', html(mail))
    assert '<div dir="rtl">שלום @Ann!</div>' in html(mail)
    assert '<div dir="ltr">In English.</div>' in html(mail)


async def test_a_push_is_in_the_member_s_language(site, admin, forum):
    anya = await site.member("Anya")
    await anya.mutate("setLanguage", language="ru")
    async with Receiver() as receiver:
        phone = await receiver.device(anya)
        await (await site.guest()).create_topic(forum, body="@Anya")
        await start(admin, anya)
        await run_errands()
        clock.advance(5 * clock.SECOND)
        await run_errands()
    shown = {(push["notification"]["lang"], push["notification"]["body"]) for push in phone.take()}
    assert shown == {("ru", "Гость упоминает вас: @Anya"), ("ru", "Вам новое личное сообщение")}
