from tests.importing.store.old_site import forums_of, number, posts_of
from tests.support.people import PASSWORD


async def leads_to(person, address):
    """None where it is not found."""
    url = person.site.url + address
    async with person.site.http.get(url, headers=person.headers, allow_redirects=False) as response:
        assert response.status in (301, 404)
        return response.headers.get("Location")


def page(post):
    return f"/topics/{number(post.topic)}?post={number(post.id)}"


async def test_old_addresses_lead_on_for_good(site, old):
    old.topic("First", 5)
    old.reply("First", "Whisper", 4, is_withdrawn=True)
    old.reply("First", "Third", 4, key="old:post:77")
    old.change_topic("First", addresses=["/t/1", "/t/first", "/viewtopic.php?t=9"])
    await old.bring()
    guest = await site.guest()
    third, lobby = (await posts_of(guest))["Third"], (await forums_of(guest))["Lobby"]
    expected = {
        f"/topics/{number(third.topic)}": "/t/1 /t/any/1/ /t/first /t/x/1/99 /viewtopic.php?t=9",
        page(third): "/t/any-slug/1/3?u=ada /t/1/3 /t/x/1/2 /p/77",
        f"/forums/{number(lobby)}": "/c/lobby /c/lobby/1 /c/a/b/1/l/latest /c/1.rss",
        f"/people/{third.author}": "/u/Writer /users/writer/summary",
        "/": "/latest /latest?order=views /categories/ /top",
        "/new": "/unread",
        "/log-in": "/login",
        "/register": "/signup",
        "/feed.atom": "/latest.rss",
        None: f"/t/2 /t/x/{'9' * 30} /p/78 /c/9 /u/nobody /t/%00 /t/%ff /uploads/old/none /x?%00",
    }
    for target, addresses in expected.items():
        for address in addresses.split():
            assert await leads_to(guest, address) == target, address


async def test_they_follow_merges_and_splits(site, old, admin):
    old.topic("Kept", 5)
    old.topic("Merged", 4)
    old.reply("Merged", "Split off", 3)
    await old.bring()
    posts = await posts_of(admin)
    await admin.mutate(
        "mergeTopics", topicId=posts["Merged"].topic, intoTopicId=posts["Kept"].topic
    )
    await admin.mutate("splitTopic", postIds=[posts["Split off"].id], title="New")
    assert await leads_to(admin, "/t/2") == f"/topics/{number(posts['Kept'].topic)}"
    assert await leads_to(admin, "/t/2/2") == page((await posts_of(admin))["Split off"])


async def test_they_tell_a_guest_no_title_and_take_a_member_there(site, old):
    old.forum("Plans", readers=["members"])
    old.topic("Takeover", 5, forum="Plans")
    old.talk("Talk", [("Writer", "Psst")], Writer=0)
    await old.bring()
    guest, member = await site.guest(), await site.log_in("Writer")
    topic = f"/topics/{number((await posts_of(member))['Takeover'].topic)}"
    assert await leads_to(guest, "/t/x/1") == await leads_to(member, "/t/takeover") == topic
    assert await leads_to(guest, topic) is None
    assert await leads_to(guest, "/t/takeover") is await leads_to(guest, "/c/plans") is None
    assert (await leads_to(member, "/t/x/900")).startswith("/messages/")


async def test_a_link_in_a_body_gets_todays_address_or_is_left_to_the_redirect(site, old):
    old.topic("First", 5)
    old.reply("First", "Second", 4)
    old.reply("First", "[a](/t/1/2) [b](/t/5) `[c](/t/1)`", 3)
    await old.bring()
    _, second, third = (posts := await posts_of(await site.guest()))
    assert third == f"[a]({page(posts[second])}) [b](/t/5) `[c](/t/1)`"


async def test_an_erased_title_is_kept_in_no_old_address(site, old):
    old.person("Ada")
    old.topic("Hers", 5, by="Ada")
    old.reply("Hers", "Reply", 4)
    old.topic("His", 4)
    await old.bring()
    await (await site.log_in("Ada")).mutate("eraseAccount", password=PASSWORD)
    old.topic("Hers-too", 2, by="Ada")
    await old.bring()
    guest = await site.guest()
    assert await site.rows("old_address WHERE path LIKE '%hers%'") == 0
    for address in "/t/hers/1", "/t/his", "/t/hers-too/3":
        assert await leads_to(guest, address), address
