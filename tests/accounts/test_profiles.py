import asyncio

import pytest

from tests.support.people import Failed, failure

PAGE = "posts(first: 2%s) { nodes { body } pageInfo { hasNextPage endCursor } }"


async def named(person, name, selection="name"):
    query = f"query($name: String!) {{ member(name: $name) {{ {selection} }} }}"
    return (await person.query(query, name=name))["member"]


async def suggested(person, prefix):
    query = "query($prefix: String!) { suggestMembers(prefix: $prefix) { name } }"
    return [found["name"] for found in (await person.query(query, prefix=prefix))["suggestMembers"]]


async def test_anyone_sees_what_a_member_says_of_themselves(site, ada):
    payload = await ada.mutate("updateProfile", "viewer { author { about } }", about="I <3 sums")
    assert payload["viewer"]["author"]["about"] == "I <3 sums"
    profile = await named(await site.guest(), "ADA", "id about joinedAt")
    assert (profile["id"], profile["about"]) == (ada.id, "I <3 sums")
    assert profile["joinedAt"].endswith("+00:00")


async def test_a_guest_has_no_profile(site, forum):
    guest = await site.guest()
    await guest.create_topic(forum, guestName="Walk-in")
    assert await guest.node("Author", guest.id, "about joinedAt") == {"about": "", "joinedAt": None}
    assert await named(guest, "Walk-in") is None
    assert (await failure(guest.mutate("updateProfile", about="Hi"))).code == "FORBIDDEN"


@pytest.mark.parametrize("about", ["x" * 2001, "a\x00b"], ids=["long", "nul"])
async def test_a_profile_that_cannot_be_stored_is_refused(ada, about):
    assert (await failure(ada.mutate("updateProfile", about=about))).field == "about"


async def test_a_profile_lists_only_posts_that_the_viewer_may_read(site, admin, forum, ada):
    private = await admin.create_forum("Private", readers=["members"])
    queue = await admin.create_forum("Queue", needsApproval=True)
    first = await ada.create_topic(forum, body="one")
    await ada.create_topic(private, body="private")
    await ada.create_topic(queue, body="waiting")
    await ada.mutate("deletePost", postId=(await ada.reply(first.topic, "deleted")).id)
    doomed = await admin.create_topic(forum)
    await ada.reply(doomed.topic, "in a deleted topic")
    await admin.mutate("deletePost", postId=doomed.id)
    await ada.reply(first.topic, "two")
    await ada.reply(first.topic, "three")

    guest = await site.guest()
    page = (await named(guest, "Ada", PAGE % ""))["posts"]
    assert [post["body"] for post in page["nodes"]] == ["three", "two"]
    after = f', after: "{page["pageInfo"]["endCursor"]}"'
    page = (await named(guest, "Ada", PAGE % after))["posts"]
    assert (page["nodes"], page["pageInfo"]["hasNextPage"]) == ([{"body": "one"}], False)
    page = (await named(ada, "Ada", PAGE % after))["posts"]
    assert [post["body"] for post in page["nodes"]] == ["private", "one"]


async def test_profiles_take_as_many_statements_for_many_authors_as_for_one(site, admin, forum):
    query = "{ forums { topics { nodes { author { about joinedAt posts { nodes { id } } } } } } }"
    counts = []
    for names in ["A"], ["B", "C", "D"]:
        for name in names:
            await (await site.member(name)).create_topic(forum)
        await admin.query(query)
        with site.statements() as statements:
            await admin.query(query)
        counts.append(statements.count)
    assert counts[0] == counts[1]


async def test_members_are_suggested_by_the_start_of_their_name(site, ada):
    for name in "adam", "Ad Hoc", "Bad", "Ёлка", "100%", "1000":
        await site.member(name)
    assert await suggested(ada, "AD") == ["Ad Hoc", "Ada", "adam"]
    assert await suggested(ada, "ё") == ["Ёлка"]
    assert await suggested(ada, "100%") == ["100%"]
    assert await suggested(ada, "_") == await suggested(ada, " ") == []


async def test_no_more_than_ten_members_are_suggested(site, ada):
    for number in range(11):
        await site.member(f"user{number:02}")
    assert await suggested(ada, "user") == [f"user{number:02}" for number in range(10)]


async def test_a_name_is_taken_in_every_case_and_unicode_form(site, forum):
    await site.member("Zoë Straße")
    for name in "zoË STRASSE", "Zoe\u0308 Straße", "Ｚoë  Straße ", "Zo\u200bë Straße":
        assert (await failure(site.member(name))).field == "name"
        guest = await site.guest()
        assert (await failure(guest.create_topic(forum, guestName=name))).field == "guestName"
        assert (await named(await site.log_in(name), name))["name"] == "Zoë Straße"


async def test_of_two_who_register_one_name_at_once_one_gets_it(site):
    results = await asyncio.gather(site.member("Ada"), site.member("ADA"), return_exceptions=True)
    assert [result.field for result in results if isinstance(result, Failed)] == ["name"]
    assert await site.rows("member") == await site.rows("author") == 1


async def test_names_that_stand_for_non_members_cannot_be_registered(site):
    for name in "guest", "Erased  Member", "Ada (Guest)":
        assert (await failure(site.member(name))).field == "name"


async def test_a_name_that_grows_when_normalised_is_only_unknown(site, ada):
    assert await named(ada, "\ufdfa" * 200) is None
    assert (await failure(site.log_in("\ufdfa" * 200))).code == "UNAUTHENTICATED"
    assert await site.member("\ufdfa" * 40)


async def test_a_guest_gives_way_to_a_member_who_takes_their_name(site, forum):
    guest, future_member = await site.guest(), await site.guest()
    await guest.create_topic(forum, guestName="ADA")
    await future_member.create_topic(forum, guestName="Ada")
    await future_member.register("Ada")
    await guest.create_topic(forum)
    assert await guest.node("Author", guest.id, "name") == {"name": "ADA (guest)"}
    assert await guest.node("Author", future_member.id, "name") == {"name": "Ada"}


async def test_a_ban_hides_a_profile_and_its_name_from_suggestions(admin, ada):
    await ada.mutate("updateProfile", about="Buy now")
    await admin.mutate("banAuthor", authorId=ada.id)
    assert await named(admin, "Ada", "about") == {"about": ""}
    assert await suggested(admin, "Ad") == ["Admin"]
