import asyncio

import pytest

from readmark.core import clock
from tests.site.support import reason_of
from tests.support.people import Failed, failure

LINKS = "https://a.example www.b.example ![c](//c.example/c.png)"


@pytest.fixture
def settings():
    return {"READMARK_RATE_LIMITS": "on"}


async def waits(writer, topic, body=LINKS):
    sent = await writer.mutate(
        "createPost", "post { isWaiting waitsForLinks }", topicId=topic, body=body
    )
    assert sent["post"]["isWaiting"] == sent["post"]["waitsForLinks"]
    return sent["post"]["isWaiting"]


def start(member, *others):
    selection, ids = "message { conversation { id } }", [other.id for other in others]
    return member.mutate("startConversation", selection, authorIds=ids, body="Hello")


async def test_many_links_wait_until_the_writer_is_no_newcomer(site, admin, forum):
    topic = (await admin.create_topic(forum, body=LINKS)).topic
    ann, trusted, guest = await site.member("Ann"), await site.member("Bob"), await site.guest()
    await admin.mutate("createGroup", name="Trusted")
    await admin.mutate("addGroupMember", group="Trusted", authorId=trusted.id)
    assert [await waits(who, topic) for who in (ann, guest, trusted)] == [True, True, False]
    assert not await waits(ann, topic, "https://a.example www.b.example [c](/new) `www.d.example`")
    assert await admin.viewer("waitingPostCount") == {"waitingPostCount": 2}
    clock.advance(8 * clock.DAY)
    assert [await waits(who, topic) for who in (ann, guest)] == [False, True]
    await admin.mutate("updateSite", newcomerLinksPerPost=3)
    assert not await waits(guest, topic)


async def test_neither_an_edit_nor_a_restoration_publishes_many_links(site, admin, forum):
    ann = await site.member("Ann")
    plain, held = await ann.create_topic(forum), await ann.create_topic(forum, body=LINKS)
    assert await reason_of(ann.mutate("editPost", postId=plain.id, body=LINKS)) == "NEWCOMER_LINKS"
    await ann.mutate("deletePost", postId=held.id)
    await ann.mutate("restorePost", postId=held.id)
    assert await ann.node("Post", held.id, "isWaiting") == {"isWaiting": True}
    await admin.mutate("approvePost", postId=held.id)
    await ann.mutate("editPost", postId=held.id, body=f"See {LINKS}")
    swap = ann.mutate("editPost", postId=held.id, body=LINKS.replace("a.example", "spam.example"))
    assert await reason_of(swap) == "NEWCOMER_LINKS"


async def test_a_newcomer_starts_few_conversations_a_day(site, admin):
    ann = await site.member("Ann")
    await start(admin, ann)
    rush = await asyncio.gather(*[start(ann, admin) for _ in range(7)], return_exceptions=True)
    assert sum(isinstance(result, Failed) for result in rush) == 2
    talk = next(result for result in rush if isinstance(result, dict))["message"]["conversation"]
    await ann.mutate("sendMessage", conversationId=talk["id"], body="More")
    await ann.mutate("leaveConversation", conversationId=talk["id"])
    refused = await failure(start(ann, admin))
    assert (refused.code, refused.extensions["most"]) == ("RATE_LIMITED", 5)
    clock.advance(refused.extensions["retryAfter"] * clock.SECOND)
    await start(ann, admin)


async def test_one_large_conversation_is_no_way_round(site, admin):
    await admin.mutate("updateSite", newcomerConversationsPerDay=1)
    ann, last, *others = [await site.member(f"Member {letter}") for letter in "ABCDEF"]
    assert await reason_of(start(ann, last, *others)) == "NEWCOMER_CONVERSATIONS"
    talk = (await start(ann, *others))["message"]["conversation"]["id"]
    added = ann.mutate("addParticipant", conversationId=talk, authorId=last.id)
    assert await reason_of(added) == "NEWCOMER_CONVERSATIONS"


async def test_where_newcomers_start_none_they_are_not_told_to_try_tomorrow(site, admin):
    await admin.mutate("updateSite", newcomerConversationsPerDay=0)
    ann = await site.member("Ann")
    refused = await failure(start(ann, admin))
    assert (refused.code, "retryAfter" in refused.extensions) == ("FORBIDDEN", False)
    talk = (await start(admin, ann))["message"]["conversation"]["id"]
    await ann.mutate("sendMessage", conversationId=talk, body="An answer")
    clock.advance(8 * clock.DAY)
    await start(ann, admin)


@pytest.mark.parametrize("settings", [{"READMARK_RATE_LIMITS": on} for on in ("on", "off")])
async def test_the_admin_or_the_operator_lifts_the_limits(site, admin, forum, settings):
    if settings["READMARK_RATE_LIMITS"] == "on":
        await admin.mutate("updateSite", limitsNewcomers=False)
    ann = await site.member("Ann")
    assert not await waits(ann, (await admin.create_topic(forum)).topic)
    for _ in range(6):
        await start(ann, admin)
