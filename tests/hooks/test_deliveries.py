"""A receiver that is slow, down or gone, and what admins do about it."""

import asyncio
from contextlib import suppress

import pytest

from readmark.core import clock
from readmark.jobs import outbox as worker
from tests.operations.support import eventually
from tests.support.local import run_errands
from tests.support.people import PASSWORD
from tests.support.receivers import LOOPBACK

LISTED = (
    "{ webhooks { isOn offReason deliveries { nodes { id key event outcome tries detail } } } }"
)


@pytest.fixture
def settings(mailbox):
    return LOOPBACK | mailbox.settings


async def state(admin):
    [hook] = (await admin.query(LISTED))["webhooks"]
    return hook | {"deliveries": hook["deliveries"]["nodes"]}


async def test_a_repeat_carries_the_same_id_and_what_holds_then(admin, forum, receiver):
    hook = await receiver.hook(admin, "POST_PUBLISHED")
    receiver.status = 500
    post = await admin.create_topic(forum, body="First")
    await run_errands()
    [failed] = (await state(admin))["deliveries"]
    assert (failed["outcome"], failed["detail"]) == ("FAILED", "It answered 500.")

    await admin.mutate("editPost", postId=post.id, body="Second")
    clock.advance(clock.MINUTE)
    await run_errands()
    receiver.status = 200
    for _ in range(2):
        await admin.mutate("retryWebhookDelivery", id=failed["id"])
    await run_errands()
    clock.advance(clock.HOUR)
    await run_errands()
    calls = [(call["key"], call["data"]["post"]["body"]) for call in hook.take()]
    assert calls == [(failed["key"], body) for body in ("First", "Second", "Second")]
    [done] = (await state(admin))["deliveries"]
    assert (done["outcome"], done["tries"]) == ("DELIVERED", 3)

    await admin.mutate("updateForum", forumId=forum, readers=["staff"])
    await admin.mutate("retryWebhookDelivery", id=failed["id"])
    await run_errands()
    assert hook.take() == []
    assert (await state(admin))["deliveries"][0]["outcome"] == "WITHHELD"


async def test_a_stalled_receiver_delays_no_other(site, admin, forum, receiver):
    slow, quick = [await receiver.hook(admin, "POST_PUBLISHED") for _ in range(2)]
    receiver.stall(slow)
    working = asyncio.create_task(worker.run_forever(site.runtime))
    try:
        for _ in range(20):
            await admin.create_topic(forum)
        await eventually(lambda: len(quick.calls) == 20)
        assert 0 < len(slow.calls) < 20
        receiver.gates[slow.path].set()
        await eventually(lambda: len(slow.calls) >= 20)
    finally:
        working.cancel()
        with suppress(asyncio.CancelledError):
            await working


@pytest.mark.parametrize(("status", "days"), [(503, 3), (410, 0)])
async def test_a_dead_receiver_is_switched_off_with_a_notice(
    admin, forum, receiver, mailbox, caplog, status, days
):
    await admin.mutate("changeEmail", password=PASSWORD, email="admin@example.org")
    await admin.mutate("confirmEmail", token=await mailbox.token())
    hook = await receiver.hook(admin, "POST_PUBLISHED")
    receiver.status = status
    for _ in range(days + 1):
        assert (await state(admin))["isOn"]
        await admin.create_topic(forum)
        await run_errands()
        clock.advance(clock.DAY)
    assert all("given up" in r.message for r in caplog.records if r.levelname == "ERROR")
    caplog.clear()
    off = await state(admin)
    assert not off["isOn"]
    assert f"It answered {status}." in off["offReason"]
    [notice] = [each for each in mailbox.messages if "webhook" in each["Subject"]]
    assert off["offReason"] in notice.get_content()

    hook.take()
    receiver.status = 204
    await admin.create_topic(forum)
    await admin.mutate("testWebhook", id=hook.id)
    await run_errands()
    await admin.mutate("updateWebhook", id=hook.id, isOn=True)
    await admin.create_topic(forum)
    await run_errands()
    assert [call["type"] for call in hook.take()] == ["TEST", "POST_PUBLISHED"]
    assert (await state(admin))["offReason"] is None


async def test_admins_actions_are_logged_without_the_addresss_secret(site, admin, forum, receiver):
    hook = await receiver.hook(admin, "POST_PUBLISHED")
    renewed = await admin.mutate("renewWebhookSecret", "secret", id=hook.id)
    await admin.mutate("testWebhook", id=hook.id)
    await run_errands()
    assert renewed["secret"] != hook.secret
    assert len(hook._replace(**renewed).take()) == 1
    await admin.create_topic(forum)
    for _ in range(2):
        await admin.mutate("deleteWebhook", id=hook.id)
    await run_errands()
    assert (hook.calls, await site.rows("webhook_delivery")) == ([], 0)
    log = (await admin.query("{ auditLog(first: 4) { nodes { action detail } } }"))["auditLog"]
    actions = "deleteWebhook", "testWebhook", "renewWebhookSecret", "createWebhook"
    assert log["nodes"] == [{"action": action, "detail": "127.0.0.1"} for action in actions]
