"""Recipients who have left, are banned or have erased their account."""

import json

import pytest

from readmark.core import clock
from readmark.services.conversations.members import announce_ended_bans
from tests.conversations.support import (
    add,
    allow,
    ban,
    bodies,
    field,
    has_status,
    leave,
    poll,
    read,
    send,
    spelled,
    start,
    status,
    times,
    unban,
)
from tests.support.people import PASSWORD


@pytest.fixture
async def sent(ann, bob, cat):
    """Bob has read it, and Cat holds it back."""
    await allow(bob)
    sent = await start(ann, bob, cat)
    await read(bob, sent)
    assert await status(ann, sent) == "SENT"
    return sent


async def event_after(person, call):
    cursor = (await poll(person))["cursor"]
    await call
    return await poll(person, cursor)


async def test_one_who_has_left_holds_nothing_back_and_gets_no_receipt_made_up(ann, cat, sent):
    assert has_status("READ")(await event_after(ann, leave(cat, sent.conversation)))
    assert await times(ann, sent, cat) == (None, None)
    assert await field(ann, sent, "readerCount") == 1
    await add(ann, sent.conversation, cat)
    assert await status(ann, sent) == "READ"


async def test_a_message_that_nobody_got_before_leaving_stays_sent(ann, bob):
    sent = await start(ann, bob)
    await leave(bob, sent.conversation)
    assert await status(ann, sent) == "SENT"


async def test_one_who_has_left_can_still_hide_their_reads(ann, bob, sent):
    await leave(bob, sent.conversation)
    assert await field(ann, sent, "readerCount") == 1
    [conversation] = (await event_after(ann, allow(bob, False)))["conversations"]
    assert conversation["messages"]["nodes"][0]["readerCount"] == 0


async def test_one_who_is_banned_holds_nothing_back_until_the_ban_is_lifted(admin, ann, cat, sent):
    assert has_status("READ")(await event_after(ann, ban(admin, cat)))
    assert await times(ann, sent, cat) == (None, None)
    assert has_status("SENT")(await event_after(ann, unban(admin, cat)))


async def test_senders_hear_once_when_a_ban_runs_out(site, admin, ann, bob, cat, sent):
    await ban(admin, cat, until=spelled(clock.now() + clock.HOUR))
    during = await start(ann, bob, cat)
    await read(bob, during)
    assert (await event_after(ann, announce_ended_bans(site.runtime)))["conversations"] == []
    clock.advance(clock.HOUR)
    event = await event_after(ann, announce_ended_bans(site.runtime))
    assert [each["messages"]["nodes"][0]["status"] for each in event["conversations"]] == [
        "SENT",
        "SENT",
    ]
    assert (await event_after(ann, announce_ended_bans(site.runtime)))["conversations"] == []


async def test_an_erased_account_takes_its_messages_and_receipts_along(site, ann, bob, cat, sent):
    await send(bob, sent.conversation, "Mine")
    event = await event_after(ann, bob.mutate("eraseAccount", password=PASSWORD))
    [conversation] = event["conversations"]
    assert conversation["participants"] == [{"id": ann.id}, {"id": cat.id}]
    assert (conversation["unreadCount"], await field(ann, sent, "readerCount")) == (0, 0)
    assert await bodies(ann, sent.conversation) == ["Hello", ""]
    assert [await site.rows(table) for table in ("read_range", "delivery_range")] == [0, 0]


async def test_an_export_holds_own_messages_only(bob, sent):
    await send(bob, sent.conversation, "Mine")
    deleted = await send(bob, sent.conversation, "Withdrawn")
    await bob.mutate("deleteMessage", messageId=deleted.id)
    await leave(bob, sent.conversation)
    exported = json.loads((await bob.mutate("exportData", "json"))["json"])
    assert [message["body"] for message in exported["messages"]] == ["Mine"]
