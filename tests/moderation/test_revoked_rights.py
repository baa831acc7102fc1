"""A right that is revoked between a request's identification and its lock is not used.

Each mutation is sent as its case in `test_permissions` has it, so a new one is covered with that.
"""

import re
from functools import partial

import pytest

from readmark.schema import schema
from tests.moderation.test_permissions import (
    ANYONE,
    MEMBERS,
    MUTATIONS,
    NAMES,
    ROLES,
    code_of,
    filled_in,
    world,  # noqa: F401
)
from tests.operations.filling import contents
from tests.support.people import PASSWORD
from tests.support.racing import before_the_lock

# The cases there would write nothing.
WRITING = {
    "changeEmail": (MEMBERS, 'password: $pw email: "new@example.org"'),
    "resendConfirmation": (MEMBERS, None),
    "markRead": (ANYONE, "tokens: [$token_for_post]"),
}
# These rest on no right of a member who is logged in.
EXEMPT = {
    "startVisit": "It stores nothing.",
    "requestPasswordReset": "Anyone may.",
    "unsubscribe": "It rests on the token of a mail.",
    "startProviderLogin": "It stores nothing.",
    **dict.fromkeys(["logInWithJwt", "finishProviderLogin"], "It rests on the source's word."),
    "markDelivered": "It only queues what the worker checks again.",
    **dict.fromkeys(["register", "logIn", "confirmEmail", "resetPassword"], "It is tested below."),
}
CASES = MUTATIONS | WRITING
IN_A_FORUM = re.compile(r"\$(forum|topic|post|deleted|waiting|private_\w+|token_for_post)\b")


@pytest.fixture
def settings(mailbox):
    return mailbox.settings


async def assert_is_refused(send, revoke, why=""):
    """Without a trace, and as it is when it is sent afterwards."""
    with before_the_lock(revoke) as gap:
        code = await code_of(send())
    assert gap.rows, f"{why}: it began no transaction. Give it a case in WRITING, or in EXEMPT."
    assert code in ("UNAUTHENTICATED", "FORBIDDEN", "NOT_FOUND", "BAD_INPUT"), why
    assert await contents() == gap.rows, why
    assert await code_of(send()) == code, why


class Revoking:
    """Each of these takes one person's right, or with `undo` gives it back."""

    def __init__(self, site, owner, forums, person, role):
        self.site, self.owner, self.forums = site, owner, forums
        self.person, self.role = person, role

    async def demotion(self, undo=False):
        await self.owner.mutate("setAdmin", authorId=self.person.id, isAdmin=undo)

    async def removal_from_staff(self, undo=False):
        await self._membership("staff", undo)

    async def removal_from_a_group(self, undo=False):
        await self._membership("Insiders", undo)

    async def removal_as_moderator(self, undo=False):
        await self._forums("moderatorIds", [], undo)

    async def closed_forum(self, undo=False):
        await self._forums("readers", ["staff"], undo)

    async def read_only_forum(self, undo=False):
        await self._forums("writers", ["staff"], undo)

    async def ended_session(self, undo=False):
        if undo:
            await self.person.log_in(NAMES[self.role])
        else:
            await (await self.site.log_in(NAMES[self.role])).mutate("endOtherSessions")

    async def ban(self, undo=False):
        # An admin cannot be banned.
        if self.role == "admin" and not undo:
            await self.demotion()
        await self.owner.mutate("unbanAuthor" if undo else "banAuthor", authorId=self.person.id)

    async def _membership(self, group, undo):
        mutation = "addGroupMember" if undo else "removeGroupMember"
        await self.owner.mutate(mutation, group=group, authorId=self.person.id)

    async def _forums(self, setting, revoked, undo):
        for forum in self.forums:
            was = forum | {"moderatorIds": [each["id"] for each in forum["moderators"]]}
            change = {setting: was[setting] if undo else revoked}
            await self.owner.mutate("updateForum", forumId=forum["id"], **change)


