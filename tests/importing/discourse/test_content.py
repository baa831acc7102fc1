"""Topics, posts, files and their old addresses."""

import re

from tests.importing.discourse import views
from tests.support.discourse import BASE_URL, FULL, SMALL_ACTION, STAFF, WHISPER, Backup, at
from tests.uploads.support import drawn, fetch, stored_files, who_sees


def files_in(post):
    return re.findall(r'data-upload="([^"]+)"', post["bodyHtml"])


async def redirect(person, path):
    url = person.site.url + path
    async with person.site.http.get(url, headers=person.headers, allow_redirects=False) as answer:
        return answer.headers["Location"] if answer.status == 301 else answer.status


async def test_topics_keep_their_dates_pins_locks_and_likes(site, move_in):
    backup = Backup()
    ada, bob = backup.user("ada"), backup.user("bob")
    topic = backup.topic("Pinned :tada:", ada, pinned_at=at(1))
    reply = backup.post(topic, bob, version=2, last_version_at=at(30))
    backup.like(ada, reply)
    backup.like(bob, 1, deleted_at=at(9))
    backup.like(bob, 1, post_action_type_id=8)
    backup.topic("Was pinned", ada, pinned_at=at(1), pinned_until=at(9), closed=True)
    backup.topic("Archived", ada, archived=True)
    await move_in(backup)

    topics = await views.topics(await site.log_in("ada"))
    assert {title: (t["isPinned"], t["isLocked"]) for title, t in topics.items()} == {
        "Pinned 🎉": (True, False),
        "Was pinned": (False, True),
        "Archived": (False, True),
    }
    first, second = topics["Pinned 🎉"]["posts"]
    assert (first["reactions"], first["editedAt"]) == ([], None)
    assert second["reactions"] == [{"emoji": "❤️", "count": 1, "viewerDidReact": True}]
    assert second["createdAt"].startswith(at(2).isoformat())
    assert second["editedAt"].startswith(at(30).isoformat())


async def test_what_was_not_public_is_not_stored(site, move_in):
    backup = Backup()
    ada = backup.user("ada", admin=True)
    secret = f"secret [a|attachment]({backup.upload(ada, 'a.txt', b'secret')})"
    topic = backup.topic("Open", ada)
    for state in (
        {"post_type": WHISPER},
        {"post_type": SMALL_ACTION},
        {"hidden": True},
        {"deleted_at": at(9)},
        {"user_deleted": True},
    ):
        backup.like(ada, backup.post(topic, ada, secret, **state))
    backup.post(topic, ada, "By a moderator", post_type=2)
    for state in {"visible": False}, {"deleted_at": at(9)}, {"category_id": 99}:
        backup.post(backup.topic("Secret", ada, secret, **state), ada, secret)
    backup.add("shared_drafts", topic_id=backup.topic("Secret", ada, secret))
    beheaded = backup.topic("Beheaded", ada, secret)
    backup.change("posts", backup.last_post, user_deleted=True)
    backup.post(beheaded, ada)
    report = await move_in(backup)

    assert await views.bodies(await site.log_in("ada")) == {
        "Open": ["An opening post", "By a moderator"],
        "Beheaded": ["*This post was withdrawn.*", "A reply"],
    }
    assert [await site.rows(table) for table in ("post", "reaction", "upload")] == [4, 0, 0]
    assert not stored_files(site)
    for line in "whispers: 1", "hidden posts: 1", "unlisted topics: 1", "shared drafts: 1":
        assert f"Passed over {line}." in report


async def test_a_later_backup_takes_back_what_is_no_longer_public(site, move_in):
    backup = Backup()
    ada, staff = backup.user("ada"), backup.category("Staff", {STAFF: FULL})
    titles = "Stays", "Unlisted", "Private", "Moved", "Beheaded"
    stays, unlisted, private, moved, beheaded = (backup.topic(title, ada) for title in titles)
    opening, hidden = backup.last_post, backup.post(stays, ada)
    backup.post(beheaded, ada)
    await move_in(backup)
    backup.change("posts", hidden, hidden=True)
    backup.change("posts", opening, hidden=True)
    backup.change("topics", unlisted, visible=False)
    backup.change("topics", private, archetype="private_message", category_id=None)
    backup.change("topics", moved, category_id=staff)
    await move_in(backup)
    assert await views.bodies(await site.guest()) == {
        "Stays": ["An opening post"],
        "Beheaded": ["*This post was withdrawn.*", "A reply"],
    }


async def test_a_post_that_was_moved_out_of_sight_since_is_taken_back(site, move_in, admin):
    backup = Backup()
    ada, staff = backup.user("ada"), backup.category("Staff", {STAFF: FULL})
    source, public = backup.topic("Source", ada), backup.topic("Public", ada)
    targets = {
        "To the public": public,
        "To staff": backup.topic("Closed", ada, category_id=staff),
        "To an unlisted topic": backup.topic("Unlisted", ada, visible=False),
        "To a conversation": backup.conversation("Private", [ada]),
    }
    moved = {backup.post(source, ada, text): topic for text, topic in targets.items()}
    released = backup.topic("Released", ada, "Opened here", category_id=staff)
    backup.post(released, ada, "Merged here")
    await move_in(backup)
    topics = await views.topics(admin)
    await admin.mutate(
        "mergeTopics", topicId=topics["Released"]["id"], intoTopicId=topics["Public"]["id"]
    )
    for post, topic in moved.items():
        backup.change("posts", post, topic_id=topic, post_number=2)
    await move_in(backup)
    assert await views.bodies(await site.guest()) == {
        "Source": ["An opening post", "To the public"],
        "Public": ["An opening post", "Opened here", "Merged here"],
    }


