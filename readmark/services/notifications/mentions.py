"""Finds the members whom a post names with @, or quotes."""

from collections.abc import Iterator
from itertools import islice

import regex

from readmark.core import clock, paths
from readmark.models.sql import markers
from readmark.models.sql.posts import PostRow
from readmark.models.tables.changes import OwnEvent
from readmark.models.tables.content import Post
from readmark.models.tables.notifications import Mention
from readmark.models.tables.people import Member
from readmark.services.content import mention_links, post_text
from readmark.services.content.mention_links import MENTIONS_PER_POST
from readmark.services.writes import events
from readmark.services.writes.writing import Write

# A quotation's tags, and the post that a link at its start leads to. Typed HTML is escaped.
_QUOTATION = regex.compile(
    r'</blockquote>|<blockquote>(?:\s*<p><a href="/topics/[\w%-]+\?post=([\w-]{1,40})")?'
)


async def store(post: PostRow) -> None:
    """For a post that becomes visible."""
    named = await _named_members(post.body_html) - {post.author_id}
    await _add(post, dict.fromkeys(named))


async def revise(work: Write, post: PostRow, new_html: str) -> bool:
    """For an edit of a visible post. Returns whether its mentions have changed.

    Those whom it adds are told even if they have read the post. Call it before `tell_author`.
    """
    named = await _named_members(new_html) - {post.author_id}
    stored = {mention.member_id for mention in await Mention.filter(post_id=post.id)}
    if removed := stored - named:
        await Mention.filter(post_id=post.id, member_id__in=removed).delete()
    # The earlier text may name someone whose row has aged out.
    if added := named - stored - await _named_members(post.body_html):
        members = Member.filter(id__in={*added, post.author_id})
        marker_of = dict(await members.values_list("id", "marker_id"))
        # With the author's, since markers are locked in order.
        await markers.LOCK.run(ids=list(marker_of.values()))
        versions = await work.record([marker_of[member] for member in added], OwnEvent.QUIET)
        await _add(post, {member: versions.get(marker_of[member], 0) for member in added})
        work.emit(events.MentionsAdded(post, added))
    return bool(removed or added)


async def _add(post: PostRow, version_of: dict[int, int | None]) -> None:
    if version_of:
        await Mention.bulk_create(
            Mention(member_id=member, post_id=post.id, created_at=clock.now(), version=version)
            for member, version in version_of.items()
        )


async def _named_members(body_html: str) -> set[int]:
    return await _addressed_members(body_html) | await _quoted_members(body_html)


async def _quoted_members(body_html: str) -> set[int]:
    """By the post and not by the name, which a guest or an imported author may share."""
    if not (post_ids := list(islice(_quoted_posts(body_html), MENTIONS_PER_POST))):
        return set()
    authors = [author for (author,) in await Post.filter(id__in=post_ids).values_list("author_id")]
    return {member.id for member in await Member.filter(id__in=authors)}


def _quoted_posts(body_html: str) -> Iterator[int]:
    """Not those that a quoted post quotes in turn."""
    depth = 0
    for tag in _QUOTATION.finditer(body_html):
        depth += -1 if tag[0].startswith("</") else 1
        if depth == 1 and tag[1] and (post_id := paths.number_in("Post", tag[1])):
            yield post_id


async def _addressed_members(body_html: str) -> set[int]:
    if "@" not in body_html:
        return set()
    text = post_text.plain(body_html, own_words=True)
    [found] = await mention_links.find([text])
    return {mention.member_id for mention in found}