def revocations(name):
    """Each role that may send it, with each way to lose that right."""
    refusals, fields = CASES[name]
    allowed = [role for role in ROLES[1:] if not refusals.get(role)]
    assert allowed, "No member may send it. Give it a case in WRITING, or in EXEMPT."
    least = allowed[0]
    if refusals.get("member"):
        if "moderator" in allowed:
            yield "moderator", Revoking.removal_as_moderator
        if "staff" in allowed:
            yield "staff", Revoking.removal_from_staff
        if least == "admin":
            yield "admin", Revoking.demotion
    # markRead rejects a token instead, which is tested below.
    if least in ("member", "author") and IN_A_FORUM.search(fields or "") and name != "markRead":
        yield least, Revoking.closed_forum
        if "$private_" in fields:
            yield least, Revoking.removal_from_a_group
    if name in ("createTopic", "createPost"):
        yield least, Revoking.read_only_forum
    yield least, Revoking.ended_session
    # Last, since undoing it brings back no session.
    yield least, Revoking.ban


@pytest.mark.parametrize("name", sorted(schema._schema.mutation_type.fields.keys() - EXEMPT.keys()))
async def test_no_mutation_uses_a_right_that_has_just_been_revoked(site, world, name):  # noqa: F811
    owner, member, fields = await site.admin("Owner"), world.people["member"], CASES[name][1]
    forums = (await owner.query("{ forums { id readers writers moderators { id } } }"))["forums"]
    await member.mutate("changeEmail", password=PASSWORD, email="old@example.org")
    post = await member.node("Post", world.things["post"], "readToken")
    world.things["token_for_post"] = post["readToken"]
    text = f"mutation {{ {name}{f'(input: {{{fields}}})' if fields else ''} {{ __typename }} }}"

    for role, way in revocations(name):
        person = world.people[role]
        revoke = partial(way, Revoking(site, owner, forums, person, role))
        send = partial(person.query, await filled_in(text, world, role))
        why = f"{way.__name__} of the {role}"
        await assert_is_refused(send, revoke, why)
        await revoke(undo=True)


@pytest.mark.parametrize("action", ["post", "register"])
async def test_a_guest_who_has_just_been_banned_is_refused(site, admin, forum, action):
    guest = await site.guest()
    topic = (await guest.create_topic(forum)).topic
    send = partial(guest.reply, topic) if action == "post" else partial(guest.register, "Ann")
    await assert_is_refused(send, partial(admin.mutate, "banAuthor", authorId=guest.id))


async def test_a_topic_that_has_just_been_locked_takes_no_reply(site, admin, forum):
    guest, topic = await site.guest(), (await admin.create_topic(forum)).topic
    lock = partial(admin.mutate, "lockTopic", topicId=topic, locked=True)
    await assert_is_refused(partial(guest.reply, topic), lock)


async def test_one_who_has_just_left_a_conversation_sends_nothing_to_it(world):  # noqa: F811
    author, talk = world.people["author"], world.things["conversation"]
    await assert_is_refused(
        partial(author.mutate, "sendMessage", conversationId=talk, body="x"),
        partial(author.mutate, "leaveConversation", conversationId=talk),
    )


async def test_a_token_for_a_forum_that_has_just_closed_is_rejected(site, admin, forum):
    member = await site.member("Ann")
    token = await member.read_token(await admin.create_topic(forum))
    with before_the_lock(partial(admin.mutate, "updateForum", forumId=forum, readers=["staff"])):
        assert await member.mark_read(token) == [token]
    assert await site.rows("read_cursor") == 0


@pytest.mark.parametrize("way", ["ban", "new password"])
async def test_a_password_that_has_just_lost_its_worth_opens_no_session(site, admin, way):
    ann, guest = await site.member("Ann"), await site.guest()
    change = {"currentPassword": PASSWORD, "newPassword": f"{PASSWORD} staple"}
    ways = {
        "ban": partial(admin.mutate, "banAuthor", authorId=ann.id),
        "new password": partial(ann.mutate, "changePassword", **change),
    }
    await assert_is_refused(partial(guest.log_in, "Ann"), ways[way])


@pytest.mark.parametrize("name", ["confirmEmail", "resetPassword"])
async def test_a_link_that_has_just_been_withdrawn_does_nothing(site, mailbox, name):
    ann, guest = await site.visitor().register("Ann", email="a@example.org"), await site.guest()
    given = {"token": await mailbox.token()}
    if name == "resetPassword":
        await ann.mutate("confirmEmail", **given)
        await ann.mutate("requestPasswordReset", email="a@example.org")
        given = {"token": await mailbox.token(), "password": PASSWORD}
    withdraw = partial(ann.mutate, "changeEmail", password=PASSWORD)
    await assert_is_refused(partial(guest.mutate, name, **given), withdraw)
