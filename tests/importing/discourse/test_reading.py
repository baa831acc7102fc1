"""What each member has read, follows and avoids, in topics and in private messages."""

import pytest

from tests.importing.discourse import views
from tests.support.discourse import MODERATORS, MUTED, WATCHING, WHISPER, Backup, at


def discussion(backup, title, author, posts=3, **row):
    topic = backup.topic(title, author, **row)
    for _ in range(posts - 1):
        backup.post(topic, author)
    return topic


async def test_a_member_has_read_what_came_before_them_and_what_they_read_or_dismissed(
    site, move_in
):
    backup = Backup()
    writer = backup.user("writer")
    discussion(backup, "Began before", writer)
    ada = backup.user("ada", created_at=at(2.5))
    backup.read(ada, discussion(backup, "Whole", writer), 3)
    backup.read(ada, discussion(backup, "Only tracked", writer))
    part = discussion(backup, "Part", writer)
    backup.change("posts", backup.last_post - 1, post_type=WHISPER)
    backup.read(ada, part, 2)
    dismissed = discussion(backup, "Dismissed", writer)
    dismissed_at = at(backup.last_post - 0.5)
    backup.add("dismissed_topic_users", user_id=ada, topic_id=dismissed, created_at=dismissed_at)
    # Discourse still sets it, but no longer goes by it.
    backup.add("user_stats", user_id=ada, new_since=at(100))
    await move_in(backup)

    expected = {"Began before": 1, "Only tracked": 3, "Part": 1, "Dismissed": 1}
    assert await views.new_posts(await site.log_in("ada")) == expected
    assert await views.new_posts(await site.guest()) == {}


async def test_an_older_version_dismissed_unopened_topics_by_a_date(site, move_in):
    backup = Backup()
    writer, ada, other = backup.user("writer"), backup.user("ada"), backup.category("Other")
    backup.read(ada, discussion(backup, "Opened", writer), 1)
    discussion(backup, "Dismissed", writer)
    discussion(backup, "Later", writer)
    discussion(backup, "Dismissed with its category", writer, category_id=other)
    backup.add("user_stats", user_id=ada, new_since=at(5.5))
    seen = {"notification_level": 1, "last_seen_at": at(50)}
    backup.add("category_users", user_id=ada, category_id=other, **seen)
    await move_in(backup)
    expected = {"Opened": 2, "Dismissed": 1, "Later": 3}
    assert await views.new_posts(await site.log_in("ada")) == expected


async def test_a_later_backup_adds_new_posts_and_undoes_nothing_read_here(site, move_in):
    backup = Backup()
    writer, ada = backup.user("writer"), backup.user("ada")
    here, there = discussion(backup, "Read here", writer), discussion(backup, "Read there", writer)
    backup.read(ada, here, 1)
    await move_in(backup)
    member = await site.log_in("ada")
    last = (await views.topics(member))["Read here"]["posts"][-1]
    await member.mark_read((await member.node("Post", last["id"], "readToken"))["readToken"])
    assert "Imported 0 members, 0 forums, 0 topics and 0 posts." in await move_in(backup)

    backup.post(here, writer)
    backup.post(there, writer)
    backup.read(ada, there, 2)
    assert "0 topics and 2 posts." in await move_in(backup)
    assert await views.new_posts(member) == {"Read here": 1, "Read there": 2}


async def test_mutes_become_ignores_and_watches_stay(site, move_in):
    backup = Backup()
    ada = backup.user("ada")
    muted, ignored, forgiven = map(backup.user, ("muted", "ignored", "forgiven"))
    backup.add("muted_users", user_id=ada, muted_user_id=muted)
    backup.add("ignored_users", user_id=ada, ignored_user_id=ignored, expiring_at=at(10**6))
    backup.add("ignored_users", user_id=ada, ignored_user_id=forgiven, expiring_at=at(5))
    for title, level in ("Muted", MUTED), ("Watched", WATCHING), ("Tracked", 2):
        backup.read(ada, backup.topic(title, forgiven), level=level)
        category = backup.category(f"{title} forum")
        backup.add("category_users", user_id=ada, category_id=category, notification_level=level)
    await move_in(backup)

    member = await site.log_in("ada")
    named = "... on Author { name } ... on Topic { title } ... on Forum { title }"
    ignores = (await member.viewer(f"ignored {{ {named} }}"))["ignored"]
    expected = {"muted", "ignored", "Muted", "Muted forum"}
    assert {name for each in ignores for name in each.values()} == expected
    places = await views.topics(member) | await views.forums(member)
    assert {title for title, it in places.items() if it["isWatched"]} == {
        "Watched",
        "Watched forum",
    }
    assert await site.rows("outbox") == 0


@pytest.fixture
def backup():
    backup = Backup()
    ada, bob, left = backup.user("ada"), backup.user("bob"), backup.user("left")
    topic = backup.conversation("Plans [for] May", [ada, bob])
    backup.post(topic, left, "I leave")
    backup.post(topic, ada, "Whispered", post_type=WHISPER)
    backup.post(topic, ada, "Deleted", deleted_at=at(9))
    backup.post(topic, ada, "Last :wave:")
    backup.read(ada, topic, 5)
    backup.read(bob, topic, 2)
    backup.read(left, topic, 2)
    return backup


async def test_private_messages_are_conversations_with_what_was_unread(site, move_in, backup):
    backup.conversation("Welcome", [-1, 2])
    backup.conversation("Deleted", [1, 2], deleted_at=at(9))
    await move_in(backup)
    ada, bob = await site.log_in("ada"), await site.log_in("bob")
    found = await views.conversations(bob)
    assert {title: it["unreadCount"] for title, it in found.items()} == {
        r"Plans \[for\] May": 1,
        "Welcome": 1,
    }
    [plans] = (await views.conversations(ada)).values()
    assert [(m["author"]["name"], m["body"]) for m in plans["messages"]] == [
        ("ada", "**Plans \\[for\\] May**\n\nA message"),
        ("left", "I leave"),
        ("ada", "Last 👋"),
    ]
    assert plans["unreadCount"] == await site.rows("read_range") == 0
    assert await views.conversations(await site.log_in("left")) == {}
    assert await views.topics(await site.admin()) == {}


async def test_a_groups_inbox_goes_to_its_members(site, move_in, backup):
    backup.user("mona", moderator=True, groups=[MODERATORS])
    guarded = backup.user("guarded", moderator=True, groups=[MODERATORS])
    backup.add("user_second_factors", user_id=guarded, enabled=True)
    backup.conversation("A complaint", [1], groups=[MODERATORS])
    await move_in(backup)
    [complaint] = (await views.conversations(await site.log_in("mona"))).values()
    assert {each["name"] for each in complaint["participants"]} == {"ada", "mona"}
    assert complaint["unreadCount"] == 1
