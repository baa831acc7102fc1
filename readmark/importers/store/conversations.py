"""Conversations. Nobody sees one until its participants are added, with all else at the end."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from readmark.core import clock, limits
from readmark.importers.records import Conversation, Message
from readmark.importers.store import job as jobs
from readmark.importers.store import links, origins, rendering, uploads
from readmark.importers.store.job import Job, insert, new_ids
from readmark.importers.store.origins import Of, Origin
from readmark.importers.store.rendering import Raw, Text
from readmark.models.sql import conversations
from readmark.models.sql import importing as sql
from readmark.models.tables.importing import LeadsTo
from readmark.models.tables.people import AuthorKind
from readmark.models.tables.uploads import Holder
from readmark.services.base import credentials

_STAY_COLUMNS = "conversation_id member_id joined_at joined_after read_through ban_ends_at"


class Talk(NamedTuple):
    conversation: Conversation
    # Without their texts.
    messages: list[Message]


# With each message that is missing.
Batch = tuple[list[Talk], list[tuple[Message, Text]]]


async def add(job: Job) -> None:
    async for talks, new in rendered(job):
        await uploads.bring(job, links.paths_in(text for _, text in new))
        if job.is_later or any(m.is_withdrawn for talk in talks for m in talk.messages):
            # Before any message that they would see.
            job.last(_take_back, talks)
        if new:
            await job.early(_add_messages, new)
        job.last(_seat, talks)
        await job.analyse_when_grown()


async def rendered(job: Job) -> AsyncIterator[Batch]:
    done, source = 0, job.source
    async for (size, talks, due), texts in rendering.in_order(source.to_markdown, "", _due(job)):
        new = [(message, text) for message, text in zip(due, texts, strict=True) if text.body]
        job.outcome.passed_over["messages without text"] += len(due) - len(new)
        yield talks, new
        done += size
        job.progress("Storing messages", done, max(done, source.message_count))


async def _due(job: Job) -> AsyncIterator[tuple[tuple[int, list[Talk], list[Message]], list[Raw]]]:
    for batch in _whole_conversations(job):
        known = await origins.find(Of.MESSAGE, (m.key for own in batch for m in own))
        talks, due = [], []
        for own in batch:
            conversation = own[0].conversation
            shown = [m for m in own if not m.is_withdrawn]
            missing = [m for m in shown if m.key not in known]
            job.outcome.passed_over["messages that were imported before"] += len(shown) - len(
                missing
            )
            if any(each.person in job.with_accounts for each in conversation.participants):
                due += missing
            elif missing:
                job.outcome.passed_over["conversations in which nobody can log in"] += 1
            talks.append(Talk(conversation, [m._replace(text=None) for m in own]))
        size = sum(map(len, batch))
        yield (size, talks, due), [(message.text, None) for message in due]


def _whole_conversations(job: Job) -> Iterator[list[list[Message]]]:
    batch, size = [], 0
    for _, messages in groupby(job.source.messages(), lambda message: message.conversation.key):
        batch.append(list(messages))
        if (size := size + len(batch[-1])) >= jobs.BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


async def _add_messages(job: Job, new: list[tuple[Message, Text]]) -> None:
    known = await origins.find(Of.MESSAGE, (message.key for message, _ in new))
    authors = await origins.authors(message.author for message, _ in new)
    living = {key for key, author in authors.items() if author.kind != AuthorKind.ERASED}
    new = [(m, text) for m, text in new if m.key not in known and m.author in living]
    ids = await _conversation_ids(job, {m.conversation.key: m.conversation for m, _ in new})
    last = {row[0]: row[1] for row in await conversations.LOCK.rows(ids=list(ids.values()))}
    destinations = await links.destinations(job, links.paths_in(text for _, text in new))
    rows, noted, held = [], {}, []
    for id_, (message, text) in zip(await new_ids("message", len(new)), new, strict=True):
        talk_id = ids[message.conversation.key]
        last[talk_id] = max(last[talk_id] + 1, min(message.created_at, job.began_at))
        body, html, files = links.resolved(text, destinations)
        rows.append((id_, talk_id, last[talk_id], authors[message.author].id, body, html))
        noted[message.key] = Origin(id_)
        held.append((id_, files))
    await insert("message", "id conversation_id position author_id body body_html", rows)
    await sql.SET_LAST_MESSAGES.run(rows=list(last.items()))
    await origins.note(Of.MESSAGE, noted)
    await uploads.hold(Holder.MESSAGE, held)
    job.shown.conversation_ids.update(last if job.is_later else ())
    job.outcome.added["messages"] += len(rows)


async def _conversation_ids(job: Job, wanted: dict[str, Conversation]) -> dict[str, int]:
    known = await origins.find(Of.CONVERSATION, wanted)
    new = {key: Origin(credentials.random_id(), []) for key in wanted if key not in known}
    await insert("conversation", "id last_position", [(it.target_id, 0) for it in new.values()])
    await origins.note(Of.CONVERSATION, new)
    kind = LeadsTo.CONVERSATION
    await links.note(job, ((wanted[key].addresses, kind, it.target_id) for key, it in new.items()))
    job.outcome.added["conversations"] += len(new)
    return {key: origin.target_id for key, origin in (known | new).items()}


async def _take_back(job: Job, talks: list[Talk]) -> None:
    """Those who have left at the source leave, and withdrawn messages are deleted."""
    known = await origins.find(Of.CONVERSATION, (talk.conversation.key for talk in talks))
    people = await origins.authors(p.person for t in talks for p in t.conversation.participants)
    for conversation, _ in talks:
        talk_id, seated = known.get(conversation.key, Origin(0, []))
        staying = {people[p.person].id for p in conversation.participants if p.person in people}
        for member_id in set(seated) - staying:
            if await conversations.END_STAYS.rows(
                member_id=member_id, ids=[talk_id], now=clock.now()
            ):
                job.shown.conversation_ids.add(talk_id)
                job.changed_markers.update(await sql.MARKER_OF.column(id=member_id))
    gone = (message.key for talk in talks for message in talk.messages if message.is_withdrawn)
    if ids := [origin.target_id for origin in (await origins.find(Of.MESSAGE, gone)).values()]:
        touched = await sql.WITHDRAW_MESSAGES.column(ids=ids)
        await uploads.release(Holder.MESSAGE, ids)
        await sql.RESOLVE_REPORTS.run(ids=ids, now=clock.now())
        job.shown.conversation_ids.update(touched)
        job.outcome.updated["messages"] += len(touched)


async def _seat(job: Job, talks: list[Talk]) -> None:
    """Adds participants, and moves on what they have read. It makes no receipt."""
    known = await origins.find(Of.CONVERSATION, (talk.conversation.key for talk in talks))
    stored = await origins.find(Of.MESSAGE, (m.key for talk in talks for m in talk.messages))
    people = await origins.authors(p.person for t in talks for p in t.conversation.participants)
    ids = [origin.target_id for origin in known.values()]
    messages = _by_conversation(await sql.MESSAGES_IN.rows(ids=ids))
    stays = _by_conversation(await sql.STAYS.rows(ids=ids))
    added, read, noted = [], [], {}
    for conversation, own in (talk for talk in talks if talk.conversation.key in known):
        talk_id, seated = known[conversation.key]
        numbers = {stored[m.key].target_id: m.number for m in own if m.key in stored}
        latest = {stay[0]: stay[1:] for stay in stays[talk_id]}
        room = limits.PARTICIPANTS - sum(left_at is None for *_, left_at in latest.values())
        members = {
            people[person]: through
            for person, through in conversation.participants
            if person in people and people[person].kind == AuthorKind.MEMBER
        }
        for member, through in members.items():
            stay_id, before, _ = latest.get(member.id, (None, 0, None))
            position = _read_through(messages[talk_id], before, member.id, numbers, through)
            if stay_id is None and (room := room - 1) < 0:
                job.outcome.passed_over[_TOO_MANY] += 1
            elif stay_id is None:
                ban_end = member.banned_until if member.banned_until > clock.now() else None
                added.append((talk_id, member.id, messages[talk_id][0][1], 0, position, ban_end))
                job.shown.conversation_ids.update([talk_id] if job.is_later else ())
            elif position > before:
                read.append((stay_id, position))
                job.changed_markers.add(member.marker_id or 0)
        if (now_seated := sorted(member.id for member in members)) != seated:
            noted[conversation.key] = Origin(talk_id, now_seated)
    await insert("participant", _STAY_COLUMNS, added)
    await sql.READ_MESSAGES.run(rows=read)
    await origins.note(Of.CONVERSATION, noted)


_TOO_MANY = f"participants beyond the {limits.PARTICIPANTS} that a conversation may have"


def _read_through(
    messages: list[Any], before: int, member_id: int, numbers: dict[int, int], through: int
) -> int:
    """It stops at the first that they have not read, which may have been written here."""
    for id_, position, author_id, is_deleted in messages:
        if position <= before:
            continue
        if id_ in numbers and numbers[id_] <= through:
            before = position
        elif author_id != member_id and not is_deleted:
            break
    return before


def _by_conversation(rows: Any) -> dict[int, list[Any]]:
    found = defaultdict(list)
    for conversation_id, *rest in rows:
        found[conversation_id].append(rest)
    return found
