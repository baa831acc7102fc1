"""Markers, credentials, and what passes from guest to member and back."""

import asyncio
import os

import pytest

from readmark.core import clock
from readmark.core.clock import DAY, HOUR
from tests.rules.helpers import let_pass, mark_all_read, new_among, read_rows, thread
from tests.support.people import BROWSER, PASSWORD, Flags, failure

CRAWLER = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
LOOK = "{ viewer { isTracked newTopicCount } forums { isNew topics { nodes { isNew } } } }"


async def visit(site, user_agent, query=LOOK, **headers):
    """The data, and the cookies that were set."""
    async with site.http.post(
        f"{site.url}/graphql", json={"query": query}, headers={"User-Agent": user_agent, **headers}
    ) as response:
        return (await response.json())["data"], response.cookies


async def test_a_members_devices_share_one_marker(site, admin, forum, member):
    phone = await site.log_in("Ann")
    posts = await thread(admin, forum, 2)
    await phone.read(posts[0])
    assert await new_among(member, posts) == [1]
    assert await phone.mark_read(await member.read_token(posts[1])) == []
    assert await member.new_topics() == []


async def test_one_visitors_reading_changes_nothing_for_another(site, admin, forum, reader):
    other = await site.guest()
    post = await admin.create_topic(forum)
    await reader.read(post)
    assert await other.new_topics() == [post.topic]


async def test_a_credential_does_not_grow_with_what_was_read(admin, forum, guest):
    size = len(guest.token)
    await guest.read(*[await admin.create_topic(forum) for _ in range(30)])
    await guest.start_visit()
    assert len(guest.token) == size
    assert await guest.new_topics() == []


async def test_start_visit_renews_a_credential_and_changes_nothing_else(admin, forum, reader):
    posts = await thread(admin, forum, 2)
    await reader.read(posts[0])
    before = await reader.viewer("id isMember")
    await let_pass(20 * DAY, reader)
    assert await reader.viewer("id isMember") == before
    assert await new_among(reader, posts) == [1]


async def test_a_session_ends_after_90_days_unused(site, member):
    in_use = await site.log_in("Ann")
    clock.advance(89 * DAY)
    assert await in_use.viewer("isMember") == {"isMember": True}
    clock.advance(DAY + HOUR)
    assert (await failure(member.viewer("id"))).code == "UNAUTHENTICATED"
    assert (await site.run_jobs())["sessions"] == 1
    assert await in_use.viewer("isMember") == {"isMember": True}


async def test_nothing_from_before_the_first_visit_is_new(site, admin, forum):
    old = await admin.create_topic(forum)
    newcomers = await site.guest(), await site.member("Ann")
    for newcomer in newcomers:
        assert await newcomer.new_topics() == []
    await admin.reply(old.topic)
    for newcomer in newcomers:
        assert await newcomer.flags(old.topic) == Flags(1, fresh=False)


async def test_a_guest_who_has_only_looked_takes_up_no_row(site, admin, forum):
    before = await read_rows(site)
    guest = await site.guest()
    post = await admin.create_topic(forum)
    await let_pass(2 * DAY, guest)
    assert await guest.new_topics() == [post.topic]
    await guest.query("{ changes { cursor } viewer { readAllToken } }")
    await guest.mutate("unignore", targetId=post.topic)
    assert await guest.mark_read("forged") == ["forged"]
    assert await read_rows(site) == before


