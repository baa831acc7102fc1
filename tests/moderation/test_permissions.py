"""Who may call each mutation and subscription, and each query that is not for everyone."""

from types import SimpleNamespace

import pytest

from readmark.schema import schema
from tests.support.people import PASSWORD, Failed
from tests.support.receivers import NOWHERE, Device, add_hook

# Each role has the rights of those before it, but only the author has the author's.
ROLES = "guest", "member", "author", "moderator", "staff", "admin"
NAMES = {role: role.title() for role in ROLES} | {"moderator": "Keeper", "staff": "Steward"}


def from_(role, refusal="FORBIDDEN"):
    """The code that each role before this one gets."""
    return dict.fromkeys(ROLES[: ROLES.index(role)], refusal)


ANYONE = {}
MEMBERS, AUTHOR, MODERATORS = from_("member"), from_("author"), from_("moderator")
STAFF, ADMINS = from_("staff"), from_("admin")
SEEING_ALL = from_("author", "NOT_FOUND")
PARTICIPANTS = {**dict.fromkeys(ROLES, "NOT_FOUND"), "guest": "FORBIDDEN", "author": None}

# In an input, $name stands for that thing in `world`.
MUTATIONS = {
    "startVisit": (ANYONE, None),
    "register": ({**dict.fromkeys(ROLES, "FORBIDDEN"), "guest": None}, "name: $role password: $pw"),
    "logIn": (ANYONE, 'name: "Bystander" password: $pw'),
    "logOut": (ANYONE, None),
    "setAvatar": (MEMBERS, "url: null"),
    "updateProfile": (MEMBERS, 'about: "x"'),
    "changePassword": (MEMBERS, "currentPassword: $pw newPassword: $pw"),
    "changeEmail": (MEMBERS, "password: $pw"),
    "endOtherSessions": (MEMBERS, None),
    "exportData": (MEMBERS, None),
    "eraseAccount": (MEMBERS, "password: $pw"),
    "endSession": (PARTICIPANTS, "sessionId: $session"),
    # Anyone may try these. They need a mail server, or a link that one sent.
    "resendConfirmation": ({**dict.fromkeys(ROLES, "UNAVAILABLE"), **MEMBERS}, None),
    "requestPasswordReset": (dict.fromkeys(ROLES, "UNAVAILABLE"), 'email: "a@example.org"'),
    "confirmEmail": (dict.fromkeys(ROLES, "BAD_INPUT"), 'token: "x"'),
    "resetPassword": (dict.fromkeys(ROLES, "BAD_INPUT"), 'token: "x" password: $pw'),
    # These need a host or a provider, which tests/sso has.
    "logInWithJwt": (dict.fromkeys(ROLES, "FORBIDDEN"), 'jwt: "x"'),
    "startProviderLogin": (dict.fromkeys(ROLES, "FORBIDDEN"), "intent: LOG_IN"),
    "finishProviderLogin": (dict.fromkeys(ROLES, "FORBIDDEN"), 'key: "x" query: "x"'),
    "unlinkIdentity": (MEMBERS, 'source: "x"'),
    "unsubscribe": (dict.fromkeys(ROLES, "BAD_INPUT"), 'token: "x"'),
    "setLanguage": (MEMBERS, 'language: "ru"'),
    "updateMailSettings": (MEMBERS, "mailDigest: DAILY"),
    "updateSettings": (MEMBERS, "allowReadReceipts: true"),
    "startConversation": (MEMBERS, 'authorIds: [$bystander] body: "x"'),
    "sendMessage": (PARTICIPANTS, 'conversationId: $conversation body: "x"'),
    "deleteMessage": (PARTICIPANTS, "messageId: $message"),
    "addParticipant": (PARTICIPANTS, "conversationId: $conversation authorId: $latecomer"),
    "leaveConversation": (PARTICIPANTS, "conversationId: $conversation"),
    "reportMessage": (PARTICIPANTS, 'messageId: $answer reason: "x"'),
    "resolveMessageReport": (STAFF, "reportId: $message_report"),
    "markDelivered": (ANYONE, "tokens: []"),
    "createForum": (ADMINS, 'title: "x"'),
    "updateForum": (ADMINS, 'forumId: $forum title: "x"'),
    "moveForum": (ADMINS, "forumId: $forum"),
    "deleteForum": (ADMINS, "forumId: $other_forum"),
    "createWebhook": (ADMINS, "url: $nowhere events: [POST_PUBLISHED]"),
    "updateWebhook": (ADMINS, "id: $webhook isOn: false"),
    "renewWebhookSecret": (ADMINS, "id: $webhook"),
    "deleteWebhook": (ADMINS, "id: $webhook"),
    "testWebhook": (ADMINS, "id: $webhook"),
    "retryWebhookDelivery": (ADMINS, "id: $delivery"),
    "subscribeToPush": (MEMBERS, "endpoint: $nowhere p256dh: $p256dh auth: $auth"),
    "unsubscribeFromPush": (MEMBERS, None),
    "createGroup": (ADMINS, 'name: "x"'),
    "updateGroup": (ADMINS, 'name: "Donors"'),
    "deleteGroup": (ADMINS, 'name: "Donors"'),
    "addGroupMember": (ADMINS, 'group: "staff" authorId: $bystander'),
    "removeGroupMember": (ADMINS, 'group: "Donors" authorId: $bystander'),
    "setAdmin": (ADMINS, "authorId: $bystander isAdmin: true"),
    "renameMember": (STAFF, "authorId: $latecomer name: $role"),
    "updateSite": (ADMINS, 'name: "x"'),
    "createInvitation": (ADMINS, "uses: 1"),
    "revokeInvitation": (ADMINS, "id: $invitation"),
    "createApiKey": (ADMINS, 'authorId: $bystander name: "x"'),
    "revokeApiKey": ({**PARTICIPANTS, "admin": None}, "id: $key"),
    "reportPost": (MEMBERS, 'postId: $post reason: "x"'),
    "resolveReport": (from_("moderator", "NOT_FOUND"), "reportId: $report"),
    "banAuthor": (STAFF, "authorId: $bystander"),
    "unbanAuthor": (STAFF, "authorId: $bystander"),
    "deleteAuthorPosts": (MODERATORS, "authorId: $bystander"),
    "watchTopic": (MEMBERS, "topicId: $topic watched: true"),
    "react": (MEMBERS, 'postId: $post emoji: "👍" reacted: true'),
    "watchForum": (MEMBERS, "forumId: $forum watched: true"),
    "dismissNotification": (MEMBERS, "notificationId: $notification"),
    "createTopic": (MEMBERS, 'forumId: $forum title: "x" body: "x"'),
    "createPost": (MEMBERS, 'topicId: $topic body: "x"'),
    "editPost": (AUTHOR, 'postId: $post body: "x" version: $version'),
    "deletePost": (AUTHOR, "postId: $post"),
    "restorePost": (SEEING_ALL, "postId: $deleted"),
    "approvePost": ({**MODERATORS, **SEEING_ALL}, "postId: $waiting"),
    "markRead": (ANYONE, "tokens: []"),
    "markAllRead": (ANYONE, "token: $read_all"),
    "markUnread": (SEEING_ALL, "postId: $private_post"),
    "ignore": (SEEING_ALL, "targetId: $private_topic"),
    "unignore": (SEEING_ALL, "targetId: $private_topic"),
    "splitTopic": (MODERATORS, 'postIds: [$post] title: "x"'),
    "mergeTopics": (MODERATORS, "topicId: $topic intoTopicId: $private_topic"),
    "moveTopic": (MODERATORS, "topicId: $topic forumId: $other_forum"),
    "renameTopic": (MODERATORS, 'topicId: $topic title: "x"'),
    "pinTopic": (MODERATORS, "topicId: $topic pinned: true"),
    "lockTopic": (MODERATORS, "topicId: $topic locked: true"),
}
# These use up what they act on, so only the first role that may is tried.
ONCE = {"revokeApiKey", "eraseAccount", "deletePost", "splitTopic", "mergeTopics"}

