"""What members would see if they came now. Whatever is sent to them asks here just before."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from readmark.core import clock, paths
from readmark.models.sql import notifications
from readmark.models.sql import telling as sql
from readmark.models.sql.authors import AuthorRow
from readmark.models.tables.notifications import Kind
from readmark.models.tables.people import AuthorKind
from readmark.services.base.credentials import SessionCredential
from readmark.services.base.runtime import Runtime
from readmark.services.base.visitor import Client, Visitor
from readmark.services.content.flags import sql_parameters
from readmark.services.telling.badges import count

# No session has this id, so such a visitor cannot write.
_NO_SESSION = SessionCredential(0, "")


class Unread(NamedTuple):
    """A post or a message: the other's id is zero."""

    post_id: int
    message_id: int
    # Its topic or its conversation.
    thread_id: int
    # Zero and None for a message.
    forum_id: int
    kind: Kind | None
    at: int


class Described(NamedTuple):
    author_name: str
    # Empty for a message.
    title: str
    body_html: str
    # Of its page in the web client.
    path: str


async def members(runtime: Runtime, ids: Collection[int]) -> list[Visitor]:
    """With their present rights, but for the banned and the erased. It counts as no visit."""
    visitors = []
    for row in await sql.MEMBERS.rows(ids=list(ids), now=clock.now()):
        counter, layout_version, member_id, name, marker_id, version, seen_at, *rights = row
        tree = await runtime.trees.at(layout_version)
        # No post is new for someone who has been away so long, whether or not pruning has run.
        is_forgotten = clock.settled() - (seen_at or 0) > runtime.settings.longest_idle
        visitors.append(
            Visitor(
                runtime=runtime,
                client=Client(),
                credential=_NO_SESSION,
                marker_id=0 if is_forgotten else marker_id,
                has_row=not is_forgotten,
                author=AuthorRow(member_id, name, AuthorKind.MEMBER),
                member_id=member_id,
                counter=counter,
                version=version or 0,
                seen_at=seen_at or 0,
                access=tree.stored_access(member_id, *rights),
                is_banned=False,
            )
        )
    return visitors


async def standing(
    visitors: Sequence[Visitor], post_ids: Collection[int] = (), message_ids: Collection[int] = ()
) -> dict[Visitor, list[Unread]]:
    """Those that each one's notifications or unread messages still show, oldest first."""
    found: dict[Visitor, list[Unread]] = {visitor: [] for visitor in visitors}
    if visitors and post_ids:
        rows = await notifications.AMONG_POSTS.rows(**sql_parameters(visitors), ids=list(post_ids))
        for number, post_id, topic_id, forum_id, kind, at in rows:
            if forum_id in (visitor := visitors[number]).access.counted:
                found[visitor].append(Unread(post_id, 0, topic_id, forum_id, Kind(kind), at))
    if visitors and message_ids:
        asked = [(number, visitor.author_id) for number, visitor in enumerate(visitors)]
        rows = await sql.NEW_AMONG_MESSAGES.rows(asked=asked, ids=list(message_ids))
        for number, message_id, conversation_id, at in rows:
            found[visitors[number]].append(Unread(0, message_id, conversation_id, 0, None, at))
    return {visitor: sorted(own, key=lambda each: each.at) for visitor, own in found.items()}


async def badges(visitors: Sequence[Visitor]) -> dict[Visitor, int]:
    """`notificationCount` plus `unreadMessageCount`."""
    found, _ = await count(visitors)
    totals = {visitor: own.notifications + own.unread_messages for visitor, own in found.items()}
    # `count` goes by markers, and unread messages outlast them.
    if forgotten := {visitor.author_id: visitor for visitor in visitors if not visitor.marker_id}:
        for member_id, amount in await sql.UNREAD_MESSAGES.rows(ids=list(forgotten)):
            totals[forgotten[member_id]] += amount
    return totals


async def describe(
    post_ids: Collection[int] = (), message_ids: Collection[int] = ()
) -> dict[tuple[int, int], Described]:
    """By (post id, message id). It checks nobody's rights."""
    found = {}
    if post_ids:
        for post_id, topic_id, name, title, html in await sql.POSTS.rows(ids=list(post_ids)):
            found[post_id, 0] = Described(name, title, html, paths.post(topic_id, post_id, title))
    if message_ids:
        for message_id, thread_id, name, html in await sql.MESSAGES.rows(ids=list(message_ids)):
            found[0, message_id] = Described(name, "", html, paths.conversation(thread_id))
    return found
