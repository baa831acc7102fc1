"""No forum, and no site, is more open than it was."""

import pytest

from tests.importing.discourse import views
from tests.support.discourse import (
    ADMINS,
    EVERYONE,
    FULL,
    READ,
    REPLY,
    STAFF,
    TRUST_LEVEL_0,
    TRUST_LEVEL_2,
    Backup,
)
from tests.support.people import failure


async def rights(person):
    """In each forum, whose one topic has its title."""
    forums, topics = await views.forums(person), await views.topics(person)
    return {
        title: FULL if forum["viewerCanCreateTopic"] else READ - topics[title]["viewerCanReply"]
        for title, forum in forums.items()
    }


def add_topics(backup):
    for category in backup.rows["categories"]:
        backup.topic(category["name"], -1, category_id=category["id"])


async def test_each_category_keeps_who_reads_replies_and_starts_topics(site, move_in):
    backup = Backup()
    # Custom groups may have the names of built-in ones here.
    club, namesake = backup.group("club"), backup.group("members")
    backup.category("News", {EVERYONE: READ, club: REPLY, STAFF: FULL})
    backup.category("Inside", {TRUST_LEVEL_0: FULL})
    backup.category("Regulars", {TRUST_LEVEL_2: FULL})
    backup.category("Board", {ADMINS: FULL})
    backup.category("Paying", {namesake: FULL})
    backup.category("Nobody", read_restricted=True)
    backup.category("Below", parent_category_id=backup.category("Club", {club: FULL}))
    backup.add(
        "category_custom_fields",
        category_id=backup.category("Tickets"),
        name="private_topics_enabled",
        value="true",
    )
    add_topics(backup)
    backup.user("plain")
    backup.user("clubber", groups=[club, TRUST_LEVEL_2, namesake])
    backup.user("mona", moderator=True, groups=[STAFF])
    report = await move_in(backup)

    plain = {"General": FULL, "News": READ, "Inside": FULL}
    assert await rights(await site.guest()) == {"General": READ, "News": READ}
    assert await rights(await site.log_in("plain")) == plain
    assert await rights(await site.member("new")) == plain
    own = dict.fromkeys(("Regulars", "Paying", "Club", "Below"), FULL)
    assert await rights(await site.log_in("clubber")) == plain | own | {"News": REPLY}
    assert await rights(await site.log_in("mona")) == plain | {"News": FULL}
    assert 'Only those who may read "Club" read "Below" below it.' in report
    assert 'Nobody joins the group "trust_level_2" by themselves any more.' in report


async def test_the_sites_limit_on_starting_topics_and_a_categorys_approval_hold(site, move_in):
    backup = Backup(create_topic_allowed_groups="1|2|12")
    backup.add("category_settings", category_id=1, require_topic_approval=True)
    add_topics(backup)
    backup.user("plain")
    backup.user("regular", groups=[TRUST_LEVEL_2])
    await move_in(backup)
    assert await rights(plain := await site.log_in("plain")) == {"General": REPLY}
    assert await rights(await site.log_in("regular")) == {"General": FULL}
    assert (await views.forums(plain))["General"]["needsApproval"]


async def test_a_categorys_moderators_gain_nothing_in_it_or_below_it(site, move_in):
    backup = Backup(enable_category_group_moderation="t")
    helpers = backup.group("helpers")
    help_, parent = backup.category("Help"), backup.category("Parent")
    backup.category("Secret", {STAFF: FULL}, parent_category_id=parent)
    news = backup.category("News", {EVERYONE: READ})
    for category in help_, parent, news, backup.category("Closed", {STAFF: FULL}):
        backup.add("category_moderation_groups", category_id=category, group_id=helpers)
    backup.user("helper", groups=[helpers])
    assert 'Moderators of "Parent" who are none here' in await move_in(backup)
    forums = await views.forums(await site.log_in("helper"))
    moderated = {title: forum["viewerCanModerate"] for title, forum in forums.items()}
    assert moderated == {"General": False, "Help": True, "Parent": False, "News": False}
    assert not forums["News"]["viewerCanCreateTopic"]


async def test_staff_write_nowhere_that_they_only_read(site, move_in):
    backup = Backup()
    backup.category("Archive", {EVERYONE: READ})
    add_topics(backup)
    backup.user("mona", moderator=True, groups=[STAFF])
    assert 'Staff can edit posts where they only read: "Archive".' in await move_in(backup)
    assert await rights(await site.log_in("mona")) == {"General": FULL, "Archive": READ}


@pytest.mark.parametrize("databases", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("setting", "value", "waits"),
    [
        ("approve_unless_allowed_groups", "1|2|10", False),
        ("approve_unless_allowed_groups", "1|2|11", True),
        ("approve_new_topics_unless_allowed_groups", "", True),
        ("approve_unless_trust_level", "1", True),
        ("approve_post_count", "0", False),
        ("approve_post_count", "2", True),
    ],
)
async def test_the_sites_rules_for_approval_hold(site, move_in, setting, value, waits):
    report = await move_in(Backup(**{setting: value}))
    assert (await views.forums(await site.guest()))["General"]["needsApproval"] == waits
    assert ("wait for approval in every forum" in report) == waits


async def test_limits_on_messages_hold_for_newcomers_and_the_report_names_the_rest(move_in, admin):
    async def per_day():
        found = await admin.query("{ site { newcomerConversationsPerDay } }")
        return found["site"]["newcomerConversationsPerDay"]

    await move_in(Backup(default_trust_level="1"))
    assert await per_day() == 5
    backup = Backup(personal_message_enabled_groups="12", skip_review_media_groups="12")
    backup.add("user_options", user_id=backup.user("plain"), allow_private_messages=False)
    backup.user("regular", groups=[TRUST_LEVEL_2])
    report = await move_in(backup)
    assert await per_day() == 0
    assert "could start no conversation, and can here: 1." in report
    assert "refused messages, and get them here: 1." in report
    assert "no equal here: skip_review_media_groups." in report
    await admin.mutate("updateSite", newcomerConversationsPerDay=2)
    await move_in(backup)
    assert await per_day() == 2


async def test_a_login_only_site_shows_nothing_to_those_who_were_not_members(site, move_in):
    backup = Backup(login_required="t")
    backup.topic("Inside", ada := backup.user("ada"))
    backup.add("user_profiles", user_id=ada, bio_raw="For members")
    assert "Registration is now by invitation" in await move_in(backup)
    assert await views.forums(await site.guest()) == {}
    await failure(site.member("stranger"))
    member = await site.log_in("ada")
    assert list(await views.topics(member)) == ["Inside"]
    assert (await member.viewer("author { about }"))["author"]["about"] == ""


@pytest.mark.parametrize("databases", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("setting", "value", "registration"),
    [
        ("invite_only", "f", "OPEN"),
        ("invite_only", "t", "INVITATION"),
        ("must_approve_users", "t", "INVITATION"),
        ("invite_code", "sesame", "INVITATION"),
        ("allowed_email_domains", "example.org", "INVITATION"),
        ("allow_new_registrations", "f", "CLOSED"),
        ("enable_local_logins", "f", "CLOSED"),
        ("enable_sso", "t", "CLOSED"),
    ],
)
async def test_registration_is_no_more_open(site, move_in, setting, value, registration):
    await move_in(Backup(**{setting: value}))
    found = await site.visitor().query("{ site { registration } }")
    assert found["site"]["registration"] == registration
