"""Erasing an account. Its author stays, nameless, so that others' topics and messages hold."""

import orjson

from readmark.core import clock
from readmark.core.errors import Forbidden
from readmark.core.markup import to_html
from readmark.models.sql import erasure as sql
from readmark.models.sql import lifecycle, markers, members, topics
from readmark.models.sql.posts import PostRow
from readmark.models.sql.topics import TopicRow
from readmark.models.tables.content import Forum
from readmark.models.tables.people import Author, AuthorKind, Member
from readmark.services.accounts import repeats, security, sessions
from readmark.services.base.identify import first_visit
from readmark.services.base.visitor import Sender, Visitor
from readmark.services.content.made_up import ERASED_MEMBER, ERASED_TEXT
from readmark.services.conversations import members as participants
from readmark.services.posts import deleting, reactions
from readmark.services.uploads import attaching
from readmark.services.writes import events
from readmark.services.writes.writing import Write, exclusive_write

# Fewer than either database takes as parameters of one statement.
_POSTS_PER_STEP = 5_000


async def erase(sender: Sender, password: str | None) -> Visitor:
    """Returns the visitor as a new guest."""
    checked = await security.check_password(sender, password)
    async with exclusive_write(sender, _refuse_last_admin) as (work, _):
        member = await security.lock(work, checked)
        await sessions.end_sessions(work, member.id)
        await _stop_moderating(work, member.id)
        await participants.erase(work, member.id)
        forums_with_reports = await sql.FORUMS_WITH_REPORTS.column(id=member.id)
        await _lose_titles(work, member.id)
        await reactions.note_erasure(work, member.id)
        had_files = await attaching.erase(member.id, member.marker_id)
        await _scrub(member)
        emptied = await _delete_posts(work, member.id)
        post_ids = await sql.POST_IDS.column(id=member.id)
        work.emit(events.MemberErased(post_ids, emptied, forums_with_reports, had_files))
        await repeats.remember(sessions.Ending.ERASURE, sender.credential)
    return await first_visit(sender.runtime, sender.client)


async def _refuse_last_admin(visitor: Visitor) -> None:
    if visitor.access.is_admin:
        other = await members.OTHER_UNBANNED_ADMIN.row(id=visitor.member_id, now=clock.now())
        if other is None:
            raise Forbidden(
                "LAST_ADMIN", "You are the last admin. Make another before you erase your account."
            )


async def _stop_moderating(work: Write, member_id: int) -> None:
    for forum in await Forum.exclude(moderators="[]"):
        moderators = orjson.loads(forum.moderators)
        if member_id in moderators:
            moderators.remove(member_id)
            await Forum.filter(id=forum.id).update(moderators=orjson.dumps(moderators).decode())
            work.emit(events.ForumChanged(forum.id, affects_access=False))


async def _lose_titles(work: Write, member_id: int) -> None:
    """Those above others' opening posts, which the events about their own posts do not cover."""
    titled = map(TopicRow._make, await topics.TITLED_BY.rows(author_id=member_id))
    work.emit(*(events.TopicRenamed(topic) for topic in titled if topic.author_id != member_id))


async def _scrub(member: Member) -> None:
    html = to_html(ERASED_TEXT)
    for statement in lifecycle.ERASURE:
        await statement.run(id=member.id, marker_id=member.marker_id, text=ERASED_TEXT, html=html)
    await markers.remove([member.marker_id])
    await Author.filter(id=member.id).update(
        name=ERASED_MEMBER, kind=AuthorKind.ERASED, created_at=0, ban_reason=None
    )


async def _delete_posts(work: Write, member_id: int) -> list[PostRow]:
    """Returns the opening posts that stay, emptied, because they would take others' with them."""
    shared = set(await sql.SHARED_TOPICS.column(id=member_id))
    staying, going = [], []
    for post in map(PostRow._make, await sql.UNDELETED_POSTS.rows(id=member_id)):
        if post.opens_topic and post.topic_id in shared:
            staying.append(post)
        else:
            going.append(post)
    for start in range(0, len(going), _POSTS_PER_STEP):
        step = going[start : start + _POSTS_PER_STEP]
        await deleting.mark_deleted(work, step, by_moderator=False)
    return staying
