"""When a member is mailed of mentions, replies, new topics and messages, and what it says."""

import asyncio

from readmark.core import clock
from readmark.jobs import mailing
from readmark.services.telling.mailing.letters import SHOWN_PER_THREAD
from tests.conversations.support import start
from tests.mailing.support import DELAY, confirmed, gather_after, html, link_to, mails_after, text
from tests.support.local import run_errands
from tests.support.mail import PUBLIC_URL
from tests.support.people import PASSWORD


async def test_what_is_unread_after_the_delay_comes_once_and_as_one_mail(
    site, admin, forum, ann, mailbox
):
    own, news = await ann.create_topic(forum, "Hers"), await admin.create_forum()
    await ann.mutate("watchForum", forumId=news, watched=True)
    await admin.reply(own.topic, "An answer")
    await ann.read(await admin.create_topic(forum, "Seen", "@Ann, you read this"))
    assert await mails_after(site, mailbox, DELAY - clock.MINUTE) == []
    await admin.create_topic(forum, "Other", "Hello @Ann")
    await admin.create_topic(news, "News")
    await start(admin, ann)
    [mail] = await mails_after(site, mailbox, clock.MINUTE)
    assert (mail["To"], mail["Subject"]) == (
        "ann@example.org",
        "[forum.example.org] Hers (and 3 more)",
    )
    said = [
        "Admin replied",
        "An answer",
        "Admin mentioned you",
        "opened this",
        "messages from Admin",
    ]
    for part in text(mail), html(mail):
        assert [words for words in said if words not in part] == []
        assert "Seen" not in part
    assert await mails_after(site, mailbox, 3 * clock.DAY) == []
    await site.run_jobs()
    assert await site.rows("mail_item") == 0
    counts = await ann.viewer("notificationCount unreadMessageCount")
    assert counts == {"notificationCount": 3, "unreadMessageCount": 1}


