"""Sending one push, about what is unread at that moment."""

import hashlib
import logging
from http import HTTPStatus
from typing import Any

import orjson

from readmark.core import clock, smtp, web_push
from readmark.core.direction import isolated
from readmark.core.languages import Words
from readmark.core.paths import global_id
from readmark.core.settings import Settings
from readmark.models.database import transaction
from readmark.models.sql import badge_changes as sql
from readmark.models.sql.pages import Window
from readmark.models.tables.notifications import Kind
from readmark.models.tables.people import Session
from readmark.services.base import language
from readmark.services.base.outbound import Post
from readmark.services.base.outbox import NotDone
from readmark.services.base.runtime import Runtime
from readmark.services.base.visitor import Visitor
from readmark.services.content import made_up, post_text
from readmark.services.notifications import pending
from readmark.services.telling import badge_changes, devices, notices, unread
from readmark.services.telling.devices import Push

log = logging.getLogger(__name__)

# With these, a push stays below the 4,096 bytes that every service takes.
_EXCERPT_LENGTH = 140
_MOST_TAGS = 50
_KEPT_SECONDS = clock.DAY // clock.SECOND


async def send(post: Post, runtime: Runtime, errand: Push) -> None:
    session = await devices.subscribed([errand.member_id]).get_or_none(id=errand.session_id)
    visitors = await unread.members(runtime, [errand.member_id])
    if not (session and visitors):
        return
    [visitor] = visitors
    notification = None if errand.is_silent else await _notification(visitor, errand)
    badge = (await unread.badges(visitors))[visitor]
    if not notification and (not errand.is_silent or badge == session.push_badge):
        return
    message = {"badge": badge, "unread": await _tags(visitor, badge), "notification": notification}
    endpoint, keys = session.push_endpoint or "", (session.push_key or "", session.push_auth or "")
    headers, body = web_push.seal(
        runtime.signer, _contact(runtime.settings), endpoint, *keys, orjson.dumps(message)
    )
    # While the device is away, its service keeps only the latest of each topic.
    topic = f"{session.push_auth} {notification and notification['tag']}"
    headers |= {
        "Content-Type": "application/octet-stream",
        "TTL": str(_KEPT_SECONDS),
        "Topic": hashlib.sha256(topic.encode()).hexdigest()[:32],
        "Urgency": "high" if notification else "normal",
    }
    async with badge_changes.telling(errand.member_id, badge):
        await _note(session, await post(runtime.settings, endpoint, headers, body), badge)


async def _note(session: Session, status: int, badge: int) -> None:
    unchanged = Session.filter(id=session.id, push_endpoint=session.push_endpoint)
    if status >= 500 or status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS):
        raise NotDone(f"The push service answered {status}.")
    async with transaction():
        if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
            await devices.end(unchanged)
        elif 200 <= status < 300:
            await unchanged.update(push_badge=badge)
        else:
            log.warning("A push service refused a push with %d", status)


async def _notification(visitor: Visitor, errand: Push) -> dict[str, Any] | None:
    if not (found := await notices.standing(visitor, errand.post_id, errand.message_id)):
        return None
    item, described = found
    words = await language.words_of_member(visitor.site, visitor.author_id)
    name = made_up.name(words, described.author_name)
    if item.kind is None:
        # Its text is left out, since a locked screen shows it to anyone.
        id_, tag = global_id("Message", item.message_id), global_id("Conversation", item.thread_id)
        title, body = name, words.gettext("Sent you a private message")
    else:
        id_, tag = global_id("Post", item.post_id), global_id("Topic", item.thread_id)
        text = " ".join(post_text.plain(described.body_html).split())
        excerpt = text if len(text) <= _EXCERPT_LENGTH else f"{text[:_EXCERPT_LENGTH]}…"
        title = made_up.title(words, described.title)
        body = _deed(words, item.kind, isolated(name), isolated(excerpt))
    return {
        "id": id_,
        "tag": tag,
        "title": title,
        "body": body,
        "lang": words.language,
        "path": described.path,
    }


def _deed(words: Words, kind: Kind, name: str, text: str) -> str:
    match kind:
        case Kind.MENTION:
            return words.gettext("%(name)s mentioned you: %(text)s", name=name, text=text)
        case Kind.NEW_TOPIC:
            # Translators: below the title of the topic that was started.
            return words.gettext("%(name)s started it: %(text)s", name=name, text=text)
    return words.gettext("%(name)s replied: %(text)s", name=name, text=text)


async def _tags(visitor: Visitor, badge: int) -> list[str] | None:
    """Of the topics and conversations that the badge counts. None where they may be too many."""
    if badge > _MOST_TAGS:
        return None
    asked = Window(_MOST_TAGS), visitor
    topics = {row.post.topic_id for row in (await pending.pages([asked]))[asked]}
    conversations = await sql.UNREAD_CONVERSATIONS.column(member_id=visitor.member_id)
    return [
        *(global_id("Topic", id_) for id_ in sorted(topics)),
        *(global_id("Conversation", id_) for id_ in conversations),
    ]


def _contact(settings: Settings) -> str:
    """Whom a push service can turn to."""
    url = settings.public_url or "http://readmark.invalid"
    return url if url.startswith("https:") else f"mailto:postmaster@{smtp.domain(url)}"
