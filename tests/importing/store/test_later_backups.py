"""A later backup adds what is new, follows its source, and undoes nothing that was done here."""

import pytest

from readmark.core import clock
from readmark.core.errors import SetupError
from readmark.importers.records import Group, Reaction
from readmark.models.sql.pages import HIGHEST
from tests.importing.store.old_site import (
    ago,
    forums_of,
    hashed,
    inbox,
    new_for,
    posts_of,
    topics_of,
)
from tests.support.people import PASSWORD, failure


async def bodies(person):
    return {t: [p["body"] for p in own["posts"]] for t, own in (await topics_of(person)).items()}


async def test_what_members_took_back_here_stays_so(site, old):
    old.topic("Watched", 3, reactions=[Reaction("Ada", "❤️", ago(2))])
    old.topic("Muted", 3)
    old.topic("Unmuted there", 3)
    old.person("Ada", watched_topics=["Watched"], ignored_topics=["Muted", "Unmuted there"])
    await old.bring()
    ada = await site.log_in("Ada")
    posts = await posts_of(ada)
    watched = posts["Watched"]
    assert await new_for(ada) == {"Watched"}
    assert await ada.node("Topic", watched.topic, "isWatched") == {"isWatched": True}
    await ada.mutate("watchTopic", topicId=watched.topic, watched=False)
    await ada.mutate("unignore", targetId=posts["Muted"].topic)
    await ada.mutate("react", postId=watched.id, emoji="❤️", reacted=False)

    old.topic("Muted since", 1)
    old.person("Ada", watched_topics=["Watched"], ignored_topics=["Muted", "Muted since"])
    likes = [*old.posts()[0].reactions, Reaction("Writer", "👍", ago(1))]
    old.change_post("Watched", reactions=likes)
    await old.bring()
    assert await new_for(ada) == {"Watched", "Muted", "Unmuted there"}
    assert await ada.node("Topic", watched.topic, "isWatched") == {"isWatched": False}
    assert await ada.node("Post", watched.id, "reactions { emoji }") == {
        "reactions": [{"emoji": "👍"}]
    }


async def test_what_moderators_did_here_stays_done(site, old, admin):
    for title in "Kept", "Merged", "Moved", "Deleted":
        old.topic(title, 5)
    old.reply("Kept", "Edited", 4)
    await old.bring()
    posts, elsewhere = await posts_of(admin), await admin.create_forum("Elsewhere")
    await admin.mutate("editPost", postId=posts["Edited"].id, body="Edited here")
    await admin.mutate("deletePost", postId=posts["Deleted"].id)
    await admin.mutate("moveTopic", topicId=posts["Moved"].topic, forumId=elsewhere)
    await admin.mutate(
        "mergeTopics", topicId=posts["Merged"].topic, intoTopicId=posts["Kept"].topic
    )
    for title in "Merged", "Moved", "Deleted":
        old.reply(title, f"{title} again", 1)
    old.change_post("Edited", text="Edited there")
    old.change_post("Moved", text="Reworded")
    await old.bring()
    assert await bodies(await site.guest()) == {
        "Kept": ["Kept", "Merged", "Edited here", "Merged again"],
        "Moved": ["Reworded", "Moved again"],
    }
    assert (await topics_of(admin))["Moved"]["forum"] == "Elsewhere"


async def test_what_the_source_has_closed_since_is_closed_here(site, old, admin):
    old.forum("Narrowed")
    old.forum("Staff", readers=["staff"])
    for title in "Stays", "Withdrawn", "Made private", "Moved in both":
        old.topic(title, 5)
    old.reply("Stays", "Spam", 4)
    old.reply("Stays", "Split off", 4)
    await old.bring()
    posts, forums = await posts_of(admin), await forums_of(admin)
    elsewhere = await admin.create_forum("Elsewhere")
    await admin.mutate("moveTopic", topicId=posts["Moved in both"].topic, forumId=elsewhere)
    await admin.mutate("updateForum", forumId=forums["Narrowed"], readers=["members"])

    old.forum("Narrowed", readers=["staff"])
    old.topics["Stays"][1].pop()
    old.topic("Split off", 4, forum="Staff")
    for title in "Made private", "Moved in both", "Split off":
        old.change_topic(title, forum="Staff")
        old.reply(title, f"Secret in {title}", 1)
    for key in "Withdrawn", "Spam":
        old.change_post(key, is_withdrawn=True)
    await old.bring()
    member = await site.member("Native")
    assert await bodies(member) == {"Stays": ["Stays"]}
    assert list(await forums_of(member)) == ["Lobby", "Elsewhere"]
    assert await member.query('{ search(query: "secret") { nodes { id } } }') == {
        "search": {"nodes": []}
    }
    assert sum("Secret" in body for body in await posts_of(admin)) == 3

    await admin.mutate("restorePost", postId=posts["Spam"].id)
    await old.bring()
    assert "Spam" in await posts_of(member)


@pytest.mark.parametrize("merged", ["Earlier", "Later"])
@pytest.mark.parametrize(
    ("forum", "public"), [("Plans", set()), ("Hall", {"Moved", "Before", "After"})]
)
async def test_a_topic_that_was_merged_here_is_no_more_open_than_where_the_source_moved_it(
    site, old, admin, merged, forum, public
):
    old.forum("Plans", readers=["members"])
    old.forum("Hall")
    old.topic("Kept", 5)
    old.topic("Moved", 6 if merged == "Earlier" else 4)
    old.reply("Moved", "Before", 3)
    await old.bring()
    posts, guest = await posts_of(admin), await site.guest()
    await admin.mutate("mergeTopics", topicId=posts["Moved"].topic, intoTopicId=posts["Kept"].topic)
    old.change_topic("Moved", forum=forum)
    old.reply("Moved", "After", 2)
    for _ in range(2):
        await old.bring()
        assert set(await posts_of(guest)) == {"Kept", *public}
        assert "After" in await posts_of(admin)


