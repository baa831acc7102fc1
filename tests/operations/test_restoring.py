"""After a restore, ids are given out again. What visitors kept from the lost time hides nothing."""

from types import SimpleNamespace

import pytest

from readmark.models.copying import copy_database
from tests.operations.support import location_of
from tests.support.local import serve_locally
from tests.support.people import Flags, failure

CHANGES = "query($after: String) { changes(after: $after) { cursor reset } }"
SENT = "message { id conversation { id } }"
INBOX = """query($id: ID!) { conversation(id: $id) {
    unreadCount messages(last: 1) { nodes { readToken } } } }"""


async def write_something(admin, ann, forum, topic, conversation):
    """The same steps before and after the restore, so that they take the same ids."""
    posts = [await admin.reply(topic), await admin.create_topic(forum)]
    await admin.mutate("sendMessage", conversationId=conversation, body="Again")
    other = await admin.mutate("startConversation", SENT, authorIds=[ann.id], body="Another")
    return posts, [conversation, other["message"]["conversation"]["id"]]


@pytest.fixture
async def restored(environment, databases, tmp_path):
    async with serve_locally(environment) as site:
        admin, ann, guest = await site.admin(), await site.member("Ann"), await site.guest()
        forum = await admin.create_forum()
        opening = await admin.create_topic(forum)
        await ann.read(opening)
        await guest.read(opening)
        first = await admin.mutate("startConversation", SENT, authorIds=[ann.id], body="Hi")
        places = forum, opening.topic, first["message"]["conversation"]["id"]
    await copy_database(location_of(environment), tmp_path / "backup")

    async with serve_locally(environment) as site:
        readers = [site.visitor(ann.token), site.visitor(guest.token), await site.guest()]
        lost, talks = await write_something(await site.log_in("Admin"), ann, *places)
        readers.append(await site.guest())
        kept = []
        for reader in readers:
            await reader.read(*lost)
            kept.append(
                SimpleNamespace(
                    credential=reader.token,
                    read_tokens=[await reader.read_token(post) for post in lost],
                    read_all_token=await reader.read_all_token(),
                    cursor=(await reader.query(CHANGES))["changes"]["cursor"],
                )
            )
        inboxes = [(await readers[0].query(INBOX, id=talk))["conversation"] for talk in talks]
        lost_session = (await site.log_in("Ann")).token
        lost_member = (await site.member("Ben")).token

    with databases.empty() as new_environment:
        await copy_database(tmp_path / "backup", location_of(new_environment))
        async with serve_locally(new_environment) as site:
            posts, talks = await write_something(await site.log_in("Admin"), ann, *places)
            assert posts == lost
            yield SimpleNamespace(
                site=site,
                forum=forum,
                posts=posts,
                talks=talks,
                kept=[(site.visitor(each.credential), each) for each in kept],
                message_tokens=[inbox["messages"]["nodes"][0]["readToken"] for inbox in inboxes],
                lost_sessions=[lost_session, lost_member],
            )


async def test_credentials_and_tokens_from_the_lost_time_hide_no_post(restored):
    reply, opening = restored.posts
    for reader, kept in restored.kept:
        await reader.mark_read(*kept.read_tokens)
        await reader.mutate("markAllRead", token=kept.read_all_token, forumId=restored.forum)
        await reader.mutate("markAllRead", token=kept.read_all_token)
        await restored.site.run_jobs()
        assert await reader.flags(reply.topic) == Flags(1)
        assert await reader.flags(opening.topic) == Flags(1, fresh=True)


async def test_a_cursor_from_the_lost_time_gets_a_reset(restored):
    for reader, kept in restored.kept:
        await reader.read(restored.posts[0])
        assert (await reader.query(CHANGES, after=kept.cursor))["changes"]["reset"]


async def test_a_token_for_a_lost_message_hides_no_new_one(restored):
    ann, _ = restored.kept[0]
    await ann.mark_read(*restored.message_tokens)
    for talk in restored.talks:
        assert (await ann.query(INBOX, id=talk))["conversation"]["unreadCount"] >= 1


async def test_a_session_from_the_lost_time_is_nobody_elses(restored):
    await restored.site.member("Cam")
    for token in restored.lost_sessions:
        assert (await failure(restored.site.visitor(token).new_topics())).code == "UNAUTHENTICATED"
