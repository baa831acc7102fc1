"""From guest to member and back."""

from contextlib import suppress
from enum import Enum
from typing import Any

from readmark.core import clock, limits
from readmark.core.errors import BadInput, Forbidden, RateLimited, Unauthenticated
from readmark.core.text import check_storable, name_key
from readmark.models.sql import markers
from readmark.models.sql.authors import Ban
from readmark.models.sql.pages import HIGHEST
from readmark.models.tables.changes import OwnEvent
from readmark.models.tables.people import Author, Member, Session
from readmark.models.tables.reading import GuestRead, Marker
from readmark.services.accounts import admission, foreign_hashes, naming, passwords, repeats
from readmark.services.base import credentials, imported_sites, language, mail
from readmark.services.base.credentials import GuestCredential, SessionCredential
from readmark.services.base.identify import first_visit, identify, refresh
from readmark.services.base.rate_limits import Action
from readmark.services.base.runtime import Runtime
from readmark.services.base.visitor import Client, Sender, Visitor
from readmark.services.content import lookup, names, permissions
from readmark.services.reading import handover
from readmark.services.writes.writing import SiteWrite, Write, exclusive_write, site_write, write

# How many of the accounts that share an address are tried at a login by it.
ACCOUNTS_PER_ADDRESS = 10

_USER_AGENT_LENGTH = 300


class Ending(Enum):
    """How a session ends itself."""

    LOG_OUT = "logOut"
    ERASURE = "eraseAccount"


def renewed(visitor: Visitor) -> Visitor:
    """A guest's credential with the present time. `identify` has renewed a session already."""
    if isinstance(visitor.credential, GuestCredential):
        # Never later than the row's time, or it would outlive the row and bring back its floor.
        seen_at = visitor.seen_at if visitor.has_row else clock.now()
        visitor.credential = visitor.credential._replace(seen_at=seen_at)
    return visitor


async def register(
    sender: Sender,
    name: str,
    password: str,
    email: str | None = None,
    invitation: str | None = None,
) -> Visitor:
    """Turns the guest's marker into a member's. Sent again, it logs in to that account."""
    name, address = names.check_member_name(name), mail.check_optional_address(email)
    passwords.check_new(password)
    try:
        return await _register(sender, name, password, address, invitation)
    except (BadInput, Forbidden, RateLimited, Unauthenticated):
        if await _has_just_registered(sender, name, address):
            with suppress(Unauthenticated):
                return await log_in(sender, name, password)
        raise


async def _has_just_registered(sender: Sender, name: str, address: str | None) -> bool:
    member = await names.member_named(name)
    if member is None or member.email != address or sender.member_id not in (None, member.id):
        return False
    return await Author.exists(id=member.id, name=name, created_at__gt=clock.now() - repeats.KEPT)


async def _register(
    sender: Sender, name: str, password: str, address: str | None, invitation: str | None
) -> Visitor:
    if sender.member_id is not None:
        raise Forbidden(
            "ALREADY_LOGGED_IN", "You are logged in. Log out before you register another account."
        )
    await sender.spend(Action.REGISTER)
    await admission.check(await refresh(sender), address, invitation)
    password_hash = await passwords.make_hash(password)
    # Exclusive, or a guest could take the name at the same moment.
    async with exclusive_write(sender, require_unbanned) as (work, _):
        columns = await admission.admit(work.visitor, address, invitation)
        member = await join(work, name, password_hash=password_hash, email=address, **columns)
        session = await open_session(member.id, sender.client)
    return await identify(sender.runtime, sender.client, session)


async def join(work: Write, name: str, **columns: Any) -> Member:
    """Makes the guest's marker and posts a new member's. The write is exclusive."""
    await work.lock_marker()
    guest = work.visitor
    member = await naming.add_member(work, name, guest.marker_id, guest.author_id, **columns)
    await Marker.filter(id=guest.marker_id).update(is_member=True, author_id=member.id)
    await GuestRead.filter(marker_id=guest.marker_id).delete()
    await work.record([guest.marker_id], OwnEvent.RESET)
    return member


async def create_admin(runtime: Runtime, name: str, password: str) -> None:
    name = names.check_member_name(name, may_be_reserved=True)
    password_hash = await passwords.make_hash(password)
    async with site_write(runtime, exclusive=True) as work:
        await naming.add_member(
            work, name, credentials.random_id(), 0, password_hash=password_hash, is_admin=True
        )


async def log_in(sender: Sender, name: str, password: str) -> Visitor:
    """Adds what a guest has read to the member's marker."""
    runtime, address = sender.runtime, sender.client.address
    key = name_key(check_storable("name", name, limits.EMAIL_LENGTH))
    # A count for the account alone would let a stranger lock its member out.
    await runtime.limiter.spend(Action.LOG_IN, f"{address} {key}", address)
    member = await _member_with(name, password)
    if foreign_hashes.rounds_of(member.password_hash):
        member = await _with_own_hash(sender, member, name, password)
    async with site_write(runtime):
        # First, since it may lock the marker.
        session = await open_session(member.id, sender.client)
        # The password may have changed, or the account gone, while the hash was worked out.
        locked = await Member.select_for_update().get_or_none(id=member.id)
        if locked is None or locked.password_hash != member.password_hash:
            raise _wrong_login()
    return await enter(sender, session)


