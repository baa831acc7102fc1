"""Fills a forum, and writes down what each visitor holds and is answered.

This runs as a script with a release's own code and test support, so it may use only what that
release has. To test a step in `readmark/upgrades/`, store here what the step works on.
"""

import asyncio
import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from argon2 import PasswordHasher
from tortoise import Tortoise

import readmark
from readmark.core import clock
from tests.support import dumps
from tests.support.local import serve_locally
from tests.support.mail import Mailbox
from tests.support.people import PASSWORD

ODD_TEXT = "Grüße, 世界 'quoted' \\N \t tab  \nline with **weight** and <b>signs</b>"
TYPED = "Run setup.py\n**注意：**明天 @_wren_"
# Each was a name of its own. The last two differ in a Cyrillic letter.
NAMESAKES = ["İpek", "ipek", "ıpek", "İrem", "Cole", "\u0421ole"]
SENT = "message { id readToken conversation { id } }"

AUTHOR = "id name kind about joinedAt isIgnored standing { isAdmin groups ban { until reason } }"
POSTS = f"""nodes {{ id body bodyHtml createdAt editedAt isNew isFresh isWaiting isDeleted
    author {{ {AUTHOR} }} }}"""
QUESTIONS = {
    "viewer": f"""{{ viewer {{ id isMember isAdmin isStaff isModerator email isEmailConfirmed
        allowReadReceipts newTopicCount newTopics {{ nodes {{ id }} }} ignored {{ id }}
        waitingPostCount reportCount author {{ {AUTHOR} }} }} }}""",
    "sessions": "{ viewer { sessions { nodes { id createdAt isCurrent } } } }",
    "notifications": """{ viewer { notificationCount
        notifications { nodes { id kind createdAt topicTitle post { id } } } } }""",
    "conversations": """{ viewer { unreadMessageCount conversations(first: 5) { nodes {
        id unreadCount participants { id } messages(first: 10) { nodes { id body bodyHtml isNew
        isDeleted status receipts { recipient { id } deliveredAt readAt } } } } } } }""",
    "forums": """{ forums { id title description readers writers needsApproval moderators { id }
        topicCount newTopicCount isFresh isIgnored viewerCanCreateTopic children { id title }
        topics(first: 10) { nodes { id title postCount isPinned isLocked isWatched isIgnored
        isFresh newPostCount firstNewPost { id } lastPostAt viewerCanReply } } } }""",
    "search": '{ search(query: "lighthouse") { nodes { id snippetHtml } } }',
    "members": '{ member(name: "ZOË") { id } suggestMembers(prefix: "a") { name } }',
    "groups": "{ groups { name description memberCount } }",
    "waiting": f"{{ waitingPosts {{ {POSTS} }} }}",
    "deleted": f"{{ deletedPosts {{ {POSTS} }} }}",
    "reports": "{ reports { nodes { id reason createdAt post { id } reporter { id } } } }",
    "audit": "{ auditLog(first: 50) { nodes { id action detail createdAt actor { id } } } }",
}


async def answers(person, questions):
    """A refusal is an answer too."""
    found = {}
    for name, query in questions.items():
        result = await person.send(query)
        codes = sorted({error["extensions"]["code"] for error in result.get("errors", [])})
        assert set(codes) <= {"FORBIDDEN", "UNAUTHENTICATED"}, result
        found[name] = {"data": result["data"], "refusals": codes}
    return found


async def fill_accounts(site, admin, mailbox):
    ann = await site.visitor().register("Ann", email="ann@example.org")
    await ann.mutate("confirmEmail", token=await mailbox.token())
    await ann.mutate("requestPasswordReset", email="ann@example.org")
    reset_token = await mailbox.token()
    await ann.mutate("updateProfile", about=ODD_TEXT)
    zoe = await site.member("Zoë")
    await admin.mutate("createGroup", name="keepers", description="They keep the light")
    await admin.mutate("addGroupMember", group="keepers", authorId=ann.id)
    return ann, zoe, reset_token


async def fill_forums(site, admin, ann, zoe, guest):
    forum = await admin.create_forum(moderatorIds=[zoe.id])
    await admin.create_forum("Child", parentId=forum)
    closed = await admin.create_forum("Keepers", readers=["keepers"], writers=["keepers"])
    checked = await admin.create_forum("Checked", needsApproval=True)
    first = await admin.create_topic(forum, "The lighthouse", ODD_TEXT, clientKey="first")
    await ann.mutate("watchTopic", topicId=first.topic, watched=True)
    second = await guest.reply(first.topic, "A lighthouse for @Ann", guestName="Passer-by")
    third = await zoe.reply(first.topic)
    await zoe.mutate("editPost", postId=third.id, body="An edited reply")
    await admin.mutate("deletePost", postId=(await ann.reply(first.topic)).id)
    last = await admin.reply(first.topic)
    other, merged = await ann.create_topic(forum), await admin.create_topic(forum)
    await admin.mutate("mergeTopics", topicId=merged.topic, intoTopicId=other.topic)
    await admin.mutate("pinTopic", topicId=other.topic, pinned=True)
    await admin.mutate("lockTopic", topicId=other.topic, locked=True)
    secret = await admin.create_topic(closed, body="The lighthouse key")
    await guest.create_topic(checked)
    await ann.mutate("reportPost", postId=second.id, reason="Off the subject")

    leaver, banned = await site.member("Leaver"), await site.member("Banned")
    await leaver.create_topic(forum)
    await leaver.mutate("eraseAccount", password=PASSWORD)
    await banned.reply(first.topic)
    await admin.mutate("banAuthor", authorId=banned.id, reason="Noise")

    await guest.read(second)
    await guest.mutate("ignore", targetId=other.topic)
    await zoe.read(last, merged)
    await zoe.mutate("markUnread", postId=second.id)
    await ann.mutate("ignore", targetId=banned.id)
    posts = {"first": first, "edited": third, "last": last, "other": other, "secret": secret}
    return forum, posts