SUBSCRIPTIONS = {
    "changes": (ANYONE, ""),
    "topicChanges": (SEEING_ALL, "(topicId: $private_topic)"),
    "conversationChanges": (
        {**PARTICIPANTS, "guest": "NOT_FOUND"},
        "(conversationId: $conversation)",
    ),
}

QUERIES = {
    **dict.fromkeys(["apiKeys", "invitations"], ADMINS),
    "webhooks": ADMINS,
    **dict.fromkeys(["waitingPosts", "deletedPosts", "reports", "auditLog"], MODERATORS),
    **dict.fromkeys(["groups", "memberList", "messageReports", "statistics"], STAFF),
}


def test_every_mutation_and_subscription_has_a_case():
    assert MUTATIONS.keys() == schema._schema.mutation_type.fields.keys()
    assert SUBSCRIPTIONS.keys() == schema._schema.subscription_type.fields.keys()


@pytest.fixture
async def world(site, admin):
    people = {role: await site.member(NAMES[role]) for role in ROLES[1:-1]}
    people |= {"guest": await site.guest(), "admin": admin}
    author, moderators = people["author"], [people["moderator"].id]
    bystander, other, latecomer = [await site.member(n) for n in ("Bystander", "Other", "Late")]
    await admin.mutate("addGroupMember", group="staff", authorId=people["staff"].id)
    for group in "Donors", "Insiders":
        await admin.mutate("createGroup", name=group)
    await admin.mutate("addGroupMember", group="Insiders", authorId=author.id)
    forum, other_forum, queued, private = [
        await admin.create_forum(moderatorIds=moderators, writers=["members"], **settings)
        for settings in ({}, {}, {"needsApproval": True}, {"readers": ["Insiders", "staff"]})
    ]
    topic = (await admin.create_topic(forum)).topic
    post, deleted = await author.reply(topic), await author.reply(topic)
    await author.mutate("deletePost", postId=deleted.id)
    await admin.mutate("editPost", postId=post.id, body="Edited, which its author is told")
    await bystander.mutate("reportPost", postId=post.id, reason="x")
    hidden = await admin.create_topic(private)
    sent = await author.mutate(
        "startConversation",
        "message { id conversation { id } }",
        authorIds=[bystander.id, other.id],
        body="x",
    )
    conversation = sent["message"]["conversation"]["id"]
    answer = await other.mutate(
        "sendMessage", "message { id }", conversationId=conversation, body="x"
    )
    await other.mutate("reportMessage", messageId=sent["message"]["id"], reason="x")
    reported = await admin.query("{ messageReports { nodes { id } } }")
    await site.log_in("Author")
    own = await author.viewer("sessions { nodes { id isCurrent } } notifications { nodes { id } }")
    hook = await add_hook(admin, NOWHERE, "BADGE_CHANGED")
    tested = await admin.mutate("testWebhook", "delivery { id }", id=hook["id"])
    things = {
        "pw": PASSWORD,
        "key": (await admin.mutate("createApiKey", "id", authorId=author.id, name="x"))["id"],
        "invitation": (await admin.mutate("createInvitation", "id", uses=1))["id"],
        "nowhere": NOWHERE,
        "webhook": hook["id"],
        "delivery": tested["delivery"]["id"],
        **Device().keys,
        "forum": forum,
        "other_forum": other_forum,
        "topic": topic,
        "post": post.id,
        "deleted": deleted.id,
        "waiting": (await author.create_topic(queued)).id,
        "private_topic": hidden.topic,
        "private_post": hidden.id,
        "bystander": bystander.id,
        "latecomer": latecomer.id,
        "report": (await admin.query("{ reports { nodes { id } } }"))["reports"]["nodes"][0]["id"],
        "message": sent["message"]["id"],
        "answer": answer["message"]["id"],
        "message_report": reported["messageReports"]["nodes"][0]["id"],
        "conversation": conversation,
        "session": next(s["id"] for s in own["sessions"]["nodes"] if not s["isCurrent"]),
        "notification": own["notifications"]["nodes"][0]["id"],
    }
    return SimpleNamespace(people=people, things=things)


