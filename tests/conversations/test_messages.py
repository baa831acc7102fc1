import asyncio
from types import SimpleNamespace

import pytest

from readmark.core import clock, limits
from readmark.gql.ids import global_id
from tests.conversations.support import (
    TOTALS,
    add,
    allow,
    bodies,
    field,
    inbox,
    leave,
    mark,
    poll,
    read,
    send,
    start,
    token,
    unread,
)
from tests.support.people import failure


async def totals(person):
    viewer = await person.viewer(TOTALS)
    return viewer["unreadMessageCount"], viewer["unreadConversationCount"]


async def test_the_inbox_is_ordered_by_latest_message_with_exact_counts(ann, bob, cat):
    first, second = await start(ann, bob), await start(cat, bob, ann)
    await send(ann, first.conversation)
    await send(bob, first.conversation)
    assert await inbox(bob, "id unreadCount") == [
        {"id": first.conversation, "unreadCount": 2},
        {"id": second.conversation, "unreadCount": 1},
    ]
    assert await totals(bob) == (3, 2)
    await read(bob, second)
    assert await totals(bob) == (2, 1)


async def test_the_inbox_and_the_messages_come_in_pages(ann, bob):
    started = [(await start(ann, bob, body="0")).conversation for _ in range(3)]
    page = "nodes { id } pageInfo { endCursor hasNextPage }"
    top = (await bob.viewer(f"conversations(first: 2) {{ {page} }}"))["conversations"]
    after = top["pageInfo"]["endCursor"]
    rest = (await bob.viewer(f'conversations(after: "{after}") {{ {page} }}'))["conversations"]
    assert [node["id"] for node in top["nodes"] + rest["nodes"]] == started[::-1]
    assert (top["pageInfo"]["hasNextPage"], rest["pageInfo"]["hasNextPage"]) == (True, False)

    for number in range(1, 5):
        await send(ann, started[0], str(number))
    found = await bob.node("Conversation", started[0], "messages { edges { cursor } }")
    middle = found["messages"]["edges"][2]["cursor"]
    assert await bodies(bob, started[0], "first: 2") == ["0", "1"]
    assert await bodies(bob, started[0], "last: 2") == ["3", "4"]
    assert await bodies(bob, started[0], f'first: 1, after: "{middle}"') == ["3"]
    assert await bodies(bob, started[0], f'last: 1, before: "{middle}"') == ["1"]


async def test_outsiders_and_staff_find_nothing(site, admin, ann, bob, cat):
    sent = await start(ann, bob)
    for outsider in cat, admin, await site.guest():
        query = "query($id: ID!) { conversation(id: $id) { id } }"
        assert await outsider.query(query, id=sent.conversation) == {"conversation": None}
        assert await outsider.node("Message", sent.id, "body") is None
        assert await inbox(outsider) == []
        assert await totals(outsider) == (0, 0)
    for outsider in cat, admin:
        for call in (
            send(outsider, sent.conversation),
            add(outsider, sent.conversation, outsider),
            leave(outsider, sent.conversation),
            outsider.mutate("deleteMessage", messageId=sent.id),
        ):
            assert (await failure(call)).code == "NOT_FOUND"
    assert await bodies(bob, sent.conversation) == ["Hello"]


async def test_bad_input_gets_its_error_and_stores_nothing(site, forum, ann, bob):
    guest = await site.guest()
    await guest.create_topic(forum)
    nobody = SimpleNamespace(id=global_id("Author", 999))
    for call, code, name in [
        (start(guest, bob), "FORBIDDEN", None),
        (allow(guest), "FORBIDDEN", None),
        (start(ann), "BAD_INPUT", "authorIds"),
        (start(ann, ann), "BAD_INPUT", "authorIds"),
        (start(ann, bob, guest), "BAD_INPUT", "authorIds"),
        (start(ann, bob, nobody), "NOT_FOUND", None),
        (start(ann, bob, body=" "), "BAD_INPUT", "body"),
        (start(ann, bob, body="a\x00"), "BAD_INPUT", "body"),
        (start(ann, bob, body="a" * (limits.POST_LENGTH + 1)), "BAD_INPUT", "body"),
        (start(ann, bob, clientKey="k" * 201), "BAD_INPUT", "clientKey"),
        (mark(ann, "markDelivered", *["t"] * 501), "BAD_INPUT", "tokens"),
    ]:
        failed = await failure(call)
        assert (failed.code, failed.field) == (code, name)
    assert [await site.rows(table) for table in ("conversation", "participant")] == [0, 0]


async def test_a_group_holds_a_hundred(site, ann):
    *others, last = [await site.member(f"Member {number}") for number in range(100)]
    assert (await failure(start(ann, *others, last))).field == "authorIds"
    sent = await start(ann, *others)
    assert (await failure(add(ann, sent.conversation, last))).field == "authorId"
    await leave(others[0], sent.conversation)
    await add(ann, sent.conversation, last)
    [conversation] = await inbox(last, "participants { id }")
    assert len(conversation["participants"]) == 100


