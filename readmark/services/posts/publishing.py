"""New topics and replies."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from tortoise.exceptions import IntegrityError

from readmark.core import clock, limits
from readmark.core.errors import BadInput, NotFound
from readmark.core.name_keys import looks_of
from readmark.core.text import check_line, check_storable, check_text
from readmark.models.sql import keys as key_sql
from readmark.models.sql import posts, topics
from readmark.models.sql.posts import PostRow
from readmark.models.tables.changes import OwnEvent
from readmark.models.tables.content import Post, State, Topic
from readmark.models.tables.people import Author, AuthorKind
from readmark.models.tables.reading import Marker
from readmark.models.tables.uploads import Holder
from readmark.services.base.identify import refresh
from readmark.services.base.rate_limits import Action
from readmark.services.base.visitor import Identity, Sender, Visitor
from readmark.services.content import (
    client_keys,
    keys,
    lookup,
    made_up,
    markdown,
    names,
    newcomers,
    permissions,
)
from readmark.services.notifications import mentions, watching
from readmark.services.posts import places
from readmark.services.uploads import addresses, attaching
from readmark.services.writes import events
from readmark.services.writes.writing import Write, write


class Draft(NamedTuple):
    body: str
    guest_name: str | None = None
    client_key: str | None = None


async def create_topic(
    sender: Sender, forum_id: int, title: str, draft: Draft, key: str | None = None
) -> PostRow:
    """With a key that leads to a topic, the post is added to that."""
    title = check_line("title", title, limits.TITLE_LENGTH)
    if key is None:
        find_place = partial(places.in_forum, forum_id=forum_id, title=title)
        return await _post_once(sender, draft, (forum_id, title), find_place)
    keys.check("key", [key])
    find_place = partial(places.under_key, forum_id=forum_id, title=title, name=key)
    return await _post_once(sender, draft, (forum_id, {"key": key}), find_place)


async def create_post(sender: Sender, topic_id: int, draft: Draft) -> PostRow:
    return await _post_once(sender, draft, (topic_id,), partial(places.in_topic, topic_id=topic_id))


async def publish(work: Write, post: PostRow, *, was_approved: bool = False) -> None:
    """For a waiting post whose topic is locked."""
    if post.topic_state == State.WAITING and not post.opens_topic:
        await _put_first(work, post)
    await mentions.store(post)
    work.emit(events.PostPublished(post, was_approved))


async def _put_first(work: Write, post: PostRow) -> None:
    """Of the posts in a topic that has none but waiting and deleted ones."""
    await Topic.filter(id=post.topic_id).update(
        opening_post_id=post.id, author_id=post.author_id, created_at=post.created_at
    )
    work.emit(events.OpeningPostReplaced(post))


async def _post_once(
    sender: Sender,
    draft: Draft,
    sent_to: tuple[object, ...],
    find_place: Callable[[Visitor], Awaitable[places.Place]],
) -> PostRow:
    sender.require_tracked()
    check_text("body", draft.body, limits.POST_LENGTH)
    draft = draft._replace(body=addresses.without_passes(draft.body))
    if draft.client_key is not None:
        check_storable("clientKey", draft.client_key, limits.CLIENT_KEY_LENGTH)
    digest = client_keys.digest(*sent_to, draft.body)
    if earlier := await _posted_with_key(sender, draft, digest):
        return earlier
    await sender.spend(Action.POST)
    body_html = await markdown.render(draft.body, sender.client.address)
    try:
        async with write(sender) as work:
            place = await find_place(work.visitor)
            post_id = await _store(work, place, draft, digest, body_html)
    except IntegrityError:
        # A retry that ran beside the first try.
        if earlier := await _posted_with_key(await refresh(sender), draft, digest):
            return earlier
        raise
    return await lookup.stored_post(post_id)


async def _posted_with_key(sender: Identity, draft: Draft, digest: str) -> PostRow | None:
    if not (draft.client_key and sender.author_id):
        return None
    row = await posts.BY_CLIENT_KEY.row(author_id=sender.author_id, client_key=draft.client_key)
    if row is None:
        return None
    *columns, title, first_digest = row
    post, visitor = PostRow._make(columns), await refresh(sender)
    can_see = permissions.can_see_post(visitor, post) or permissions.can_see_deleted(visitor, post)
    if not can_see or post.topic_state == State.DELETED:
        raise NotFound("post")
    # What the post says now is a retry too: the client has edited it into its newest text.
    is_in = (post.forum_id, title) if post.opens_topic else (post.topic_id,)
    if digest not in (first_digest, client_keys.digest(*is_in, post.body)):
        raise client_keys.reused(post_id=post.id, topic_id=post.topic_id, version=post.version)
    return post


async def _store(
    work: Write, place: places.Place, draft: Draft, digest: str, body_html: str
) -> int:
    author_id = work.visitor.member_id or await _guest_author(work, draft.guest_name)
    now, topic_id = clock.now(), place.topic_id
    if topic_id is None:
        topic = await Topic.create(
            forum_id=place.forum_id,
            title=place.title,
            title_author_id=author_id,
            state=State.WAITING,
            author_id=author_id,
            created_at=now,
            last_author_id=author_id,
            last_post_at=now,
        )
        topic_id = topic.id
    stored = await Post.create(
        topic_id=topic_id,
        author_id=author_id,
        state=State.WAITING,
        created_at=now,
        client_key=draft.client_key or None,
        client_digest=digest if draft.client_key else None,
        spare_title=place.spare_title,
        body=draft.body,
        body_html=body_html,
    )
    if place.topic_id is None:
        await Topic.filter(id=topic_id).update(opening_post_id=stored.id)
    elif place.title:
        await Topic.filter(id=topic_id).update(
            title=place.title, title_author_id=author_id, renamed_by_id=None
        )
        await topics.REOPEN.run(ids=[topic_id], now=now)
    if place.title:
        await watching.watch_own(author_id, topic_id)
    if place.key:
        await key_sql.POINT.run(forum_id=place.key[0], name=place.key[1], topic_id=topic_id)
    await attaching.attach(work.visitor, Holder.POST, stored.id, body_html)
    post = await lookup.stored_post(stored.id)
    forum = work.visitor.access.tree.forums[place.forum_id]
    is_queued = forum.needs_approval and not permissions.moderates(work.visitor, forum.id)
    if is_queued or await newcomers.must_wait(work.visitor, body_html):
        work.emit(events.PostSubmitted(post))
    else:
        await publish(work, post)
    return post.id


async def _guest_author(work: Write, name: str | None) -> int:
    """A guest is one author for all their posts, under the name that they gave last."""
    name = check_line("guestName", name, limits.NAME_LENGTH) if name and name.strip() else None
    key = looks_of(name).look_folded if name else None
    if name and await names.is_taken(name):
        raise BadInput(
            "guestName", "NAME_OF_A_MEMBER", "A member has that name. Choose another, or log in."
        )
    await work.lock_marker()
    await work.refresh()
    author = work.visitor.author
    if author and name in (None, author.name):
        return author.id
    names.refuse_reserved("guestName", name or "")
    if author:
        author_id = author.id
        await Author.filter(id=author_id).update(name=name, guest_key=key)
    else:
        created = await Author.create(
            name=name or made_up.UNNAMED_GUEST,
            guest_key=key,
            kind=AuthorKind.GUEST,
            created_at=clock.now(),
        )
        author_id = created.id
        await Marker.filter(id=work.visitor.marker_id).update(author_id=author_id)
    await work.record_own(OwnEvent.QUIET)
    return author_id
