"""From a credential to a visitor, in one statement."""

import hmac
from collections.abc import Sequence
from contextlib import suppress

from readmark.core import clock
from readmark.core.errors import Unauthenticated, Unavailable
from readmark.models.database import Sql, engine, transaction
from readmark.models.sql import markers
from readmark.models.sql import visitors as sql
from readmark.models.sql.authors import AuthorRow
from readmark.models.sql.visitors import VisitorRow
from readmark.models.tables.changes import OwnEvent
from readmark.models.tables.people import SESSION_LIFE, AuthorKind
from readmark.models.tables.reading import Marker
from readmark.services.base import credentials, language, marker_log
from readmark.services.base.credentials import (
    Credential,
    GuestCredential,
    KeyCredential,
    SessionCredential,
)
from readmark.services.base.runtime import Runtime
from readmark.services.base.visitor import Client, Identity, Visitor


async def untracked(runtime: Runtime, client: Client) -> Visitor:
    [row] = await _look_up([None], sql.BY_CREDENTIAL)
    return await _visitor(runtime, client, None, row)


async def first_visit(runtime: Runtime, client: Client) -> Visitor:
    """A new guest, for whom nothing is new and nothing is stored."""
    visitor = await untracked(runtime, client)
    visitor.marker_id, visitor.seen_at = credentials.random_id(), clock.now()
    visitor.credential = GuestCredential(visitor.marker_id, visitor.counter, visitor.seen_at)
    return visitor


async def identify(
    runtime: Runtime, client: Client, credential: Credential, *, can_reissue: bool = False
) -> Visitor:
    """`can_reissue` lets a guest whose marker is gone come back under another credential."""
    [found] = await _identify_all(runtime, [(client, credential)], can_reissue)
    if isinstance(found, Unauthenticated):
        raise found
    return found


async def vouched_for(runtime: Runtime, client: Client, named: Credential) -> Visitor | None:
    """For a credential that a token of ours names, without its secret. None if it has ended."""
    [row] = await _look_up([named], sql.BY_CREDENTIAL)
    is_guest = isinstance(named, GuestCredential)
    has_ended = row.is_taken if is_guest else row.member_id is None or row.is_banned
    return None if has_ended else await _visitor(runtime, client, named, row)


async def refresh(visitor: Identity) -> Visitor:
    """The same visitor as things stand now."""
    if visitor.credential is None:
        return await untracked(visitor.runtime, visitor.client)
    return await identify(visitor.runtime, visitor.client, visitor.credential)


async def refresh_and_lock(visitor: Identity) -> Visitor | None:
    """`refresh` that locks the marker too. None if it has no row, or has changed meanwhile."""
    asked = [(visitor.client, visitor.credential)]
    [found] = await _identify_all(visitor.runtime, asked, False, sql.BY_CREDENTIAL_LOCKING)
    if isinstance(found, Unauthenticated):
        raise found
    return found if found.has_row else None


async def refresh_all(visitors: Sequence[Visitor]) -> list[Visitor | Unauthenticated]:
    """`refresh` for visitors with an open stream, which counts as being here."""
    now = clock.now()
    asked = [
        (v.client, c._replace(seen_at=now) if isinstance(c, GuestCredential) else c)
        for v, c in ((visitor, visitor.credential) for visitor in visitors)
    ]
    return await _identify_all(visitors[0].runtime, asked, False) if asked else []


async def _identify_all(
    runtime: Runtime,
    asked: Sequence[tuple[Client, Credential | None]],
    can_reissue: bool,
    statement: Sql = sql.BY_CREDENTIAL,
) -> list[Visitor | Unauthenticated]:
    now, settled, settings = clock.now(), clock.settled(), runtime.settings
    found: list[Visitor | Unauthenticated] = []
    unnoted_markers, unnoted_sessions, unnoted_keys, browsers = [], [], [], []
    rows = await _look_up([credential for _, credential in asked], statement)
    for (client, credential), row in zip(asked, rows, strict=True):
        if credential is not None and _has_ended(credential, row, settled):
            found.append(credentials.ended())
            continue
        visitor = await _visitor(runtime, client, credential, row)
        if credential is not None and settled - visitor.seen_at > settings.longest_idle:
            if can_reissue and visitor.member_id is None:
                visitor = await first_visit(runtime, client)
            else:
                visitor = await _start_anew(visitor)
        elif visitor.has_row and now - (row.seen_at or 0) > settings.activity_grain:
            unnoted_markers.append(visitor.marker_id)
            visitor.seen_at = now
        if now - (row.session_used_at or 0) > 10 * clock.MINUTE:
            if isinstance(credential, SessionCredential):
                unnoted_sessions.append(credential.session_id)
                browsers.append((visitor.author_id, client.language))
            elif isinstance(credential, KeyCredential):
                unnoted_keys.append(credential.key_id)
        found.append(visitor)
    # Inside a write, these locks would be out of order.
    if (unnoted_markers or unnoted_sessions or unnoted_keys) and not engine().in_transaction:
        await _note_activity(unnoted_markers, unnoted_sessions, unnoted_keys, browsers, now)
    return found