async def test_accounts_follow_their_source_but_a_login_here_makes_the_password_final(site, old):
    old.listed_groups.append(Group("g", "Crew"))
    old.forum("Cabin", readers=["g"])
    old.person("Ada", groups=["g"], is_staff=True)
    old.person("Spammer")
    await old.bring()
    ada, spammer = await site.log_in("Ada"), await site.log_in("Spammer")
    for name in "Ada", "Writer":
        old.person(name, password_hash=hashed("changed there"))
    old.person("Spammer", banned_until=HIGHEST)
    await old.bring()
    assert (list(await forums_of(ada)), await ada.viewer("isStaff")) == (
        ["Lobby"],
        {"isStaff": False},
    )
    assert (await failure(spammer.viewer("id"))).code == "UNAUTHENTICATED"
    await site.log_in("Ada")
    await site.visitor().log_in("Writer", "changed there")


async def test_one_whom_the_source_no_longer_lists_loses_login_and_rights_but_no_ban(site, old):
    old.forum("Cabin", readers=["staff"])
    old.person("Gone")
    old.person("Was here", is_staff=True)
    old.person("Spammer", banned_until=HIGHEST)
    old.persons = {name: it._replace(key=f"old:{name}") for name, it in old.persons.items()}
    await old.bring()
    was_here = await site.log_in("Was here")
    old.persons = {"Writer": old.persons["Writer"]}
    assert (await old.bring()).updated == {"members": 3}
    assert (await failure(site.visitor().log_in("Gone", PASSWORD))).code == "UNAUTHENTICATED"
    assert list(await forums_of(was_here)) == ["Lobby"]
    assert await site.rows(f"author WHERE banned_until = {HIGHEST}") == 1
    await site.log_in("Writer")
    assert not (await old.bring()).updated


async def test_an_erased_account_does_not_come_back(site, old):
    old.person("Ada", email="ada@example.org")
    old.topic("Hers", 5, by="Ada")
    old.reply("Hers", "His", 4)
    await old.bring()
    await (await site.log_in("Ada")).mutate("eraseAccount", password=PASSWORD)
    old.change_post("Hers", text="Hers, reworded")
    old.reply("Hers", "Hers again", 2, by="Ada")
    old.topic("Hers too", 2, by="Ada")
    old.talk("Pair", [("Ada", "Psst")], Ada=0, Writer=0)
    await old.bring()
    writer = await site.log_in("Writer")
    assert "Hers" not in str(await bodies(writer))
    assert (await inbox(writer), await site.rows("member"), await site.rows("marker")) == ([], 1, 1)
    assert await site.rows("old_address WHERE path = '/u/ada'") == 0


async def test_later_messages_are_unread_and_reach_nobody_who_has_left(site, old):
    for name in "Ada", "Left here", "Left there":
        old.person(name)
    everyone = {"Ada": 0, "Writer": 1, "Left here": 0, "Left there": 0}
    old.talk("Talk", [("Writer", "One")], **everyone)
    await old.bring()
    ada, writer, here, there = [await site.log_in(name) for name in everyone]
    [talk] = (await ada.viewer("conversations { nodes { id } }"))["conversations"]["nodes"]
    await here.mutate("leaveConversation", conversationId=talk["id"])
    await writer.mutate("sendMessage", conversationId=talk["id"], body="Here", clientKey="k")
    old.talk(
        "Talk", [("Writer", "One"), ("Writer", "Two")], **{"Ada": 2, "Writer": 2, "Left here": 0}
    )
    await old.bring()
    assert await inbox(ada) == [(["One", "Here", "Two"], 2)]
    assert await inbox(here) == await inbox(there) == []


async def test_an_interrupted_later_backup_shows_nothing_and_an_older_one_is_refused(site, old):
    def interrupt(*_):
        raise InterruptedError

    old.topic("First", 5)
    await old.bring()
    old.reply("First", "Later", 1)
    old.site = old.site._replace(taken_at=clock.now())
    with pytest.raises(InterruptedError):
        await old.bring(interrupt)
    guest = await site.guest()
    assert list(await posts_of(guest)) == ["First"]
    await old.bring()
    assert await new_for(guest) == {"Later"}
    old.site = old.site._replace(taken_at=ago(1))
    with pytest.raises(SetupError, match="A newer backup"):
        await old.bring()


@pytest.mark.parametrize("moved", ["its new topic", "its old topic"])
async def test_a_post_that_a_move_left_behind_stays_until_it_would_be_too_open(
    site, old, admin, moved
):
    old.forum("Staff", readers=["staff"])
    both = "Lobby" if moved == "its new topic" else "Staff"
    old.topic("Stays", 5, forum=both)
    old.reply("Stays", "Split off", 4)
    await old.bring()
    old.topics["Stays"][1].pop()
    old.topic("Split off", 4, forum=both)
    old.reply("Split off", "Reply", 3)
    await old.bring()
    assert await bodies(admin) == {"Stays": ["Stays", "Split off"], "Split off": ["Reply"]}

    old.change_topic("Split off", forum="Staff")
    old.change_topic("Stays", forum="Lobby")
    await old.bring()
    assert await bodies(await site.guest()) == {"Stays": ["Stays"]}