async def test_visits_without_a_cookie_add_no_row(site, admin, forum):
    """COOKIELESS_VISITS makes a longer run."""
    await admin.create_topic(forum)
    before, visits = await read_rows(site), int(os.environ.get("COOKIELESS_VISITS", "200"))

    async def keep_visiting():
        for _ in range(visits // 10):
            data, cookies = await visit(site, BROWSER, "{ viewer { isTracked newTopicCount } }")
            assert data["viewer"] == {"isTracked": True, "newTopicCount": 0} and cookies

    await asyncio.gather(*(keep_visiting() for _ in range(10)))
    assert await read_rows(site) == before
    assert (await site.rows("session"), await site.rows("author")) == (1, 1)


async def test_a_crawler_gets_no_cookie_and_no_flags(site, admin, forum):
    await admin.create_topic(forum)
    data, cookies = await visit(site, CRAWLER)
    assert not cookies
    assert data == {
        "viewer": {"isTracked": False, "newTopicCount": 0},
        "forums": [{"isNew": False, "topics": {"nodes": [{"isNew": False}]}}],
    }


async def test_one_who_asks_for_a_credential_is_tracked_whatever_the_user_agent(site, admin, forum):
    data, _ = await visit(site, CRAWLER, "mutation { startVisit { token } }")
    await admin.create_topic(forum)
    data, _ = await visit(site, CRAWLER, Authorization=f"Bearer {data['startVisit']['token']}")
    assert data["viewer"] == {"isTracked": True, "newTopicCount": 1}


async def test_listed_crawlers_go_untracked_and_no_browser_does(site, public_data):
    async def share_untracked(name):
        agents = (public_data / "user-agents" / name).read_text().splitlines()
        visits = [await visit(site, agent, "{ viewer { isTracked } }") for agent in agents]
        assert all(data["viewer"]["isTracked"] == bool(cookies) for data, cookies in visits)
        untracked = sum(not cookies for _, cookies in visits)
        print(f"{untracked} of {len(agents)} in {name} are untracked")
        return untracked / len(agents)

    assert await share_untracked("crawlers.txt") >= 0.95
    assert await share_untracked("browsers.txt") == 0


async def test_registering_keeps_reads_ignores_and_own_posts(admin, forum, guest):
    posts, ignored = await thread(admin, forum, 2), await admin.create_topic(forum)
    own = await guest.reply(posts[0].topic)
    await guest.read(posts[0])
    await guest.mutate("ignore", targetId=ignored.topic)
    await guest.register("Ann")
    assert await new_among(guest, [*posts, own, ignored]) == [1]
    assert await guest.node("Post", own.id, "viewerDidAuthor author { name isGuest }") == {
        "viewerDidAuthor": True,
        "author": {"name": "Ann", "isGuest": False},
    }


async def test_registering_ends_the_guests_credential_for_good(site, guest):
    old = site.visitor(guest.token)
    await guest.register("Ann")
    assert (await failure(old.viewer("id"))).code == "UNAUTHENTICATED"
    clock.advance(40 * DAY)
    assert (await site.run_jobs())["markers"] == 1
    assert (await failure(old.viewer("id"))).code == "UNAUTHENTICATED"


@pytest.mark.parametrize("compacted", [False, True])
async def test_logging_in_adds_the_guests_reads_even_of_posts_before_their_first_visit(
    site, admin, forum, member, compacted
):
    earlier = await thread(admin, forum, 2)
    guest = await site.guest()
    later = await admin.create_topic(forum)
    await guest.read(earlier[0], later)
    await let_pass(6 * DAY, guest)
    if compacted:
        await site.run_jobs()
    await guest.log_in("Ann")
    assert await new_among(member, [*earlier, later]) == [1]


async def test_logging_in_adds_no_read_older_than_7_days(admin, forum, member, guest):
    old, recent = await admin.create_topic(forum), await admin.create_topic(forum)
    await guest.read(old)
    clock.advance(2 * HOUR)
    await guest.read(recent)
    clock.advance(7 * DAY - HOUR)
    await guest.log_in("Ann")
    assert await member.new_topics() == [old.topic]


async def test_logging_in_adds_nothing_but_reads(site, admin, forum, member):
    before_visit = await admin.create_topic(forum)
    guest = await site.guest()
    cleared, ignored, marked = [await admin.create_topic(forum) for _ in range(3)]
    await member.read(marked)
    await mark_all_read(guest)
    await guest.mutate("ignore", targetId=ignored.topic)
    await guest.mutate("markUnread", postId=marked.id)
    await guest.log_in("Ann")
    assert await member.new_topics() == [ignored.topic, cleared.topic, before_visit.topic]


async def test_logging_in_adds_no_read_that_the_guest_took_back(admin, forum, member, guest):
    posts = await thread(admin, forum, 3)
    await guest.read(posts[2])
    await guest.mutate("markUnread", postId=posts[1].id)
    await guest.log_in("Ann")
    assert await new_among(member, posts) == [1, 2]


async def test_a_guests_read_undoes_only_the_members_earlier_marks(admin, forum, member, guest):
    before, after = await admin.create_topic(forum), await admin.create_topic(forum)
    await member.mutate("markUnread", postId=before.id)
    await guest.read(before, after)
    await member.mutate("markUnread", postId=after.id)
    await guest.log_in("Ann")
    assert await member.new_topics() == [after.topic]


@pytest.mark.parametrize("compacted", [False, True])
async def test_logging_out_ends_the_session_and_keeps_what_was_read(
    site, admin, forum, member, compacted
):
    posts = [await admin.create_topic(forum), *await thread(admin, forum, 3)]
    await member.read(posts[0], posts[2])
    if compacted:
        await site.run_jobs()
    old = site.visitor(member.token)
    await member.log_out()
    assert (await failure(old.viewer("id"))).code == "UNAUTHENTICATED"
    assert await member.viewer("isMember author { id }") == {"isMember": False, "author": None}
    assert await new_among(member, posts) == [3]


async def test_the_copy_from_logging_out_tells_nothing_private(site, admin, forum, member):
    private = await admin.create_forum("Private", readers=["members"])
    public, secret = await admin.create_topic(forum), await admin.create_topic(private)
    await member.read(secret)
    await member.mutate("ignore", targetId=public.topic)
    member_id = (await member.viewer("id"))["id"]
    await member.log_out()
    viewer = await member.viewer("id ignored { id }")
    assert viewer["id"] != member_id and viewer["ignored"] == []
    await admin.mutate("updateForum", forumId=private, readers=["everyone"])
    assert await member.new_topics() == [secret.topic, public.topic]


async def test_reading_after_logging_out_leaves_the_members_marker_alone(
    site, admin, forum, member
):
    post = await admin.create_topic(forum)
    computer = await (await site.log_in("Ann")).log_out()
    await computer.read(post)
    assert await member.new_topics() == [post.topic]


@pytest.mark.parametrize("compacted", [False, True])
async def test_on_a_shared_computer_one_members_reads_never_pass_to_the_next(
    site, admin, forum, member, compacted
):
    await site.member("Ben")
    as_guest, as_ann, between = [await admin.create_topic(forum) for _ in range(3)]
    computer = await site.guest()
    await computer.read(as_guest)
    await computer.log_in("Ann")
    await computer.read(as_ann)
    await computer.log_out()
    await computer.read(between)
    if compacted:
        await site.run_jobs()
    await computer.log_in("Ben")
    assert await computer.new_topics() == [as_ann.topic, as_guest.topic]
    assert await member.new_topics() == [between.topic]


async def test_a_forged_credential_is_refused_and_gets_no_cookie(site, guest, member):
    for token in "nonsense", *(f"{p.token[:-8]}AAAAAAAA" for p in (guest, member)):
        assert (await failure(site.visitor(token).viewer("id"))).code == "UNAUTHENTICATED"
        data, cookies = await visit(site, BROWSER, Cookie=f"readmark={token}")
        assert data is None and not cookies


@pytest.mark.parametrize(
    ("mutation", "name"), [("startVisit", None), ("register", "Ben"), ("logIn", "Ann")]
)
async def test_starting_a_visit_or_a_session_replaces_a_bad_credential(
    site, member, mutation, name
):
    input = {"name": name, "password": PASSWORD} if name else {}
    token = (await site.visitor("nonsense").mutate(mutation, "token", **input))["token"]
    assert await site.visitor(token).viewer("isMember") == {"isMember": bool(name)}
