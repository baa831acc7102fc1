"""A file is exactly as private as the post or message that holds it."""

import json

import pytest

from benchmarks.operations import operation
from readmark.core import clock
from tests.support.local import run_errands
from tests.support.people import PASSWORD, failure
from tests.uploads.support import (
    drawn,
    fetch,
    first_address,
    html_of,
    stored_files,
    upload,
    who_sees,
)


@pytest.fixture
async def people(site, admin):
    members = {name.lower(): await site.member(name) for name in ("Ada", "Ben", "Cy")}
    return members | {"admin": admin, "guest": await site.guest(), "nobody": site.visitor()}


@pytest.fixture
async def private(admin):
    return await admin.create_forum("Members", readers=["members"], writers=["members"])


MEMBERS = {"ada", "ben", "cy", "admin"}


async def converse(sender, other, body):
    selection = "message { id conversation { id } }"
    sent = await sender.mutate("startConversation", selection, authorIds=[other.id], body=body)
    return sent | {"conversation": sent["message"]["conversation"]}


async def test_a_file_follows_its_post_through_approval_moves_edits_and_deletion(
    people, admin, private
):
    ada, queued = people["ada"], await admin.create_forum(needsApproval=True)
    file = await upload(ada)
    assert await who_sees(file["url"], **people) == {"ada"}
    post = await ada.create_topic(queued, body=file["markdown"])
    assert await who_sees(file["url"], **people) == {"ada", "admin"}
    await admin.mutate("approvePost", postId=post.id)
    assert await who_sees(file["url"], **people) == set(people)
    await admin.mutate("moveTopic", topicId=post.topic, forumId=private)
    assert await who_sees(file["url"], **people) == MEMBERS
    for mutation, input, audience in [
        ("editPost", {"body": "Without it"}, {"ada", "admin"}),
        ("editPost", {"body": file["markdown"]}, MEMBERS),
        ("deletePost", {}, {"ada", "admin"}),
        ("restorePost", {}, MEMBERS),
    ]:
        await admin.mutate(mutation, postId=post.id, **input)
        assert await who_sees(file["url"], **people) == audience


async def test_a_file_follows_its_message_through_joining_reports_leaving_and_deletion(people):
    ada, ben, cy = people["ada"], people["ben"], people["cy"]
    file = await upload(ada)
    sent = await converse(ada, ben, file["markdown"])
    conversation, message = sent["conversation"]["id"], sent["message"]["id"]
    await ada.mutate("addParticipant", conversationId=conversation, authorId=cy.id)
    assert await who_sees(file["url"], **people) == {"ada", "ben"}
    await ben.mutate("reportMessage", messageId=message, reason="Spam")
    await ben.mutate("leaveConversation", conversationId=conversation)
    assert await who_sees(file["url"], **people) == {"ada", "admin"}
    await ada.mutate("deleteMessage", messageId=message)
    assert await who_sees(file["url"], **people) == set()


async def test_pointing_to_anothers_file_publishes_nothing_even_once_they_edit_the_post(
    people, admin, forum
):
    ben, file = people["ben"], await upload(admin, drawn(), "secret.png")
    await converse(admin, ben, file["markdown"])
    post = await ben.create_topic(forum, body=f"![x]({file['url']})")
    await admin.mutate("editPost", postId=post.id, body=f"Mended ![x]({file['url']})")
    assert await who_sees(file["url"], **people) == {"admin", "ben"}
    hidden = '<p>Mended <span class="missing-upload">x</span></p>\n'
    assert await html_of(people["cy"], post) == hidden
    assert "<img" in await html_of(ben, post)


async def test_a_pass_is_its_viewers_own_is_checked_at_each_fetch_and_ends(site, people, private):
    ada, ben, nobody = people["ada"], people["ben"], people["nobody"]
    file, other = await upload(ada), await upload(ada)
    post = await ada.create_topic(private, body=file["markdown"] + other["markdown"])
    adas, bens = [first_address(await html_of(each, post)) for each in (ada, ben)]
    assert adas != bens
    assert (await fetch(nobody, bens)).body == b"The minutes"
    assert (await fetch(nobody, bens.replace(file["url"], other["url"]))).status == 404
    await ben.log_out()
    assert [(await fetch(nobody, each)).status for each in (adas, bens)] == [200, 404]
    clock.advance(30 * clock.MINUTE)
    assert [(await fetch(each, adas)).status for each in (ada, nobody)] == [200, 404]


async def test_a_pasted_pass_is_not_stored(site, people, forum, private):
    ada, ben = people["ada"], people["ben"]
    file = await upload(ada)
    source = await ada.create_topic(private, body=file["markdown"])
    post = await ben.create_topic(forum, body=site.url + first_address(await html_of(ben, source)))
    seen = await people["guest"].node("Post", post.id, "body bodyHtml")
    assert seen["body"] == site.url + file["url"]
    assert "pass=" not in seen["bodyHtml"]


async def test_subscribers_never_share_a_pass(site, people, private):
    ada, readers = people["ada"], [people["ben"], people["cy"]]
    topic, file = (await ada.create_topic(private)).topic, await upload(ada)
    query = """subscription($id: ID!) { topicChanges(topicId: $id) { posts { bodyHtml } } }"""
    streams = [await reader.subscribe(query, id=topic) for reader in readers]
    for stream in streams:
        await stream.next()
    post = await ada.reply(topic, body=file["markdown"])
    sent = [(await stream.next())["posts"][0]["bodyHtml"] for stream in streams]
    assert sent[0] != sent[1]
    await readers[0].log_out()
    fetched = [await fetch(people["nobody"], first_address(html)) for html in sent]
    assert [each.status for each in fetched] == [404, 200]
    assert "pass=" in await html_of(readers[1], post)


