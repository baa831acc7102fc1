"""What a webhook is told, as things stand at the moment of sending. None is: nothing any more."""

from typing import Any

from readmark.core import clock, paths
from readmark.core.paths import global_id
from readmark.core.settings import Settings
from readmark.models.sql.posts import PostRow
from readmark.models.tables.content import State
from readmark.models.tables.identities import ExternalIdentity
from readmark.models.tables.message_reports import MessageReport
from readmark.models.tables.moderation import Report
from readmark.models.tables.people import Author, AuthorKind
from readmark.models.tables.site import Site
from readmark.models.tables.webhooks import Webhook
from readmark.services.base.runtime import Runtime
from readmark.services.content import lookup
from readmark.services.telling import notices, unread
from readmark.services.writes.announcing import CallWebhook, WebhookEvent

Data = dict[str, Any]


async def data_for(runtime: Runtime, hook: Webhook, errand: CallWebhook) -> Data | None:
    post = await _open_post(runtime, hook, errand.post_id) if errand.post_id else None
    shown = await _shown(runtime.settings, post) if post else None
    match errand.event:
        case WebhookEvent.POST_PUBLISHED | WebhookEvent.POST_EDITED:
            return shown and {"post": shown}
        case WebhookEvent.POST_DELETED:
            return _deleted(post) if post and not shown else None
        case WebhookEvent.MEMBER_JOINED:
            member = await _member(runtime.settings, errand.member_id or 0)
            return member and {"member": member}
        case WebhookEvent.REPORT_FILED:
            return await _report(errand, shown)
        case WebhookEvent.NOTIFICATION_DUE | WebhookEvent.BADGE_CHANGED:
            return await _for_member(runtime, errand, shown)
    return {}


async def _open_post(runtime: Runtime, hook: Webhook, post_id: int) -> PostRow | None:
    """None unless guests can read its forum, or the admin has named that."""
    post = await lookup.stored_post(post_id)
    tree = await runtime.trees.at((await Site.get(id=1)).layout_version)
    return post if post.forum_id in tree.access().readable.union(hook.forum_ids) else None


async def _shown(settings: Settings, post: PostRow) -> Data | None:
    topic = (await lookup.topics_by_id([post.topic_id]))[post.topic_id]
    if not (topic and post.state == post.topic_state == State.VISIBLE):
        return None
    return {
        "id": global_id("Post", post.id),
        "url": _url(settings, paths.post(post.topic_id, post.id, topic.title)),
        "body": post.body,
        "bodyHtml": post.body_html,
        "version": post.version,
        "createdAt": clock.to_datetime(post.created_at),
        "opensTopic": post.opens_topic,
        "author": {"id": global_id("Author", post.author_id), "name": post.author_name},
        "topic": {"id": global_id("Topic", topic.id), "title": topic.title},
        "forum": {"id": global_id("Forum", post.forum_id)},
    }


def _deleted(post: PostRow) -> Data:
    topic = {
        "id": global_id("Topic", post.topic_id),
        "isDeleted": post.topic_state == State.DELETED,
    }
    forum = {"id": global_id("Forum", post.forum_id)}
    return {"post": {"id": global_id("Post", post.id), "topic": topic, "forum": forum}}


async def _member(settings: Settings, member_id: int) -> Data | None:
    author = await Author.get_or_none(id=member_id, kind=AuthorKind.MEMBER)
    if author is None:
        return None
    subs = {
        each.source: each.subject for each in await ExternalIdentity.filter(member_id=member_id)
    }
    sources = [source.name for source in (settings.host, settings.provider) if source]
    sub = next((subs[name] for name in sources if name in subs), None)
    return {"id": global_id("Author", member_id), "name": author.name, "sub": sub}


async def _report(errand: CallWebhook, shown: Data | None) -> Data | None:
    """A reason may quote what it is about, so it goes only where the post does."""
    if errand.message_id:
        filed = await MessageReport.get_or_none(
            message_id=errand.message_id, reporter_id=errand.member_id
        )
        id_, reason = global_id("MessageReport", filed.id) if filed else None, None
    else:
        report = await Report.get_or_none(post_id=errand.post_id, reporter_id=errand.member_id)
        id_ = global_id("Report", report.id) if report else None
        reason = report.reason if report and shown else None
    return {"report": {"id": id_, "reason": reason}, "post": shown} if id_ else None


async def _for_member(runtime: Runtime, errand: CallWebhook, shown: Data | None) -> Data | None:
    if not (visitors := await unread.members(runtime, [errand.member_id or 0])):
        return None
    [visitor] = visitors
    data: Data = {"member": await _member(runtime.settings, visitor.author_id)}
    if errand.event == WebhookEvent.NOTIFICATION_DUE:
        found = await notices.standing(visitor, errand.post_id, errand.message_id)
        if found is None:
            return None
        item, described = found
        # The title goes only where the post does.
        is_withheld = item.kind and not shown
        path = paths.post(item.thread_id, item.post_id) if is_withheld else described.path
        data["post"] = shown
        data["notification"] = {
            "kind": item.kind.name if item.kind else "MESSAGE",
            "postId": global_id("Post", item.post_id) if item.kind else None,
            "topicId": global_id("Topic", item.thread_id) if item.kind else None,
            "messageId": None if item.kind else global_id("Message", item.message_id),
            "conversationId": None if item.kind else global_id("Conversation", item.thread_id),
            "url": _url(runtime.settings, path),
        }
    return data | {"badge": (await unread.badges(visitors))[visitor]}


def _url(settings: Settings, path: str) -> str:
    return (settings.public_url or "").rstrip("/") + path
