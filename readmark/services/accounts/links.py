"""Links that confirm an address or reset a password. Each works once, and for a while."""

import hashlib
import secrets
from collections.abc import Callable
from functools import partial

from tortoise.queryset import QuerySet

from readmark.core import clock
from readmark.core.errors import BadInput
from readmark.core.languages import Words
from readmark.models.tables.changes import OwnEvent
from readmark.models.tables.identities import ExternalIdentity
from readmark.models.tables.people import AccountLink, Author, Member, Purpose
from readmark.services.accounts import repeats, wording
from readmark.services.base import mail, outbox
from readmark.services.base.runtime import Runtime
from readmark.services.writes.errands import FindAccountsToReset, MailConfirmation, MailReset
from readmark.services.writes.writing import SiteWrite, site_write

LIFE = {Purpose.CONFIRM_EMAIL: 3 * clock.DAY, Purpose.RESET_PASSWORD: clock.HOUR}
# Past this no more reset mails go out: the member has links that work, and is spared a flood.
MOST_RESET_LINKS = 5

_PATHS = {Purpose.CONFIRM_EMAIL: "confirm-email", Purpose.RESET_PASSWORD: "reset-password"}
_ERRANDS: dict[Purpose, type[outbox.Errand]] = {
    Purpose.CONFIRM_EMAIL: MailConfirmation,
    Purpose.RESET_PASSWORD: MailReset,
}
_DEFAULT_URL = "http://127.0.0.1:8000"


async def issue(runtime: Runtime, member_id: int, purpose: Purpose) -> str:
    """Inside a write. The token is in the fragment, which reaches no log and no referrer."""
    token, now = secrets.token_urlsafe(32), clock.now()
    await AccountLink.create(
        secret_hash=hash_of(token),
        member_id=member_id,
        purpose=purpose,
        expires_at=now + LIFE[purpose],
    )
    site = (runtime.settings.public_url or _DEFAULT_URL).rstrip("/")
    return f"{site}/{_PATHS[purpose]}#token={token}"


async def owner(token: str, purpose: Purpose) -> Member:
    """Ask again once the member is locked, before acting on it."""
    link = await _working(purpose).get_or_none(secret_hash=hash_of(token))
    member = await Member.get_or_none(id=link.member_id) if link else None
    if member is None:
        raise BadInput(
            "token", "LINK_ENDED", "This link was used, has expired or is cut short. Get a new one."
        )
    return member


async def redeem(work: SiteWrite, token: str, purpose: Purpose, client_key: str | None) -> Member:
    """Lock the link's member, and use up all their links of its kind."""
    member = await owner(token, purpose)
    await work.record([member.marker_id], OwnEvent.VIEWER)
    await Member.select_for_update().get(id=member.id)
    member = await owner(token, purpose)
    await withdraw(member.id, purpose)
    if client_key:
        await repeats.remember(purpose.name, token, client_key, member_id=member.id)
    return member


async def withdraw(member_id: int, *purposes: Purpose) -> None:
    """Those that are still waiting to be mailed, too."""
    await AccountLink.filter(member_id=member_id, purpose__in=purposes).delete()
    await outbox.withdraw(member_id, *[_ERRANDS[purpose] for purpose in purposes])


async def mail_confirmation(runtime: Runtime, errand: MailConfirmation) -> None:
    async with site_write(runtime):
        member = await Member.select_for_update().get_or_none(id=errand.member_id)
        if member is None or member.unconfirmed_email != errand.address:
            return
        link = await issue(runtime, member.id, Purpose.CONFIRM_EMAIL)
    await _mail(runtime, member.id, errand.address, wording.confirmation, link)


async def find_accounts_to_reset(runtime: Runtime, errand: FindAccountsToReset) -> None:
    async with site_write(runtime):
        members = await Member.filter(confirmed_email=errand.address)
        await outbox.add(*[MailReset(member.id, errand.address) for member in members])


async def mail_reset(runtime: Runtime, errand: MailReset) -> None:
    async with site_write(runtime):
        member = await Member.select_for_update().get_or_none(
            id=errand.member_id, confirmed_email=errand.address
        )
        working = _working(Purpose.RESET_PASSWORD).filter(member_id=errand.member_id)
        if member is None or await working.count() >= MOST_RESET_LINKS:
            return
        if await ExternalIdentity.exists(member_id=member.id, manages=True):
            return
        link = await issue(runtime, member.id, Purpose.RESET_PASSWORD)
    await _mail(runtime, member.id, member.email or "", wording.reset, link)


async def _mail(
    runtime: Runtime,
    member_id: int,
    to: str,
    write: Callable[[str, str, Words], mail.Note],
    link: str,
) -> None:
    """Each try has a link of its own, so that no secret is stored in between."""
    name = (await Author.get(id=member_id)).name
    try:
        await mail.send(runtime.settings, member_id, to, partial(write, name, link))
    except outbox.NotDone:
        async with site_write(runtime):
            await AccountLink.filter(secret_hash=hash_of(link.rpartition("=")[2])).delete()
        raise


def _working(purpose: Purpose) -> QuerySet[AccountLink]:
    """One that would last much longer than its life was made while the clock was ahead."""
    now = clock.now()
    links = AccountLink.filter(purpose=purpose, expires_at__gt=now)
    return links.filter(expires_at__lt=now + 2 * LIFE[purpose])


def hash_of(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
