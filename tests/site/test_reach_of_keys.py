"""The whole schema, as API keys see it."""

import json

from graphql import get_named_type, is_leaf_type, is_required_argument

from readmark.schema import schema
from tests.moderation.test_permissions import MUTATIONS, filled_in, world  # noqa: F401
from tests.site.support import key_for, reason_of
from tests.support.people import PASSWORD
from tests.support.racing import contents

TYPES = schema._schema
PRIVATE_TYPES = {
    *(name for name in TYPES.type_map if name.startswith(("Conversation", "Message", "Webhook"))),
    *["Receipt", "Session", "SessionPayload", "ExportPayload", "ApiKey", "ApiKeyPayload"],
    *["LinkedIdentity", "UpdateWebhookPayload"],
}
LISTS = {name for name in PRIVATE_TYPES if name.endswith("Connection")}
# Beside those whose payload is private.
CLOSED = """changePassword changeEmail resendConfirmation confirmEmail requestPasswordReset
    endSession endOtherSessions startProviderLogin unlinkIdentity revokeApiKey updateSettings
    deleteMessage leaveConversation markDelivered reportMessage resolveMessageReport
    subscribeToPush unsubscribeFromPush deleteWebhook setAvatar setLanguage"""
ADDRESS = "private@example.org"


def everything(type_, seen):
    """Each field that needs no argument, with each type spelt out once."""
    fields = ["__typename"]
    for name, field in getattr(type_, "fields", {}).items():
        inner = get_named_type(field.type)
        if any(map(is_required_argument, field.args.values())):
            continue
        if is_leaf_type(inner):
            fields.append(name)
        elif inner.name in seen:
            fields.append(f"{name} {{ __typename }}")
        else:
            seen.add(inner.name)
            fields.append(f"{name} {everything(inner, seen)}")
    return "{ " + " ".join(fields) + " }"


def private_in(answer):
    text = json.dumps(answer)
    return {word for word in (*PRIVATE_TYPES - LISTS, ADDRESS) if f'"{word}"' in text}


async def sweep(visitor, things):
    """What is private in the answers to each field of Query, Viewer and Author."""
    arguments = {
        "conversation": f'(id: "{things["conversation"]}")',
        "conversationChanges": f'(conversationId: "{things["conversation"]}")',
        "conversationWith": f'(authorIds: ["{things["bystander"]}", "{things["other"]}"])',
        "node": f'(id: "{things["message"]}")',
    }
    found = set()
    for owner, around in [
        ("Query", "{ %s }"),
        ("Viewer", "{ viewer { %s } }"),
        ("Author", '{ member(name: "Author") { %s } }'),
    ]:
        for name, field in TYPES.type_map[owner].fields.items():
            inner = get_named_type(field.type)
            if name not in arguments and any(map(is_required_argument, field.args.values())):
                assert inner.name not in PRIVATE_TYPES, f"Give {name} its arguments here."
                continue
            seen = {"Viewer", "Author", "Topic", "Forum", "Post", inner.name}
            below = "" if is_leaf_type(inner) else everything(inner, seen)
            answer = await visitor.send(around % f"{name}{arguments.get(name, '')} {below}")
            codes = {error["extensions"]["code"] for error in answer.get("errors", ())}
            assert codes <= {"FORBIDDEN", "NOT_FOUND"}, (name, answer)
            found |= private_in(answer.get("data"))
    return found


async def test_no_field_gives_a_key_anything_private(site, admin, world):  # noqa: F811
    author = world.people["author"]
    other = (await admin.query('{ member(name: "Other") { id } }'))["member"]["id"]
    await admin.mutate("setAdmin", authorId=author.id, isAdmin=True)
    await author.mutate("changeEmail", password=PASSWORD, email=ADDRESS)
    bot, things = await key_for(admin, author), world.things | {"other": other}
    in_person = await sweep(author, things)
    assert in_person >= {"Conversation", "Message", "MessageReport", "Session", "ApiKey", ADDRESS}
    assert await sweep(bot, things) == set()
    counts = "unreadMessageCount unreadConversationCount reportCount"
    assert list((await author.viewer(counts)).values()) == [1, 1, 2]
    assert list((await bot.viewer(counts)).values()) == [0, 0, 1]


async def test_no_mutation_of_a_key_touches_anything_private(site, admin, world):  # noqa: F811
    author = world.people["author"]
    await admin.mutate("setAdmin", authorId=author.id, isAdmin=True)
    bot, reader = await key_for(admin, author), await key_for(admin, author, readOnly=True)
    await bot.viewer("id"), await reader.viewer("id")
    before = await contents()
    for name, (_, fields) in MUTATIONS.items():
        if name == "startVisit":
            continue
        given = await filled_in(f"(input: {{{fields}}})" if fields else "", world, "author")
        text = f"mutation {{ {name}{given} {{ __typename }} }}"
        refusals = {"READ_ONLY_API_KEY", "NOT_WITH_API_KEY"}
        assert await reason_of(reader.query(text)) in refusals, name
        payload = get_named_type(TYPES.mutation_type.fields[name].type).name
        if payload in PRIVATE_TYPES or name in CLOSED.split():
            assert await reason_of(bot.query(text)) == "NOT_WITH_API_KEY", name
    assert await contents() == before


async def test_no_token_or_event_tells_a_key_of_a_conversation(site, admin, forum):
    ann, post = await site.member("Ann"), await admin.create_topic(forum)
    bot = await key_for(admin, admin)
    changes = "changes(after: $after) { reset conversations { id } goneConversationIds %s }"
    cursor = (await bot.query("{ changes { cursor } }"))["changes"]["cursor"]
    async with await bot.subscribe(
        f"subscription($after: String) {{ {changes % 'topics { id }'} }}", after=cursor
    ) as stream:
        await stream.result()
        sent = await ann.mutate(
            "startConversation",
            "message { id conversation { id } }",
            authorIds=[admin.id],
            body="x",
        )
        message, talk = sent["message"]["id"], sent["message"]["conversation"]["id"]
        token = (await admin.node("Message", message, "readToken"))["readToken"]
        assert await bot.mark_read(token) == [token]
        await bot.mutate("banAuthor", authorId=ann.id, deletePosts=True)
        assert await admin.node("Message", message, "isNew body") == {"isNew": True, "body": "x"}
        await admin.mark_read(token)
        await admin.mutate("reportMessage", messageId=message, reason="x")
        await admin.mutate("leaveConversation", conversationId=talk)
        await admin.reply(post.topic)
        quiet = {"reset": False, "conversations": [], "goneConversationIds": []}
        event = (await stream.result())["data"]["changes"]
        assert event == quiet | {"topics": [{"id": post.topic}]}
    polled = await bot.query(f"query($after: String) {{ {changes % ''} }}", after=cursor)
    assert polled["changes"] == quiet
    # Tokens that stayed the same until the member read a message would date that read.
    assert await bot.read_token(post) != await bot.read_token(post)
