"""Who can log in after the move, and with which rights."""

import pytest

from tests.importing.discourse import views
from tests.support.discourse import FULL, Backup, at, hashed
from tests.support.people import PASSWORD, failure
from tests.support.sso import HOST, log_in
from tests.uploads.support import drawn, fetch

FAR = at(10**6)


async def test_a_member_logs_in_by_name_or_address_with_the_old_password(site, move_in):
    backup = Backup()
    ada = backup.user("Ada", "ada@example.org", groups=[backup.group("gardeners")])
    backup.add("user_emails", user_id=ada, email="second@example.org", primary=False)
    backup.add("user_profiles", user_id=ada, bio_raw="Grows :sunflower:")
    backup.upload(ada, "me.png", drawn())
    backup.change("users", ada, uploaded_avatar_id=1)
    await move_in(backup)

    assert (await failure(site.visitor().log_in("Ada", "another"))).code == "UNAUTHENTICATED"
    await site.log_in("ada@example.org")
    member = await site.log_in("ada")
    viewer = await member.viewer("email isEmailConfirmed author { name about avatarUrl }")
    assert (viewer["email"], viewer["isEmailConfirmed"]) == ("ada@example.org", True)
    assert (viewer["author"]["name"], viewer["author"]["about"]) == ("Ada", "Grows 🌻")
    assert (await fetch(member, viewer["author"]["avatarUrl"])).status == 200
    found = await (await site.admin()).node("Author", member.id, "standing { groups }")
    assert "gardeners" in found["standing"]["groups"]


async def test_who_could_not_log_in_is_only_a_name_on_posts(site, move_in):
    backup = Backup(must_approve_users="t")
    people = {
        "staged": backup.user("staged", staged=True, approved=True),
        "inactive": backup.user("inactive", active=False, approved=True),
        "waiting": backup.user("waiting"),
        "anon123": backup.user("anon123", "anon123@anonymized.invalid", approved=True),
        "anonymous1": backup.user("anonymous1", approved=True),
        "bot": backup.user("bot", id=-2, approved=True),
        "system": -1,
    }
    backup.add("anonymous_users", user_id=people["anonymous1"])
    topic = backup.topic("Everyone", backup.user("boss", admin=True))
    for user in *people.values(), None:
        backup.post(topic, user)
    report = await move_in(backup)

    for name in people:
        assert (await failure(site.visitor().log_in(name))).code == "UNAUTHENTICATED"
    posts = (await views.topics(await site.log_in("boss")))["Everyone"]["posts"]
    expected = [{"name": name, "kind": "IMPORTED"} for name in (*people, "deleted user")]
    assert [post["author"] for post in posts[1:]] == expected
    assert "Passed over logins of unapproved users: 1." in report


async def test_a_password_that_no_longer_worked_does_not_work_here(site, move_in):
    backup = Backup()
    expired, changed = backup.user("expired"), backup.user("changed")
    backup.change("user_passwords", 2, password_expired_at=at(1))
    digest, salt, algorithm = hashed("an earlier one")
    for user in expired, changed:
        backup.change("users", user, password_hash=digest, salt=salt, password_algorithm=algorithm)
    await move_in(backup)
    await failure(site.log_in("expired"))
    await failure(site.visitor().log_in("changed", "an earlier one"))
    await site.log_in("changed")


async def test_staff_with_a_second_factor_get_no_rights(site, move_in):
    backup = Backup(enable_category_group_moderation="t")
    helpers = backup.group("helpers")
    backup.category("Help", reviewable_by_group_id=helpers)
    backup.category("Staff", {3: FULL})
    backup.add("user_second_factors", user_id=backup.user("totp", admin=True), enabled=True)
    backup.add("user_second_factors", user_id=backup.user("off", admin=True), enabled=False)
    for name, kind, rights in (
        ("key", 0, {"moderator": True}),
        ("helper", 0, {"groups": [helpers]}),
        ("passkey", 1, {"moderator": True}),
    ):
        user = backup.user(name, **rights)
        backup.add("user_security_keys", user_id=user, enabled=True, factor_type=kind)
    report = await move_in(backup)

    for name in "totp", "key", "helper":
        member = await site.log_in(name)
        assert not any((await member.viewer("isAdmin isStaff isModerator")).values())
        assert "Staff" not in await views.forums(member)
        assert f'"{name}" had a second factor, and has no staff rights' in report
    assert await (await site.log_in("off")).viewer("isAdmin") == {"isAdmin": True}
    rights = await (await site.log_in("passkey")).viewer("isAdmin isStaff")
    assert rights == {"isAdmin": False, "isStaff": True}


async def test_suspensions_and_silences_are_bans_until_they_end(site, move_in):
    backup = Backup()
    rude = backup.user("rude", suspended_till="3025-01-01 00:00:00", admin=True)
    backup.add("user_histories", target_user_id=rude, action=10, details="Rudeness\n\nDear rude")
    backup.user("loud", silenced_till=FAR)
    backup.user("forgiven", suspended_till=at(5), silenced_till=at(5))
    report = await move_in(backup)
    refusal = await failure(site.log_in("rude"))
    assert "Rudeness" in refusal.message
    assert "Dear" not in refusal.message
    assert "Silenced" in (await failure(site.log_in("loud"))).message
    await site.log_in("forgiven")
    assert "Silenced members are banned until their silence ends: 1." in report


async def test_a_taken_name_gets_a_variant_and_keeps_its_mentions(site, move_in):
    here = await site.member("ada")
    backup = Backup()
    backup.user("Ada")
    backup.topic("Hello", backup.user("bob"), "Ask @ada or @nobody")
    assert 'The member "Ada" is "Ada 2" here' in await move_in(backup)
    moved = await site.visitor().log_in("Ada 2", PASSWORD)
    [post] = (await views.topics(here))["Hello"]["posts"]
    assert post["body"] == "Ask @Ada 2 or @nobody"
    assert post["bodyHtml"].count("<a ") == 1
    assert f'href="/people/{moved.id}">@Ada 2</a>' in post["bodyHtml"]
    assert (await here.viewer("notificationCount"))["notificationCount"] == 0


@pytest.mark.parametrize("settings", [HOST])
async def test_a_discourse_connect_id_logs_in_by_jwt_and_a_stale_password_does_not(site, move_in):
    backup = Backup(enable_discourse_connect="t")
    backup.add("single_sign_on_records", user_id=backup.user("ada"), external_id="0042")
    backup.topic("Hello", 1)
    await move_in(backup)
    await failure(site.log_in("ada"))
    member = await log_in(site.visitor(), sub="0042", name="ada")
    author = (await views.topics(member))["Hello"]["posts"][0]["author"]
    assert (await member.viewer("author { name kind }"))["author"] == author
