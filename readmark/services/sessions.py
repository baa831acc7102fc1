"""From guest to member and back."""

from tortoise.exceptions import IntegrityError

from readmark.core import clock, limits
from readmark.core.errors import BadInput, Forbidden, Unauthenticated
from readmark.core.text import check_line, check_storable, name_key
from readmark.models.sql.pages import HIGHEST
from readmark.models.tables.changes import OwnEvent
from readmark.models.tables.people import Author, AuthorKind, Member, Session
from readmark.models.tables.reading import GuestRead, Marker
from readmark.services import credentials, handover, passwords
from readmark.services.credentials import GuestCredential, SessionCredential
from readmark.services.identify import first_visit, identify, refresh
from readmark.services.rate_limits import Action
from readmark.services.runtime import Runtime
from readmark.services.visitor import Client, Visitor
from readmark.services.writing import Write, write

_USER_AGENT_LENGTH = 300


def renewed(visitor: Visitor) -> Visitor:
    """A guest's credential with the present time. `identify` has renewed a session already."""
    if isinstance(visitor.credential, GuestCredential):
        # Never later than the row's time, or it would outlive the row and bring back its floor.
        seen_at = visitor.seen_at if visitor.has_row else clock.now()
        visitor.credential = visitor.credential._replace(seen_at=seen_at)
    return visitor


async def register(visitor: Visitor, name: str, password: str) -> Visitor:
    """Turns the guest's marker into a member's."""
    if visitor.member_id is not None:
        raise Forbidden("You are logged in. Log out before you register another account.")
    name = check_line("name", name, limits.NAME_LENGTH)
    await visitor.spend(Action.REGISTER)
    password_hash = await passwords.make_hash(password)
    async with write(visitor.runtime) as work:
        await work.lock_marker(visitor)
        visitor = await refresh(visitor)
        visitor.require_not_banned()
        member = await _add_member(name, password_hash, visitor.marker_id, visitor.author_id)
        await Marker.filter(id=visitor.marker_id).update(is_member=True, author_id=member.id)
        await GuestRead.filter(marker_id=visitor.marker_id).delete()
        await work.record([visitor.marker_id], OwnEvent.RESET)
        session = await _open_session(member.id, visitor.client)
    return await identify(visitor.runtime, visitor.client, session)


async def create_admin(runtime: Runtime, name: str, password: str) -> None:
    name = check_line("name", name, limits.NAME_LENGTH)
    password_hash = await passwords.make_hash(password)
    async with write(runtime):
        await _add_member(name, password_hash, credentials.random_id(), is_admin=True)


async def log_in(visitor: Visitor, name: str, password: str) -> Visitor:
    """Adds what a guest has read to the member's marker."""
    runtime, client = visitor.runtime, visitor.client
    key = name_key(check_storable("name", name, limits.TITLE_LENGTH))
    await runtime.limiter.spend(Action.LOG_IN, key, client.address)
    member = await Member.get_or_none(name_key=key)
    is_right = await passwords.matches(password, member.password_hash if member else None)
    if member is None or not is_right:
        raise Unauthenticated("The name or the password is wrong. Check them and try again.")
    async with write(runtime):
        _refuse_if_banned(await Author.get(id=member.id))
        session = await _open_session(member.id, client)
    logged_in = await identify(runtime, client, session)
    if visitor.member_id is None and visitor.has_row:
        logged_in = await handover.add_guest_reads(visitor, logged_in)
    return logged_in


async def log_out(visitor: Visitor) -> Visitor:
    """Ends the session, and returns a guest who has read the same. A guest stays as they are."""
    if not visitor.is_tracked:
        return await first_visit(visitor.runtime, visitor.client)
    if not isinstance(visitor.credential, SessionCredential):
        return renewed(visitor)
    async with write(visitor.runtime) as work:
        guest = await handover.copy_for_guest(work, visitor)
        await end_sessions(work, visitor.require_member(), only=visitor.credential.session_id)
    return await identify(visitor.runtime, visitor.client, guest)


async def end_sessions(
    work: Write, member_id: int, *, only: int | None = None, keep: int | None = None
) -> int:
    """End a member's sessions, and with them their streams. Returns how many."""
    member = await Member.get(id=member_id)
    await work.record([member.marker_id], OwnEvent.QUIET)
    sessions = Session.filter(member_id=member_id).exclude(id=keep or 0)
    return await (sessions if only is None else sessions.filter(id=only)).delete()


async def _add_member(
    name: str, password_hash: str, marker_id: int, author_id: int = 0, *, is_admin: bool = False
) -> Member:
    """`author_id` is a guest's, whose posts become the member's."""
    if author_id:
        await Author.filter(id=author_id).update(name=name, kind=AuthorKind.MEMBER)
    else:
        author = await Author.create(name=name, kind=AuthorKind.MEMBER, created_at=clock.now())
        author_id = author.id
    try:
        return await Member.create(
            id=author_id,
            name_key=name_key(name),
            password_hash=password_hash,
            marker_id=marker_id,
            is_admin=is_admin,
        )
    except IntegrityError:
        raise BadInput("name", "That name is taken. Choose another.") from None


async def _open_session(member_id: int, client: Client) -> SessionCredential:
    session, now = credentials.new_session(), clock.now()
    await Session.create(
        id=session.session_id,
        member_id=member_id,
        secret_hash=session.secret_hash,
        user_agent="".join(filter(str.isprintable, client.user_agent[:_USER_AGENT_LENGTH])),
        created_at=now,
        used_at=now,
    )
    return session


def _refuse_if_banned(author: Author) -> None:
    if author.banned_until <= clock.now():
        return
    until = ""
    if author.banned_until != HIGHEST:
        until = f" until {clock.to_datetime(author.banned_until):%Y-%m-%d %H:%M} UTC"
    reason = f" The reason given: {author.ban_reason}" if author.ban_reason else ""
    raise Forbidden(f"This account is banned{until}.{reason}")