async def fill_conversations(admin, ann, zoe):
    for member in admin, ann:
        await member.mutate("updateSettings", allowReadReceipts=True)
    sent = await admin.mutate(
        "startConversation", SENT, authorIds=[ann.id, zoe.id], body=ODD_TEXT, clientKey="start"
    )
    talk = sent["message"]["conversation"]["id"]
    await ann.mark_read(
        (await ann.node("Message", sent["message"]["id"], "readToken"))["readToken"]
    )
    await zoe.mutate("leaveConversation", conversationId=talk)
    await ann.mutate("addParticipant", conversationId=talk, authorId=zoe.id)
    gone = await admin.mutate("sendMessage", SENT, conversationId=talk, body="No", clientKey="gone")
    await admin.mutate("deleteMessage", messageId=gone["message"]["id"])
    sent = await admin.mutate("sendMessage", SENT, conversationId=talk, body="Unread")
    return (await ann.node("Message", sent["message"]["id"], "readToken"))["readToken"]


async def fill_text(site, forum, folder):
    from readmark.importers.stackexchange.storing import Import

    from readmark.importers.stackexchange.staging import stage

    members = [await site.member(name) for name in NAMESAKES]
    post = await members[0].create_topic(forum, body=TYPED)
    sent = await members[0].mutate("startConversation", SENT, authorIds=[members[1].id], body=TYPED)
    posts = [dumps.question(1, 0, Body="<p>wrapped\nline<br>\nHistory.SE</p>")]
    dumps.write_dump(folder, posts=posts, comments=[dumps.comment(1, 1, 1, Text="[tag:war]")])
    with stage(folder, lambda *_: None) as dump:
        await Import(site.runtime, dump, "Old", "history.stackexchange.com").run(lambda *_: None)
    ids = {name: member.id for name, member in zip(NAMESAKES, members, strict=True)}
    return {"members": ids, "post": post.id, "message": sent["message"]["id"]}


def questions_about(posts):
    edited = f"""{{ node(id: "{posts["edited"].id}") {{
        ... on Post {{ revisions {{ body replacedAt editor {{ id }} }} }} }} }}"""
    return QUESTIONS | {
        "revisions": edited,
        **{
            f"{name} topic": f'{{ topic(id: "{posts[name].topic}") {{ posts {{ {POSTS} }} }} }}'
            for name in ("first", "other", "secret")
        },
    }


async def run_what_goes_by_the_clock(site):
    from readmark.services.statistics import Recorder

    recorder = Recorder(site.runtime.meter)
    await recorder.record()
    await site.run_jobs()


async def fill(site, mailbox):
    admin, guest, passing = await site.admin(), await site.guest(), await site.guest()
    ann, zoe, reset_token = await fill_accounts(site, admin, mailbox)
    forum, posts = await fill_forums(site, admin, ann, zoe, guest)
    message_token = await fill_conversations(admin, ann, zoe)
    with TemporaryDirectory() as folder:
        text = await fill_text(site, forum, Path(folder))
    await run_what_goes_by_the_clock(site)
    empty = [m.__name__ for m in Tortoise.apps.get_models_iterable() if not await m.exists()]
    assert not empty, f"These tables have no row: {empty}"

    # The passing guest has a credential and no row.
    people = {"admin": admin, "ann": ann, "zoe": zoe}
    people |= {"guest": guest, "passing": passing}
    questions = questions_about(posts)
    visitors = {
        name: {
            "credential": person.token,
            "read_token": await person.read_token(posts["last"]),
            "read_all_token": await person.read_all_token(),
            "cursor": (await person.query("{ changes { cursor } }"))["changes"]["cursor"],
            "answers": await answers(person, questions),
        }
        for name, person in people.items()
    }
    return {
        "visitors": visitors,
        "questions": questions,
        "forum": forum,
        "posts": posts,
        "text": text,
        "reset_token": reset_token,
        "message_token": message_token,
        "time": clock.now(),
    }


async def main(output):
    from readmark.services import passwords

    assert Path(readmark.__file__).is_relative_to(Path.cwd()), "This is not the release's code"
    passwords.hasher = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)
    with Mailbox() as mailbox:
        environment = {k: v for k, v in os.environ.items() if k.startswith("READMARK_")}
        async with serve_locally(environment | mailbox.settings) as site:
            output.write_text(json.dumps(await fill(site, mailbox)))


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
