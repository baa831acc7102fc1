"""Storing a batch of posts, with their topics, reactions, files and search entries."""

from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from typing import Any

from readmark.importers.store import (
    drafts,
    forums,
    incoming,
    links,
    origins,
    positions,
    rendering,
    revisions,
    uploads,
)
from readmark.importers.store.drafts import Batch, Draft
from readmark.importers.store.job import Job, insert, new_ids
from readmark.importers.store.origins import Of, Origin
from readmark.importers.store.reads import RecentPosts
from readmark.importers.store.rendering import Text
from readmark.models import search_index
from readmark.models.database import transaction
from readmark.models.sql import imported_people, search, topics
from readmark.models.sql import importing as sql
from readmark.models.sql.importing import Home, ImportedPost
from readmark.models.tables.content import State
from readmark.models.tables.importing import LeadsTo
from readmark.models.tables.people import AuthorKind
from readmark.models.tables.uploads import Holder
from readmark.services.content import old_addresses
from readmark.services.content.made_up import ERASED_TEXT
from readmark.services.posts.reactions import EMOJI
from readmark.services.search import entries as search_entries
from readmark.services.search import rebuilding

_POST_COLUMNS = """id topic_id author_id position state created_at edited_at import_key
    import_digest import_topic_key editor_id body body_html"""
_TOPIC_COLUMNS = """id forum_id title pinned is_locked state
    title_author_id author_id last_author_id created_at last_post_at
    opening_post_id first_position last_position post_count"""

# Search entries: how many are stored in bulk, and how many may then wait to be merged.
_MANY_ENTRIES, _MOST_PENDING = 200, 10_000
# A transaction that has so many posts to index anew takes no further edits.
_MOST_REINDEXED = 2_000

_New = list[tuple[Draft, Text]]


class _People:
    def __init__(self, rows: Iterable[Any]) -> None:
        self.ids: dict[str, int] = {}
        self.erased: set[str] = set()
        for key, id_, kind in rows:
            self.ids[key] = id_
            if kind == AuthorKind.ERASED:
                self.erased.add(key)


async def add(job: Job, recent: RecentPosts) -> None:
    pending = 0
    async for batch in drafts.rendered(job, recent):
        await uploads.bring(job, links.paths_in(text for _, text in batch if text))
        async with job.write():
            if waiting := [each for each in batch if _must_wait(job, each[0])]:
                job.last(_store, waiting)
            await _store(job, [each for each in batch if not _must_wait(job, each[0])])
        await job.analyse_when_grown()
        if (pending := pending + len(batch)) >= _MOST_PENDING:
            await _merge_index()
            pending = 0
    await _merge_index()


def _must_wait(job: Job, draft: Draft) -> bool:
    """It changes a post that can be seen, or its place depends on where its topic goes."""
    return job.is_later and (not draft.is_missing or draft.post.topic.key in job.moved_topics)


def _state(job: Job) -> int:
    return (State.INCOMING if job.is_later else State.VISIBLE).value


async def _merge_index() -> None:
    async with transaction():
        await search_index.MERGE_PENDING.run()


async def _store(job: Job, batch: Batch) -> None:
    known = await origins.posts(draft.post.key for draft, _ in batch)
    keys = {draft.post.author for draft, _ in batch}
    keys.update(each.person for draft, _ in batch for each in draft.post.reactions)
    people = _People(await imported_people.AUTHOR_IDS.rows(keys=list(keys)))
    new, edited = _New(), _New()
    for draft, text in batch:
        stored = known.get(draft.post.key)
        if text and not drafts.needs_text(job, draft.post, draft.digest, stored):
            job.outcome.passed_over[drafts.CAME_BEFORE] += 1
        elif text and stored:
            edited.append((draft, text))
        elif text and (fit := _of_a_known_author(job, draft, text, people)):
            new.append((draft, fit))
    ids = await _add_posts(job, new, people) if new else {}
    await _edit(job, edited, known)
    await _react(job, batch, ids | {key: post.id for key, post in known.items()}, people, known)


def _of_a_known_author(job: Job, draft: Draft, text: Text, people: _People) -> Text | None:
    author = draft.post.author
    if author not in people.erased:
        job.outcome.passed_over["posts without an author"] += author not in people.ids
        return text if author in people.ids else None
    # As erasure would have left it. Others' replies need their topic.
    if draft.opens_topic:
        return rendering.text_of(ERASED_TEXT, "", job.language)
    job.outcome.passed_over["posts of members who have erased their account here"] += 1
    return None