async def filled_in(text, world, role):
    things = {**world.things, "role": f"New {role}"}
    if "$read_all" in text:
        things["read_all"] = await world.people[role].read_all_token()
    if "$version" in text:
        post = await world.people["author"].node("Post", things["post"], "version")
        text = text.replace("$version", str(post["version"]))
    for name in sorted(things, key=len, reverse=True):
        text = text.replace(f"${name}", f'"{things[name]}"')
    return text


async def code_of(call):
    try:
        await call
    except Failed as failed:
        return failed.code
    return None


@pytest.mark.parametrize("name", MUTATIONS)
async def test_a_mutation_is_refused_to_all_who_may_not(world, name):
    refusals, fields = MUTATIONS[name]
    text = f"mutation {{ {name}{f'(input: {{{fields}}})' if fields else ''} {{ __typename }} }}"
    allowed = [role for role in ROLES if not refusals.get(role)]
    tried = [role for role in ROLES if refusals.get(role)] + allowed[: 1 if name in ONCE else None]
    codes = {
        role: await code_of(world.people[role].query(await filled_in(text, world, role)))
        for role in tried
    }
    assert codes == {role: refusals.get(role) for role in tried}


async def test_subscriptions_and_queries_are_refused_to_all_who_may_not(world):
    for role, person in world.people.items():
        for name, refusals in QUERIES.items():
            code = await code_of(person.query(f"{{ {name} {{ __typename }} }}"))
            assert (name, role, code) == (name, role, refusals.get(role))
        for name, (refusals, arguments) in SUBSCRIPTIONS.items():
            text = await filled_in(f"subscription {{ {name}{arguments} {{ reset }} }}", world, role)
            async with await person.subscribe(text) as stream:
                errors = (await stream.result()).get("errors")
            code = errors and errors[0]["extensions"]["code"]
            assert (name, role, code) == (name, role, refusals.get(role))


async def test_the_viewer_can_fields_say_what_the_mutations_do(world):
    selection = """viewerCanEdit viewerCanDelete
        topic { viewerCanReply viewerCanModerate forum { viewerCanCreateTopic } }"""
    for role, person in world.people.items():
        post = await person.node("Post", world.things["post"], selection)
        said = {
            "editPost": post["viewerCanEdit"],
            "deletePost": post["viewerCanDelete"],
            "createPost": post["topic"]["viewerCanReply"],
            "pinTopic": post["topic"]["viewerCanModerate"],
            "createTopic": post["topic"]["forum"]["viewerCanCreateTopic"],
        }
        assert said == {name: role not in MUTATIONS[name][0] for name in said}
