"""Calling a webhook as Standard Webhooks has it, and keeping track of how that went."""

import hmac
import logging
import secrets
import time
from base64 import b64decode, b64encode
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus

import orjson
from tortoise.expressions import F

from readmark.core import clock
from readmark.core.languages import Words
from readmark.models.database import transaction
from readmark.models.tables.people import Member
from readmark.models.tables.webhooks import Outcome, Webhook, WebhookDelivery
from readmark.services.base import mail, outbound, outbox
from readmark.services.base.outbound import Post
from readmark.services.base.outbox import Errand, NotDone
from readmark.services.base.runtime import Runtime
from readmark.services.telling import badge_changes, webhook_bodies
from readmark.services.telling.webhook_bodies import Data
from readmark.services.writes.announcing import CallWebhook, WebhookEvent, hooks_for
from readmark.services.writes.errands import Tell

log = logging.getLogger(__name__)

OFF_AFTER_DAYS = 3
_SECRET_PREFIX = "whsec_"


@dataclass(frozen=True)
class MailSwitchedOff(Errand):
    kind = "webhook notice"
    member_id: int
    webhook_id: int


def new_secret() -> str:
    return _SECRET_PREFIX + b64encode(secrets.token_bytes(32)).decode()


async def queue(_runtime: Runtime, errand: Tell, member_ids: list[int]) -> Sequence[Errand]:
    """A channel."""
    return [
        CallWebhook(hook, WebhookEvent.NOTIFICATION_DUE, member, errand.post_id, errand.message_id)
        for hook in await hooks_for(WebhookEvent.NOTIFICATION_DUE)
        for member in member_ids
    ]


async def call(post: Post, runtime: Runtime, errand: CallWebhook) -> None:
    hook = await Webhook.get_or_none(id=errand.webhook_id)
    if hook is None or await WebhookDelivery.exists(key=errand.key, outcome=Outcome.DELIVERED):
        return
    is_wanted = errand.is_by_hand or errand.event in hook.event_names
    data = await webhook_bodies.data_for(runtime, hook, errand) if is_wanted else None
    if data is None:
        if await (earlier := WebhookDelivery.filter(key=errand.key)).exists():
            async with transaction():
                await earlier.update(outcome=Outcome.WITHHELD, detail="It no longer applies.")
        return
    if not (hook.is_on or errand.is_by_hand):
        async with transaction():
            await note(errand, Outcome.FAILED, "The webhook was off.")
        return
    try:
        status = await _send(post, runtime, hook, errand, data)
        detail = f"It answered {status}."
    except NotDone as failure:
        status, detail = 0, str(failure)
    is_taken = 200 <= status < 300
    async with transaction():
        # First, since that locks the webhook's row before its delivery's, as an admin's write does.
        goes_on = await _judge(runtime, hook, errand, status, detail)
        await note(errand, Outcome.DELIVERED if is_taken else Outcome.FAILED, detail, tries=1)
    if goes_on:
        raise NotDone(detail)


async def note(errand: CallWebhook, outcome: Outcome, detail: str = "", tries: int = 0) -> None:
    """Inside a transaction."""
    if errand.member_id and not await Member.exists(id=errand.member_id):
        return
    fields = "key", "webhook_id", "event", "member_id", "post_id", "message_id", "created_at"
    first = WebhookDelivery(outcome=outcome, **{name: getattr(errand, name) for name in fields})
    await WebhookDelivery.bulk_create([first], ignore_conflicts=True)
    tried = {"tries": F("tries") + tries, "tried_at": clock.now()} if tries else {}
    await WebhookDelivery.filter(key=errand.key).update(outcome=outcome, detail=detail, **tried)


async def _send(
    post: Post, runtime: Runtime, hook: Webhook, errand: CallWebhook, data: Data
) -> int:
    at = clock.to_datetime(errand.created_at)
    body = orjson.dumps({"type": errand.event, "timestamp": at, "data": data})
    # The receiver compares it with its own system's clock.
    now = str(int(time.time()))
    secret = b64decode(hook.secret.removeprefix(_SECRET_PREFIX))
    signature = hmac.digest(secret, f"{errand.key}.{now}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "webhook-id": errand.key,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
    has_badge = "badge" in data
    async with (
        badge_changes.telling(errand.member_id or 0, data["badge"]) if has_badge else nullcontext()
    ):
        return await post(runtime.settings, hook.url, headers, body)


async def _judge(
    runtime: Runtime, hook: Webhook, errand: CallWebhook, status: int, detail: str
) -> bool:
    """Returns whether to try again. An answer from an address that was replaced says nothing."""
    same = Webhook.filter(id=hook.id, url=hook.url, is_on=True)
    if 200 <= status < 300:
        await same.filter(failing_since__isnull=False).update(failing_since=None)
        return False
    if errand.is_by_hand:
        return False
    await same.filter(failing_since__isnull=True).update(failing_since=clock.now())
    if status != HTTPStatus.GONE:
        same = same.filter(failing_since__lte=clock.settled() - OFF_AFTER_DAYS * clock.DAY)
        detail = f"It failed for {OFF_AFTER_DAYS} days. {detail}"
    if not await same.update(is_on=False, off_reason=detail):
        return True
    log.warning("The webhook to %s was switched off. %s", outbound.host_of(hook.url), detail)
    if mail.is_set_up(runtime.settings):
        admins = await Member.filter(is_admin=True, confirmed_email__isnull=False)
        await outbox.add(*(MailSwitchedOff(admin.id, hook.id) for admin in admins))
    return False


async def mail_switched_off(runtime: Runtime, errand: MailSwitchedOff) -> None:
    hook = await Webhook.get_or_none(id=errand.webhook_id, off_reason__isnull=False)
    admin = await Member.get_or_none(id=errand.member_id, is_admin=True)
    if hook and admin and admin.confirmed_email and admin.email:
        page = f"{(runtime.settings.public_url or '').rstrip('/')}/admin/webhooks"
        await mail.send(runtime.settings, admin.id, admin.email, partial(_switched_off, hook, page))


def _switched_off(hook: Webhook, page: str, words: Words) -> mail.Note:
    return mail.Note(
        words.gettext("A webhook was switched off"),
        words.gettext(
            "The webhook to %(host)s was switched off. %(reason)s",
            host=outbound.host_of(hook.url),
            reason=hook.off_reason,
        ),
        words.gettext("Once its receiver works again, switch it on here:"),
        page,
    )