async def _add_posts(job: Job, new: _New, people: _People) -> dict[str, int]:
    """Returns their ids by key."""
    homes = await origins.homes(job, {draft.post.topic.key for draft, _ in new})
    ids = dict(zip((d.post.key for d, _ in new), await new_ids("post", len(new)), strict=True))
    homeless = [draft for draft, _ in new if draft.post.topic.key not in homes]
    homes |= await _add_topics(job, homeless, ids, people)
    await links.note(job, ((d.post.addresses, LeadsTo.POST, ids[d.post.key]) for d, _ in new))
    destinations = await links.destinations(job, links.paths_in(text for _, text in new))
    # The statement cannot yet find the topics of this batch's own posts.
    topic_of = {ids[d.post.key]: homes[d.post.topic.key].topic_id for d, _ in new}
    for path, to in destinations.items():
        if to.kind == LeadsTo.POST and to.id in topic_of:
            destinations[path] = to._replace(topic_id=topic_of[to.id])

    rows, entries, held, state = [], [], [], _state(job)
    places = await positions.free_ones(job, [draft for draft, _ in new])
    for draft, text in new:
        post = draft.post
        id_, author_id, home = ids[post.key], people.ids[post.author], homes[post.topic.key]
        body, html, files = links.resolved(text, destinations)
        place = id_, home.topic_id, author_id, places.get(post.key), state
        origin = post.key, draft.digest, None if job.is_history else post.topic.key
        editor_id = author_id if post.author in people.erased else None
        rows.append((*place, post.created_at, post.edited_at, *origin, editor_id, body, html))
        entries.append((id_, search_entries.entry(id_, author_id, home.forum_id, text.terms)))
        if files:
            held.append((id_, files))
    await insert("post", _POST_COLUMNS, rows)
    await uploads.hold(Holder.POST, held)
    if job.is_later:
        await incoming.note(job, ids.values())
    else:
        await topics.RECOUNT.run(ids=[home.topic_id for home in homes.values()])
    job.outcome.added["posts"] += len(new)
    is_bulk = len(entries) >= _MANY_ENTRIES and not job.is_ending
    async with search_index.piling_up() if is_bulk else nullcontext():
        await search.STORE.run(entries=entries)
    # An admin may have changed the site's language since these terms were made.
    if job.language != await search_entries.language():
        await rebuilding.begin()
    return ids


async def _add_topics(
    job: Job, homeless: list[Draft], post_ids: Mapping[str, int], people: _People
) -> dict[str, Home]:
    """Each with the first of its posts that is new. `RECOUNT` fills in the rest."""
    first = {draft.post.topic.key: draft.post for draft in reversed(homeless)}
    ids = await new_ids("topic", len(first))
    forum_ids = await origins.forum_ids(post.topic.forum for post in first.values())
    rows, homes, noted, opened = [], {}, {}, []
    for post in reversed(first.values()):
        topic, id_, author_id = post.topic, next(ids), people.ids[post.author]
        if topic.forum not in forum_ids:
            forum_ids[topic.forum] = await forums.id_of(job, topic.forum)
        title, addresses = drafts.title_of(topic), topic.addresses
        if post.author in people.erased:
            title = f"{ERASED_TEXT} #{id_}"
            addresses = list(filter(old_addresses.WORDLESS.fullmatch, addresses))
        opened.append((addresses, LeadsTo.TOPIC, id_))
        own = id_, forum_ids[topic.forum], title, int(topic.is_pinned), topic.is_locked
        copied = *[author_id] * 3, *[post.created_at] * 2, post_ids[post.key], *[0] * 3
        rows.append((*own, _state(job), *copied))
        homes[topic.key] = Home(id_, forum_ids[topic.forum], None)
        noted[topic.key] = Origin(id_, revisions.stated_of(topic))
    await insert("topic", _TOPIC_COLUMNS, rows)
    if not job.is_history:
        await origins.note(Of.TOPIC, noted)
    await links.note(job, opened)
    job.outcome.added["topics"] += len(rows)
    return homes


async def _edit(job: Job, edited: _New, known: Mapping[str, ImportedPost]) -> None:
    if not edited:
        return
    if len(job.shown.post_ids) >= _MOST_REINDEXED:
        job.afterwards(_store, Batch(edited))
        return
    destinations = await links.destinations(job, links.paths_in(text for _, text in edited))
    rows, held = [], {}
    for draft, text in edited:
        id_ = known[draft.post.key].id
        body, html, held[id_] = links.resolved(text, destinations)
        rows.append((id_, body, html, draft.post.edited_at, draft.digest))
    await sql.REPLACE_TEXTS.run(rows=rows)
    await uploads.release(Holder.POST, list(held))
    await uploads.hold(Holder.POST, held.items())
    job.shown.post_ids.update(held)
    await _show_changed(job, [known[draft.post.key] for draft, _ in edited])
    job.outcome.updated["posts"] += len(edited)


async def _react(
    job: Job, batch: Batch, ids: dict[str, int], people: _People, known: dict[str, ImportedPost]
) -> None:
    rows = [
        (ids[draft.post.key], emoji, people.ids[person])
        for draft, _ in batch
        for person, emoji, _ in draft.post.reactions
        if draft.post.key in ids and emoji in EMOJI
        if person in people.ids and person not in people.erased
    ]
    if rows:
        reacted = await sql.REACT.column(rows=rows)
        job.outcome.added["reactions"] += len(reacted)
        changed = set(reacted)
        await _show_changed(job, [post for post in known.values() if post.id in changed])


async def _show_changed(job: Job, changed: list[ImportedPost]) -> None:
    if changed:
        homes = await origins.homes_by_id(post.topic_id for post in changed)
        places = ((homes[p.topic_id].forum_id, p.topic_id, p.id) for p in changed)
        job.shown.edited_posts |= await incoming.in_sight(places)
