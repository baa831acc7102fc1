"""The errands that send one mail each. What it says is decided just before it goes."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import lru_cache, partial

from readmark.core import paths
from readmark.core.direction import isolated
from readmark.models.sql import flags as flag_sql
from readmark.models.sql import mailing as sql
from readmark.models.sql.mailing import Choices
from readmark.models.sql.pages import Window
from readmark.models.sql.places import forum_and_topic
from readmark.models.tables.notifications import Kind
from readmark.services.base import language, mail
from readmark.services.base.outbox import Errand
from readmark.services.base.runtime import Runtime
from readmark.services.base.visitor import Visitor
from readmark.services.content import flags, lookup
from readmark.services.telling import unread
from readmark.services.telling.mailing import choices, layout
from readmark.services.telling.mailing.choices import MailList
from readmark.services.telling.mailing.layout import Content, Entry, Link, Section
from readmark.services.telling.mailing.wording import Wording
from readmark.services.telling.unread import Described, Unread

SHOWN_PER_THREAD = 10
THREADS_PER_MAIL = 100

# A process prepares one mail at a time, and then rests this many times as long as that took.
_REST_FACTOR = 2
_LONGEST_REST_SECONDS = 0.2


@dataclass(frozen=True)
class _Mail(Errand):
    member_id: int
    # Its Message-ID is made of this, so a repeat has the same.
    key: str

    def lane(self) -> str:
        return "mail"


@dataclass(frozen=True)
class MailUnread(_Mail):
    kind = "notification mail"
    post_ids: list[int]
    message_ids: list[int]


@dataclass(frozen=True)
class MailDigest(_Mail):
    kind = "digest"


_Author = Callable[[Visitor, Choices, Wording], Awaitable[Content | None]]


async def mail_unread(runtime: Runtime, errand: MailUnread) -> None:
    await _send(runtime, errand, MailList.NOTIFICATIONS, partial(_about_unread, errand))


async def mail_digest(runtime: Runtime, errand: MailDigest) -> None:
    await _send(runtime, errand, MailList.DIGEST, _digest)


def thread_of(each: Unread) -> tuple[bool, int]:
    """Whether it is a topic, and its id."""
    return bool(each.post_id), each.thread_id


@lru_cache(1)
def _turn(_loop: asyncio.AbstractEventLoop) -> asyncio.Lock:
    return asyncio.Lock()


async def _send(runtime: Runtime, errand: _Mail, mail_list: MailList, author: _Author) -> None:
    loop = asyncio.get_running_loop()
    await _turn(loop).acquire()
    began = time.monotonic()
    try:
        letter = await _prepare(runtime, errand, mail_list, author)
    finally:
        rest = min(_REST_FACTOR * (time.monotonic() - began), _LONGEST_REST_SECONDS)
        loop.call_later(rest, _turn(loop).release)
    if letter:
        await mail.deliver(runtime.settings, letter)


async def _prepare(
    runtime: Runtime, errand: _Mail, mail_list: MailList, author: _Author
) -> mail.Letter | None:
    recipient = await sql.RECIPIENT.row(id=errand.member_id)
    members = await unread.members(runtime, [errand.member_id])
    if not (recipient and members):
        return None
    address, own, of_browser, *chosen = recipient
    wording = Wording(language.words_for(members[0].site, own, of_browser))
    if content := await author(members[0], Choices(*chosen), wording):
        leave = choices.unsubscribe_path(runtime, errand.member_id, mail_list)
        return layout.letter(members[0], wording, address, errand.key, content, leave)
    return None


async def _about_unread(
    errand: MailUnread, member: Visitor, chosen: Choices, wording: Wording
) -> Content | None:
    if not chosen.notifications:
        return None
    [standing] = (await unread.standing([member], errand.post_ids, errand.message_ids)).values()
    if not standing:
        return None
    threads = lookup.grouped((thread_of(each), each) for each in standing)
    shown = dict(list(threads.items())[:THREADS_PER_MAIL])
    described = await unread.describe(
        {each.post_id for each in standing} - {0}, {each.message_id for each in standing} - {0}
    )
    starts = await _first_unread(member, [number for is_topic, number in shown if is_topic])
    sections = []
    for (is_topic, number), own in shown.items():
        items = [(each, described[each.post_id, each.message_id]) for each in own]
        sections.append(
            _topic(wording, items, starts.get(number))
            if is_topic
            else _conversation(wording, items, chosen)
        )
    if len(threads) > 1:
        subject = wording.several(sections[0].title, others=len(threads) - 1)
        more = Link(wording.all_notifications(), "/notifications") if shown != threads else None
        return Content(subject, sections, wording.why_notified(), more)
    [(is_topic, number)] = threads
    thread = paths.global_id("Topic" if is_topic else "Conversation", number)
    return Content(isolated(sections[0].title), sections, wording.why_notified(), thread=thread)


def _topic(wording: Wording, items: list[tuple[Unread, Described]], start: str | None) -> Section:
    entries = [
        Entry(wording.happened(each.kind, post.author_name), post.body_html, post.path)
        for place, (each, post) in enumerate(items)
        if place < SHOWN_PER_THREAD or each.kind == Kind.MENTION
    ]
    first = items[0][1]
    link = Link(wording.read_topic(), start or first.path)
    return Section(wording.title(first.title), entries, link, has_more=len(entries) < len(items))


def _conversation(
    wording: Wording, items: list[tuple[Unread, Described]], chosen: Choices
) -> Section:
    messages = [message for _, message in items]
    entries = [
        Entry(wording.happened(None, message.author_name), message.body_html)
        for message in messages[:SHOWN_PER_THREAD]
        if chosen.message_text
    ]
    title = wording.messages_from(list(dict.fromkeys(each.author_name for each in messages)))
    link = Link(wording.read_conversation(), messages[0].path)
    return Section(title, entries, link, has_more=0 < len(entries) < len(messages))


async def _digest(member: Visitor, chosen: Choices, wording: Wording) -> Content | None:
    if not chosen.digest_days:
        return None
    found = (await flags.new_on_site([member]))[member]
    ids = [topic_id for _, topic_id in map(forum_and_topic, [*found.fresh, *found.replied])]
    # What an import brought is new on the site, and no reason for a mail.
    ids = await flag_sql.NEW_AND_WRITTEN_HERE.column(**flags.sql_parameters([member]), ids=ids)
    if not ids:
        return None
    topics = (await lookup.latest_among(ids, Window(THREADS_PER_MAIL)))[:THREADS_PER_MAIL]
    starts = await _first_unread(member, [topic.id for topic in topics])
    flagged = await flags.of_topics([(member, topic.id) for topic in topics])
    sections = []
    for topic in topics:
        if start := starts.get(topic.id):
            label = wording.new_posts(flagged[member, topic.id].new_post_count)
            sections.append(Section(wording.title(topic.title), [], Link(label, start)))
    more = Link(wording.all_new_topics(), "/new") if len(ids) > len(topics) else None
    subject, why = wording.new_topics(len(ids)), wording.why_digest(chosen.digest_days)
    return Content(subject, sections, why, more) if sections else None


async def _first_unread(member: Visitor, topic_ids: list[int]) -> dict[int, str]:
    found = await flags.first_new_posts([(member, topic_id) for topic_id in topic_ids])
    topics = await lookup.topics_by_id(topic_ids)
    return {
        topic.id: paths.post(topic.id, post.id, topic.title)
        for post in found.values()
        if post and (topic := topics.get(post.topic_id))
    }
