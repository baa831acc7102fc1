import asyncio

import pytest

from readmark.core import clock
from readmark.services.accounts import passwords
from tests.support.people import BROWSER, PASSWORD, Failed, failure
from tests.support.streams import TRANSPORTS

NEW = "an entirely new one"


async def sessions_of(person):
    listed = await person.viewer("sessions { nodes { id userAgent isCurrent lastUsedAt } }")
    return listed["sessions"]["nodes"]


async def is_logged_out(person):
    return (await failure(person.viewer("id"))).code == "UNAUTHENTICATED"


def change_password(person, current=PASSWORD, new=NEW):
    return person.mutate("changePassword", currentPassword=current, newPassword=new)


@pytest.fixture
def after_next_check(monkeypatch):
    """Runs a step between the next check of a password and what was waiting for it."""
    matches = passwords.matches

    def arrange(step):
        async def interrupted(*arguments, **named):
            monkeypatch.setattr(passwords, "matches", matches)
            result = await matches(*arguments, **named)
            await step()
            return result

        monkeypatch.setattr(passwords, "matches", interrupted)

    return arrange


async def test_a_member_sees_their_own_sessions_latest_first(site, ada):
    await site.member("Bob")
    phone = await site.log_in("Ada")
    assert [session["isCurrent"] for session in await sessions_of(ada)] == [False, True]
    assert [session["isCurrent"] for session in await sessions_of(phone)] == [True, False]
    assert (await sessions_of(ada))[0]["userAgent"] == BROWSER
    assert await sessions_of(await site.guest()) == []


async def test_a_session_that_has_run_out_is_not_listed(site, ada):
    await site.log_in("Ada")
    for _ in range(2):
        clock.advance(46 * clock.DAY)
        listed = await sessions_of(ada)
    assert [session["isCurrent"] for session in listed] == [True]


@pytest.mark.parametrize("transport", TRANSPORTS)
async def test_ending_a_session_ends_its_streams_and_no_others(site, admin, forum, ada, transport):
    phone = await site.log_in("Ada")
    async with await phone.subscribe(transport=transport) as lost, await ada.subscribe() as kept:
        await lost.next(), await kept.next()
        await ada.mutate("endSession", sessionId=(await sessions_of(ada))[0]["id"])
        assert await lost.error() == "UNAUTHENTICATED"
        await admin.create_topic(forum)
        await kept.until(lambda event: event["topics"])
    assert await is_logged_out(phone)


async def test_only_another_session_of_ones_own_can_be_ended(site, ada):
    [session], bob = await sessions_of(ada), await site.member("Bob")
    assert (await failure(bob.mutate("endSession", sessionId=session["id"]))).code == "NOT_FOUND"
    assert (await failure(ada.mutate("endSession", sessionId=session["id"]))).field == "sessionId"
    assert len(await sessions_of(ada)) == 1


async def test_all_other_sessions_can_be_ended_at_once(site, ada):
    others = [await site.log_in("Ada") for _ in range(2)]
    await ada.mutate("endOtherSessions")
    assert [await is_logged_out(other) for other in others] == [True, True]
    assert len(await sessions_of(ada)) == 1


async def test_a_new_password_replaces_the_old_and_ends_other_sessions(site, ada):
    phone = await site.log_in("Ada")
    await change_password(ada)
    assert await is_logged_out(phone)
    assert (await ada.viewer("isMember"))["isMember"]
    assert (await failure(site.log_in("Ada"))).code == "UNAUTHENTICATED"
    assert (await site.visitor().log_in("Ada", NEW)).id == ada.id


async def test_a_refused_change_of_password_changes_nothing(site, ada):
    assert (await failure(change_password(ada, current="wrong"))).field == "currentPassword"
    assert (await failure(change_password(ada, new="short"))).field == "newPassword"
    assert (await site.log_in("Ada")).id == ada.id


async def test_a_password_works_in_any_unicode_form(site, ada):
    await change_password(ada, new="crème brûlée")
    assert (await site.visitor().log_in("Ada", "cre\u0300me bru\u0302le\u0301e")).id == ada.id


async def test_an_unknown_name_and_a_wrong_password_get_the_same_answer(site, ada):
    unknown, wrong = site.log_in("Nobody"), site.visitor().log_in("Ada", "not the password")
    assert (await failure(unknown)).args == (await failure(wrong)).args


async def test_a_login_beside_a_change_of_password_opens_no_session(site, ada, after_next_check):
    after_next_check(lambda: change_password(ada))
    assert (await failure(site.log_in("Ada"))).code == "UNAUTHENTICATED"
    assert await site.rows("session") == 1


async def test_a_login_beside_a_ban_opens_no_session(site, admin, ada, after_next_check):
    after_next_check(lambda: admin.mutate("banAuthor", authorId=ada.id))
    assert (await failure(site.log_in("Ada"))).code == "FORBIDDEN"
    assert await site.rows("session") == 1


async def test_a_login_beside_an_erasure_opens_no_session(site, ada, after_next_check):
    after_next_check(lambda: ada.mutate("eraseAccount", password=PASSWORD))
    assert (await failure(site.log_in("Ada"))).code == "UNAUTHENTICATED"
    assert await site.rows("session") == 0


async def test_a_session_that_was_just_ended_changes_no_password(site, ada, after_next_check):
    thief = await site.log_in("Ada")
    after_next_check(lambda: ada.mutate("endOtherSessions"))
    assert (await failure(change_password(thief))).code == "UNAUTHENTICATED"
    assert (await site.log_in("Ada")).id == ada.id


async def test_of_two_changes_of_password_at_once_one_counts(site, ada):
    devices = [ada, await site.log_in("Ada")]
    results = await asyncio.gather(
        *(change_password(device, new=f"{NEW} {n}") for n, device in enumerate(devices)),
        return_exceptions=True,
    )
    [winner] = [n for n, result in enumerate(results) if not isinstance(result, Failed)]
    assert await site.rows("session") == 1
    assert (await site.visitor().log_in("Ada", f"{NEW} {winner}")).id == ada.id