async def test_a_retry_with_the_same_key_sends_once(site, ann, bob):
    [first] = set(await asyncio.gather(*(start(ann, bob, clientKey="a") for _ in range(4))))
    retries = (send(ann, first.conversation, clientKey="b") for _ in range(4))
    assert len(set(await asyncio.gather(*retries))) == 1
    await send(bob, first.conversation, "The same key", clientKey="b")
    assert await bodies(bob, first.conversation) == ["Hello", "More", "The same key"]
    assert await site.rows("conversation") == 1


async def test_someone_who_is_added_sees_messages_from_then_on(ann, bob, cat):
    before = await start(ann, bob)
    await add(bob, before.conversation, cat)
    await add(bob, before.conversation, cat)
    assert await inbox(cat, "unreadCount lastMessage { id }") == [
        {"unreadCount": 0, "lastMessage": None}
    ]
    after = await send(ann, before.conversation, "After")
    assert await bodies(cat, before.conversation, "first: 5") == ["After"]
    assert await cat.node("Message", before.id, "body") is None
    for message, recipients in (before, [bob]), (after, [bob, cat]):
        found = await ann.node("Message", message.id, "receipts { recipient { id } }")
        assert [each["recipient"]["id"] for each in found["receipts"]] == [r.id for r in recipients]


async def test_someone_who_leaves_is_an_outsider_and_their_devices_hear_of_it(ann, bob, cat):
    sent = await start(ann, bob, cat)
    held, cursor = await token(bob, sent), (await poll(bob))["cursor"]
    await leave(bob, sent.conversation)
    event = await poll(bob, cursor)
    assert (event["goneConversationIds"], event["conversations"]) == ([sent.conversation], [])
    await send(ann, sent.conversation)
    assert (await poll(bob, event["cursor"]))["goneConversationIds"] == []
    assert await totals(bob) == (0, 0)
    assert await bob.mark_read(held) == [held]
    await add(ann, sent.conversation, bob)
    assert await bodies(bob, sent.conversation) == []
    assert await bob.mark_read(held) == [held]


async def test_the_last_participant_cannot_write_to_nobody(ann, bob):
    sent = await start(ann, bob)
    await leave(bob, sent.conversation)
    assert (await failure(send(ann, sent.conversation))).code == "FORBIDDEN"


async def test_nobody_is_written_to_or_added_by_someone_they_ignore(ann, bob, cat):
    pair, other = await start(ann, bob), await start(ann, cat)
    await bob.mutate("ignore", targetId=ann.id)
    for call in (
        start(ann, bob, cat),
        send(ann, pair.conversation),
        add(ann, other.conversation, bob),
    ):
        assert (await failure(call)).code == "FORBIDDEN"
    await bob.mutate("unignore", targetId=ann.id)
    await send(ann, pair.conversation)
    assert await unread(bob, pair.conversation) == 2


async def test_in_a_group_an_ignored_author_adds_nothing_to_counts_or_events(ann, bob, cat):
    group = (await start(cat, ann, bob)).conversation
    await bob.mutate("ignore", targetId=ann.id)
    cursor = (await poll(bob))["cursor"]
    sent = await send(ann, group)
    assert (await unread(bob, group), await unread(cat, group)) == (1, 1)
    assert await field(bob, sent, "isNew") is False
    assert (await poll(bob, cursor))["conversations"] == []


async def test_a_deleted_message_loses_its_body_keeps_its_receipts_and_is_not_unread(ann, bob, cat):
    sent = await start(ann, bob, cat, body="**Secret**")
    assert await field(bob, sent, "bodyHtml") == "<p><strong>Secret</strong></p>\n"
    await allow(bob)
    await read(bob, sent)
    assert (await failure(bob.mutate("deleteMessage", messageId=sent.id))).code == "FORBIDDEN"
    for _ in range(2):
        await ann.mutate("deleteMessage", messageId=sent.id)
    assert await cat.node("Message", sent.id, "body bodyHtml isDeleted isNew readerCount") == {
        "body": "",
        "bodyHtml": "",
        "isDeleted": True,
        "isNew": False,
        "readerCount": 1,
    }
    assert await unread(cat, sent.conversation) == 0


async def test_conversations_outlive_the_tracking_period_and_a_lapsed_marker(site, ann, bob):
    first = await start(ann, bob)
    await read(bob, first)
    second = await send(ann, first.conversation)
    held = await token(bob, second)
    clock.advance(40 * clock.DAY)
    await site.run_jobs()
    assert await site.rows("marker") == 0
    await send(ann, first.conversation)
    assert await unread(bob, first.conversation) == 2
    assert await bob.mark_read(held) == []
    assert await unread(bob, first.conversation) == 1


@pytest.mark.parametrize("settings", [{"READMARK_RATE_LIMITS": "on"}])
async def test_messaging_is_rate_limited(ann, bob):
    sent = await start(ann, bob)

    async def flood():
        for _ in range(250):
            await send(ann, sent.conversation)

    assert (await failure(flood())).code == "RATE_LIMITED"