async def _look_up(asked: Sequence[Credential | None], statement: Sql) -> list[VisitorRow]:
    rows = await statement.rows(
        now=clock.now(),
        asked=[
            (
                number,
                credential[0] if isinstance(credential, SessionCredential | KeyCredential) else 0,
                credential.marker_id if isinstance(credential, GuestCredential) else 0,
            )
            for number, credential in enumerate(asked)
        ],
    )
    return sorted(map(VisitorRow._make, rows), key=lambda row: row.number)


def _has_ended(credential: Credential, row: VisitorRow, settled: int) -> bool:
    if isinstance(credential, GuestCredential):
        return row.is_taken
    is_unused = settled - (row.session_used_at or 0) > SESSION_LIFE
    return (
        row.member_id is None
        or not hmac.compare_digest(row.secret_hash or "", credential.secret_hash)
        or (is_unused and isinstance(credential, SessionCredential))
        or bool(row.is_banned)
    )


async def _visitor(
    runtime: Runtime, client: Client, credential: Credential | None, row: VisitorRow
) -> Visitor:
    tree = await runtime.trees.at(row.layout_version)
    seen_at = row.seen_at or 0
    if isinstance(credential, GuestCredential):
        seen_at = max(seen_at, credential.seen_at)
    author = None
    if row.author_id is not None:
        kind = AuthorKind.GUEST if row.member_id is None else AuthorKind.MEMBER
        author = AuthorRow(row.author_id, row.author_name or "", kind)
    return Visitor(
        runtime=runtime,
        client=client,
        credential=credential,
        marker_id=row.marker_id,
        has_row=row.version is not None,
        counter=row.counter,
        version=row.version or 0,
        seen_at=seen_at,
        access=tree.stored_access(row.member_id, row.is_admin, row.groups, row.ignored_forums),
        author=author,
        member_id=row.member_id,
        is_banned=bool(row.is_banned),
        lacks_address=bool(row.lacks_address),
    )


async def _start_anew(visitor: Visitor) -> Visitor:
    """Give a marker that is gone, or a member who never had one, the state of a first visit."""
    marker_id, is_member = visitor.marker_id, visitor.member_id is not None
    async with transaction():
        await markers.CREATE.run(
            id=marker_id,
            is_member=is_member,
            author_id=visitor.member_id,
            floor=visitor.counter,
            first_floor=visitor.first_floor,
            now=0,
        )
        row = await markers.LOCK.row(ids=[marker_id])
        if row and row["awaits_login"]:
            # An API key acts for its member, who has yet to come.
            await Marker.filter(id=marker_id).update(seen_at=clock.now())
        # Another request may have got here first.
        elif row and clock.settled() - row["seen_at"] > visitor.runtime.settings.longest_idle:
            await markers.clear([marker_id])
            await Marker.filter(id=marker_id).update(
                floor=visitor.counter,
                # For a guest the row now says more than the credential, so it has to stay.
                first_floor=-1,
                author_id=visitor.member_id,
                seen_at=clock.now(),
            )
            await marker_log.record([marker_id], OwnEvent.RESET)
    visitor.runtime.bus.wake([marker_id])
    return await refresh(visitor)


async def _note_activity(
    marker_ids: list[int],
    session_ids: list[int],
    key_ids: list[int],
    browsers: list[tuple[int, str]],
    now: int,
) -> None:
    # Reading goes on when the disk is full.
    with suppress(Unavailable):
        async with transaction():
            if marker_ids:
                await sql.NOTE_MARKERS.run(ids=marker_ids, now=now)
            if session_ids:
                await sql.NOTE_SESSIONS.run(ids=session_ids, now=now)
            if key_ids:
                await sql.NOTE_KEYS.run(ids=key_ids, now=now)
            await language.note_browsers(browsers)
