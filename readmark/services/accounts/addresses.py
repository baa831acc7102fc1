"""A member's address. A confirmed one holds until the next is confirmed."""

from functools import partial

from readmark.core.errors import BadInput, Forbidden
from readmark.models.tables.changes import OwnEvent
from readmark.models.tables.people import Author, Member, Purpose
from readmark.services.accounts import links, repeats, security, wording
from readmark.services.base import mail
from readmark.services.base.rate_limits import Action
from readmark.services.base.runtime import Runtime
from readmark.services.base.visitor import Sender
from readmark.services.writes import events
from readmark.services.writes.errands import MailAddressNotice
from readmark.services.writes.writing import site_write, write


async def change(sender: Sender, email: str | None, password: str | None) -> None:
    sender.require_in_person()
    address, settings = mail.check_optional_address(email), sender.runtime.settings
    checked = await security.check_password(sender, password)
    if address == (checked.pending_email or checked.email):
        return
    if address:
        await sender.spend(Action.RESET)
    async with write(sender) as work:
        member = await security.lock(work, checked)
        row, confirmed = Member.filter(id=member.id), member.confirmed_email and member.email
        await links.withdraw(member.id, Purpose.CONFIRM_EMAIL)
        await work.record_own(OwnEvent.VIEWER)
        if confirmed and address == confirmed:
            await row.update(pending_email=None)
            return
        # Without mail, nothing could confirm the new one.
        if confirmed and address and mail.is_set_up(settings):
            await row.update(pending_email=address)
        else:
            await row.update(email=address, confirmed_email=None, pending_email=None)
            await links.withdraw(member.id, Purpose.RESET_PASSWORD)
        if confirmed:
            work.emit(events.AddressGivenUp(member.id, confirmed, address))
        if address:
            work.emit(events.ConfirmationRequested(member.id, address))


async def resend_confirmation(sender: Sender) -> None:
    member = await Member.get_or_none(id=sender.require_in_person())
    mail.require_set_up(sender.runtime.settings)
    if member is None or member.email is None:
        raise Forbidden("NO_ADDRESS", "Your account has no address. Give one with changeEmail.")
    if address := member.unconfirmed_email:
        await sender.spend(Action.RESET)
        async with write(sender) as work:
            work.emit(events.ConfirmationRequested(member.id, address))


async def confirm(sender: Sender, token: str, client_key: str | None = None) -> None:
    """The link may be opened on any device, so the visitor need not be its member."""
    sender.refuse_key()
    await sender.spend(Action.LOG_IN)
    try:
        async with site_write(sender.runtime) as work:
            member = await links.redeem(work, token, Purpose.CONFIRM_EMAIL, client_key)
            if address := member.unconfirmed_email:
                await Member.filter(id=member.id).update(
                    email=address, confirmed_email=address.lower(), pending_email=None
                )
            if member.needs_address:
                # Their rights have changed.
                await work.record([member.marker_id], OwnEvent.RESET)
            if member.pending_email:
                await links.withdraw(member.id, Purpose.RESET_PASSWORD)
    except BadInput:
        if not await repeats.recall(Purpose.CONFIRM_EMAIL.name, token, client_key):
            raise


async def mail_notice(runtime: Runtime, errand: MailAddressNotice) -> None:
    name = (await Author.get(id=errand.member_id)).name
    if errand.successor:
        write = partial(wording.address_replaced, name, errand.successor)
    else:
        write = partial(wording.address_removed, name)
    await mail.send(runtime.settings, errand.member_id, errand.address, write)