async def test_an_api_key_reaches_no_private_file_and_a_read_only_one_uploads_nothing(
    site, people, admin, forum, private
):
    ada, keys = people["ada"], []
    for read_only in False, True:
        made = await admin.mutate(
            "createApiKey", "token", authorId=ada.id, name="Bot", readOnly=read_only
        )
        keys.append(site.visitor(made["token"]))
    key, reader = keys
    sent, unsent, own = await upload(ada), await upload(ada), await upload(key)
    await converse(ada, people["ben"], sent["markdown"])
    await key.create_topic(forum, body=sent["markdown"] + unsent["markdown"])
    for file in sent, unsent:
        assert await who_sees(file["url"], key=key, guest=people["guest"], ada=ada) == {"ada"}
    post = await key.create_topic(private, body=own["markdown"])
    assert (await fetch(people["nobody"], first_address(await html_of(reader, post)))).status == 200
    assert (await failure(upload(reader))).code == "FORBIDDEN"


async def test_a_page_takes_one_statement_for_its_files(site, people, forum):
    ada, query = people["ada"], "posts { nodes { bodyHtml } }"
    plain, rich = await ada.create_topic(forum), await ada.create_topic(forum)
    for _ in range(3):
        await ada.reply(rich.topic, body=(await upload(ada))["markdown"])
    counts = []
    for post in plain, rich:
        with site.statements() as statements:
            await ada.node("Topic", post.topic, query)
        counts.append(statements.count)
    assert counts[1] == counts[0] + 1


async def test_export_lists_files_and_erasure_removes_them(site, people, forum):
    ada, ben = people["ada"], people["ben"]
    posted, sent, unposted = [await upload(ada) for _ in range(3)]
    await ben.reply((await ada.create_topic(forum, body=posted["markdown"])).topic)
    conversation = (await converse(ada, ben, sent["markdown"]))["conversation"]["id"]
    await ada.mutate("leaveConversation", conversationId=conversation)
    assert await who_sees(sent["url"], **people) == {"ben"}
    listed = json.loads((await ada.mutate("exportData", "json"))["json"])["uploads"]
    assert [each["url"] for each in listed] == [each["url"] for each in (posted, sent, unposted)]
    for each in listed:
        assert (await fetch(people["nobody"], each["download"])).body == b"The minutes"
    await ada.mutate("eraseAccount", password=PASSWORD)
    for each in listed:
        assert await who_sees(each["download"], **people) == set()
    await run_errands()
    assert (stored_files(site), await site.rows("upload")) == ([], 0)


async def test_files_that_nothing_holds_are_pruned(site, people, forum):
    ada = people["ada"]
    posted, sent, unposted = [await upload(ada) for _ in range(3)]
    await ada.create_topic(forum, body=posted["markdown"])
    both = await converse(ada, people["ben"], sent["markdown"] + posted["markdown"])
    await ada.mutate("deleteMessage", messageId=both["message"]["id"])
    for days, left in (0, 3), (2, 2), (6, 1):
        clock.advance(days * clock.DAY)
        await site.run_jobs()
        assert len(stored_files(site)) == await site.rows("upload") == left
    assert [(await fetch(ada, each["url"])).status for each in (posted, unposted)] == [200, 404]


async def test_an_avatar_shows_only_its_square_and_the_site_keeps_its_logo(site, people, admin):
    ada, nobody = people["ada"], people["nobody"]
    face, logo = await upload(ada, drawn(), "me.png"), await upload(admin, drawn(), "logo.png")
    for url, reason in (
        (logo["url"], "NO_SUCH_UPLOAD"),
        ((await upload(ada))["url"], "NOT_A_PICTURE"),
    ):
        assert (await failure(ada.mutate("setAvatar", url=url))).extensions["reason"] == reason
    for _ in range(2):
        await ada.mutate("setAvatar", url=face["url"])
    avatar = (await nobody.node("Author", ada.id, "avatarUrl"))["avatarUrl"]
    assert [(await fetch(nobody, url)).status for url in (avatar, face["url"])] == [200, 404]
    forum = await admin.create_forum()
    await ada.create_topic(forum)
    listed = (await admin.query(operation("Topics"), id=forum))["forum"]["topics"]["nodes"][0]
    opened = (await admin.query(operation("Thread"), id=listed["id"]))["topic"]
    authors = listed["lastPostAuthor"], opened["author"], opened["posts"]["nodes"][0]["author"]
    assert [author["avatarUrl"] for author in authors] == [avatar] * 3
    await ada.mutate("setAvatar", url=None)
    assert await nobody.node("Author", ada.id, "avatarUrl") == {"avatarUrl": None}
    assert (await fetch(nobody, avatar)).status == 404
    selection, url = "site { logoUrl iconUrl }", logo["url"]
    stored = (await admin.mutate("updateSite", selection, logoUrl=url, iconUrl=url))["site"]
    await (await site.admin("Second")).mutate("updateSite", name="Ours", **stored)
    await admin.mutate("eraseAccount", password=PASSWORD)
    await site.run_jobs()
    for address in *stored.values(), "/favicon.ico":
        assert (await fetch(nobody, address)).headers["Content-Type"].startswith("image/")