async def test_reading_the_first_does_not_bring_the_next_forward(site, admin, forum, ann, mailbox):
    first = await admin.create_topic(forum, body="@Ann")
    assert await mails_after(site, mailbox, DELAY // 2) == []
    await admin.create_topic(forum, "Second", "@Ann")
    await ann.read(first)
    assert await mails_after(site, mailbox, DELAY // 2) == []
    [mail] = await mails_after(site, mailbox, DELAY // 2)
    assert mail["Subject"].endswith("] Second")


async def test_each_try_asks_again_what_stands_and_has_the_same_id(
    site, admin, forum, ann, mailbox
):
    private = await admin.create_forum(readers=["staff"])
    titles = "Read", "Deleted", "Moved", "Edited", "Kept"
    read, deleted, moved, edited, _ = [await admin.create_topic(forum, t, "@Ann") for t in titles]
    await gather_after(site)
    mailbox.refusals = 1
    assert await mailbox.take() == []
    await ann.read(read)
    await admin.mutate("deletePost", postId=deleted.id)
    await admin.mutate("moveTopic", topicId=moved.topic, forumId=private)
    await admin.mutate("editPost", postId=edited.id, body="Nobody")
    [mail] = await mails_after(site, mailbox, clock.MINUTE)
    assert [title for title in titles if title in text(mail)] == ["Kept"]
    assert [mail["Message-ID"]] == [refused["Message-ID"] for refused in mailbox.refused]


async def test_a_busy_topic_rests_until_its_mail_is_read_or_a_day_has_passed(
    site, admin, forum, ann, mailbox
):
    topic = (await ann.create_topic(forum, "Busy")).topic
    first = await admin.reply(topic)
    [opening] = await mails_after(site, mailbox)
    for number in range(SHOWN_PER_THREAD + 3):
        await admin.reply(topic, f"Held {number}.")
        assert await mails_after(site, mailbox) == []
    assert await site.rows("mail_item") == 1 + SHOWN_PER_THREAD + 1
    [reminder] = await mails_after(site, mailbox, clock.DAY)
    assert "Held 0." in text(reminder) and "There is more." in text(reminder)
    assert f"first unread post: {link_to(first, 'busy')}" in text(reminder)

    mention = await admin.reply(topic, "@Ann, look")
    [urgent] = await mails_after(site, mailbox)
    await ann.read(mention)
    latest = await admin.reply(topic)
    [after_reading] = await mails_after(site, mailbox)
    assert f"first unread post: {link_to(latest, 'busy')}" in text(after_reading)

    mails = opening, reminder, urgent, after_reading
    assert len({(mail["Subject"], mail["References"], mail["In-Reply-To"]) for mail in mails}) == 1
    assert len({mail["Message-ID"] for mail in mails}) == len(mails)
    await admin.create_topic(forum, "Busy", "@Ann")
    [elsewhere] = await mails_after(site, mailbox)
    assert opening["References"] not in (None, elsewhere["References"])


async def test_an_edit_mails_only_those_whom_it_newly_mentions(site, admin, forum, ann, mailbox):
    ben, post = await confirmed(site, mailbox, "Ben"), await admin.create_topic(forum, body="@Ann")
    await ben.read(post)
    assert [mail["To"] for mail in await mails_after(site, mailbox)] == ["ann@example.org"]
    await admin.mutate("editPost", postId=post.id, body="@Ann and @Ben")
    assert [mail["To"] for mail in await mails_after(site, mailbox)] == ["ben@example.org"]


async def test_a_message_s_text_is_left_out_unless_the_member_asks(site, admin, ann, mailbox):
    async def send(body):
        await admin.mutate("sendMessage", conversationId=sent.conversation, body=body)

    sent = await start(admin, ann)
    await send("A secret")
    [mail] = await mails_after(site, mailbox)
    assert "secret" not in f"{mail['Subject']}{text(mail)}{html(mail)}"
    assert f"{PUBLIC_URL}/messages/{sent.conversation}" in text(mail)
    await ann.mutate("updateMailSettings", mailsMessageText=True)
    await send("Another secret")
    assert await mails_after(site, mailbox) == []
    [mail] = await mails_after(site, mailbox, clock.HOUR)
    assert "Another secret" in text(mail)
    query = "query($id: ID!) { conversation(id: $id) { lastMessage { status } } }"
    found = await admin.query(query, id=sent.conversation)
    assert found["conversation"]["lastMessage"]["status"] == "SENT"


async def test_only_a_confirmed_address_of_a_member_in_good_standing_is_mailed(
    site, admin, forum, ann, mailbox
):
    await (await site.guest()).register("Unsure", email="unsure@example.org")
    await mailbox.take()
    banned, gone, left = [await confirmed(site, mailbox, n) for n in ("Banned", "Gone", "Left")]
    await admin.create_topic(forum, body="@Ann @Unsure @Banned @Gone @Left")
    await gather_after(site)
    await admin.mutate("banAuthor", authorId=banned.id)
    await gone.mutate("eraseAccount", password=PASSWORD)
    await left.mutate("changeEmail", password=PASSWORD)
    mails = [mail for mail in await mailbox.take() if mail["List-Unsubscribe"]]
    assert [mail["To"] for mail in mails] == ["ann@example.org"]
    assert await site.rows("mail_item") == 3


async def test_text_stays_text_and_the_html_loads_nothing(site, admin, forum, ann, mailbox):
    title = "=?utf-8?q?a=0ABcc:_x?= <img src=x> Grüße"
    body = "@Ann `<script>`\n\n![a picture](https://example.org/pixel.png)\n\n.\n\nUnsubscribe: x"
    await admin.create_topic(forum, title, body)
    [mail] = await mails_after(site, mailbox)
    assert (mail["Subject"], mail["Bcc"]) == (f"[forum.example.org] {title}", None)
    assert "<script>" in text(mail) and "> Unsubscribe: x" in text(mail)
    assert "<img" not in html(mail) and "<script" not in html(mail)
    assert not any(part.defects for part in mail.walk())


async def test_workers_that_gather_at_once_make_one_mail(site, admin, forum, ann, mailbox):
    for _ in range(3):
        await admin.create_topic(forum, body="@Ann")
    await run_errands()
    clock.advance(DELAY)
    await asyncio.gather(*(mailing.run_due_now(site.runtime) for _ in range(4)))
    assert len(await mailbox.take()) == 1