async def _with_own_hash(sender: Sender, member: Member, name: str, password: str) -> Member:
    """Replaces the hash that an import brought."""
    own_hash = await passwords.hash_anew(password)
    async with site_write(sender.runtime):
        unchanged = Member.filter(id=member.id, password_hash=member.password_hash)
        if await unchanged.update(password_hash=own_hash):
            member.password_hash = own_hash
            return member
    # A login on another device has come first, or a new password.
    return await _member_with(name, password)


async def _member_with(name: str, password: str) -> Member:
    """A name may look like an address, and accounts may share one, so the password decides."""
    candidates = [await names.member_named(name)]
    with suppress(BadInput):
        owners = Member.filter(confirmed_email=mail.check_address(name).lower()).order_by("id")
        # An unknown address costs a hash too, or the time would tell that it is unknown.
        candidates += await owners.limit(ACCOUNTS_PER_ADDRESS) or [None]
    sites = (await imported_sites.load()).values()
    rounds = max((site.password_rounds for site in sites), default=0)
    for member in candidates:
        stored = member.password_hash if member else None
        if await passwords.matches(password, stored, foreign_rounds=rounds) and member:
            return member
    raise _wrong_login()


async def enter(sender: Sender, session: SessionCredential) -> Visitor:
    """The member whose session was just opened, with what the visitor had read as a guest."""
    member = await identify(sender.runtime, sender.client, session)
    if sender.member_id is None and sender.has_row:
        return await handover.add_guest_reads(sender, member.as_sender())
    return member


async def log_out(sender: Sender) -> Visitor:
    """Ends the session, and returns a guest who has read the same. A guest stays as they are."""
    sender.refuse_key()
    if not sender.is_tracked:
        return await first_visit(sender.runtime, sender.client)
    if not isinstance(sender.credential, SessionCredential):
        return renewed(await refresh(sender))
    async with write(sender) as work:
        guest = await handover.copy_for_guest(work)
        await end_sessions(work, sender.require_member(), only=sender.credential.session_id)
        await repeats.remember(Ending.LOG_OUT, sender.credential, guest_id=guest.marker_id)
    return await identify(sender.runtime, sender.client, guest)


async def guest_after(ending: Ending, runtime: Runtime, client: Client, token: str) -> Visitor:
    """For a repeat, whose session is gone: the guest that the first try gave."""
    done = await repeats.recall(ending, credentials.parse(runtime.signer, token))
    if done is None:
        raise credentials.ended()
    if copy := await Marker.get_or_none(id=done.guest_id, is_member=False):
        guest = GuestCredential(copy.id, copy.first_floor, copy.seen_at)
        return await identify(runtime, client, guest)
    return await first_visit(runtime, client)


async def end_sessions(
    work: SiteWrite, member_id: int, *, only: int | None = None, keep: int | None = None
) -> int:
    """End a member's sessions, and with them their streams. Returns how many."""
    member = await Member.get(id=member_id)
    await work.record([member.marker_id], OwnEvent.QUIET)
    sessions = Session.filter(member_id=member_id).exclude(id=keep or 0)
    return await (sessions if only is None else sessions.filter(id=only)).delete()


async def require_unbanned(guest: Visitor) -> None:
    permissions.enforce(permissions.refuse_banned(guest))


async def open_session(
    member_id: int, client: Client, signed_in_at: int | None = None
) -> SessionCredential:
    """Inside a write, which a ban cannot overlap."""
    if ban := await lookup.current_ban(member_id):
        raise _banned(ban)
    session, now = credentials.new_session(), clock.now()
    await markers.END_WAIT.run(member_id=member_id, now=now)
    await Session.create(
        id=session.session_id,
        member_id=member_id,
        secret_hash=session.secret_hash,
        user_agent="".join(filter(str.isprintable, client.user_agent[:_USER_AGENT_LENGTH])),
        created_at=now,
        used_at=now,
        signed_in_at=signed_in_at,
    )
    await language.note_browsers([(member_id, client.language)])
    return session


def _wrong_login() -> Unauthenticated:
    return Unauthenticated(
        "WRONG_LOGIN", "The name or the password is wrong. Check them and try again."
    )


def _banned(ban: Ban) -> Forbidden:
    end = None if ban.until == HIGHEST else clock.to_datetime(ban.until)
    until = f" until {end:%Y-%m-%d %H:%M} UTC" if end else ""
    reason = f" The reason given: {ban.reason}" if ban.reason else ""
    return Forbidden(
        "ACCOUNT_BANNED",
        f"This account is banned{until}.{reason}",
        until=end and end.isoformat(),
        banReason=ban.reason,
    )