async def test_a_file_is_as_private_as_the_posts_that_could_show_it(site, move_in):
    backup = Backup()
    ada, staff = backup.user("ada", moderator=True), backup.category("Staff", {STAFF: FULL})
    picture = backup.upload(ada, "cat.png", drawn())
    plans = backup.upload(ada, "plans.txt", b"plans", secure=True, access_control_post_id=1)
    backup.topic("Plans", ada, f"[plans.txt|attachment]({plans})", category_id=staff)
    backup.topic("Cat", ada, f"![cat|40x30]({picture}) [plans|attachment]({plans})")
    await move_in(backup)

    people = {"guest": await site.guest(), "ada": await site.log_in("ada")}
    topics = await views.topics(people["ada"])
    [cat], [plans] = (files_in(topics[title]["posts"][0]) for title in ("Cat", "Plans"))
    assert await who_sees(cat, **people) == {"guest", "ada"}
    assert await who_sees(plans, **people) == {"ada"}
    assert (await fetch(people["ada"], plans)).body == b"plans"
    assert await redirect(people["guest"], backup.rows["uploads"][0]["url"]) == cat
    assert await who_sees(backup.rows["uploads"][1]["url"], guest=people["guest"]) == set()


async def test_files_that_a_backup_lacks_stay_links_or_come_with_a_later_one(site, move_in):
    backup = Backup()
    ada = backup.user("ada")
    remote = backup.upload(ada, "far.png", drawn(size=(9, 9)), folder="//bucket.example.org")
    backup.topic("Far", ada, f"![far|9x9]({remote})")
    backup.topic("Near", ada, f"![near|9x9]({backup.upload(ada, 'near.png', drawn())})")
    report = await move_in(backup, "backup.sql.gz")
    assert "files are on S3 and stay links to it: 1." in report
    assert "files are not in the backup: 1." in report
    guest = await site.guest()
    assert (await views.bodies(guest))["Far"] == [
        f"![far](https:{backup.rows['uploads'][0]['url']})"
    ]

    for name in "with.tar.gz", "without.sql.gz":
        await move_in(backup, name)
        for topic in (await views.topics(guest)).values():
            [file] = files_in(topic["posts"][0])
            assert (await fetch(guest, file)).status == 200


async def test_a_poll_shows_its_votes_only_if_everyone_saw_them(site, move_in):
    backup = Backup()
    for title, results in ("Open", 0), ("For staff", 3):
        backup.topic(title, -1, "[poll]\n* Tea\n[/poll]")
        poll = backup.add("polls", post_id=backup.last_post, name="poll", results=results)
        option = backup.add("poll_options", poll_id=poll, html="Tea", anonymous_votes=1)
        backup.add("poll_votes", poll_option_id=option)
    await move_in(backup)
    assert await views.bodies(await site.guest()) == {
        "Open": ["**Poll**\n\n* Tea (2 votes)"],
        "For staff": ["**Poll**\n\n* Tea"],
    }


async def test_old_addresses_redirect_and_links_in_posts_follow(site, move_in):
    backup = Backup()
    ada = backup.user("Ada")
    seeds = backup.category("Seeds", parent_category_id=1)
    topic = backup.topic("Sowing times", ada, category_id=seeds)
    backup.post(topic, ada, hidden=True)
    third = backup.post(topic, ada)
    quote = '[quote="Ada, post:3, topic:1"]\nA reply\n[/quote]'
    backup.topic("Links", ada, f"{quote}\n[There]({BASE_URL}/t/sowing-times/1)")
    backup.topic("Secret", ada, category_id=backup.category("Staff", {STAFF: FULL}))
    none = dict.fromkeys(("topic_id", "post_id", "category_id"))
    backup.add("permalinks", url="viewtopic.php?t=7", **none | {"topic_id": topic})
    backup.add("permalinks", url="old/caf%C3%A9", **none | {"post_id": third})
    await move_in(backup)

    guest, member = await site.guest(), await site.log_in("ada")
    [post] = (await views.topics(guest))["Links"]["posts"]
    to_post, to_topic = re.findall(r'href="([^"]+)"', post["bodyHtml"])
    assert re.fullmatch(re.escape(to_topic) + r"\?post=\d+", to_post)
    to_forum = await redirect(guest, "/c/2")
    assert to_forum.startswith("/forums/")
    expected = {
        to_topic: """/t/1 /t/sowing-times /t/sowing-times/1 /t/renamed/1/1?u=ada /t/sowing-times/1/
            /t/sowing-times/1/print /viewtopic.php?t=7""",
        to_post: "/t/sowing-times/1/3 /t/1/3 /p/3 /p/3/1 /old/caf%C3%A9",
        to_forum: "/c/general/seeds /c/general/seeds/2 /c/seeds/2/l/latest /c/general/seeds/2/none",
        f"/people/{member.id}": "/u/ada /u/Ada/summary /users/ada",
        404: "/t/secret /c/staff /t/none/99 /u/nobody",
    }
    for target, paths in expected.items():
        assert {path: await redirect(guest, path) for path in paths.split()} == dict.fromkeys(
            paths.split(), target
        )
    # A member can log in where it ends, and nobody else learns a title.
    for private in "/t/guess/3", "/c/guess/3", "/p/5":
        answer = await fetch(guest, private)
        assert answer.status == 404
        assert b"Secret" not in answer.body
    for gone in "/t/sowing-times/1/2", "/t/sowing-times/1/999", "/t/sowing-times/1/last":
        assert (await redirect(guest, gone)).startswith(to_topic)
