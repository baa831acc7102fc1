import asyncio

import pytest

from readmark.core import limits
from readmark.importers.records import Group, Identity
from readmark.models.sql.pages import HIGHEST
from readmark.models.tables.identities import ExternalIdentity
from readmark.models.tables.people import Member
from readmark.services.accounts import foreign_hashes, passwords
from tests.importing.store.old_site import forums_of, hashed, inbox, number, posts_of
from tests.support.people import failure

RIGHTS = "isAdmin isStaff isModerator"


async def refusal(site, name, *password):
    return (await failure(site.visitor().log_in(name, *password))).extensions["reason"]


async def test_an_old_password_works_as_it_was_typed_and_is_then_hashed_anew(site, old):
    short = "ﬁn"
    old.person("Ada", password_hash=hashed(short), email="Ada@example.org", is_email_confirmed=True)
    await old.bring()
    assert await refusal(site, "Ada", "wrong") == "WRONG_LOGIN"
    devices = [site.visitor().log_in(name, short) for name in ("ada", "ada@example.org")]
    first, second = await asyncio.gather(*devices)
    assert first.id == second.id
    assert (await Member.get(id=number(first.id))).password_hash.startswith("$argon2")
    await site.visitor().log_in("Ada", short)


async def test_every_refused_login_costs_the_same_work(site, old, monkeypatch):
    old.person("Ada", password_hash=hashed(rounds=50))
    await old.bring()
    await site.member("Native")
    rounds, own, pbkdf2, verify = [], [], foreign_hashes.hashlib.pbkdf2_hmac, passwords._verify
    monkeypatch.setattr(
        foreign_hashes.hashlib, "pbkdf2_hmac", lambda *a: rounds.append(a[3]) or pbkdf2(*a)
    )
    monkeypatch.setattr(passwords, "_verify", lambda *a: own.append(1) or verify(*a))
    for name in "Ada", "Writer", "Native", "Nobody":
        rounds[:] = own[:] = []
        await refusal(site, name, "wrong")
        assert (sum(rounds), len(own)) == (50, 1)


@pytest.mark.parametrize(
    "given",
    [
        ("sha256", limits.IMPORTED_PASSWORD_ROUNDS + 1, b"s", "ab" * 32),
        ("sha256", 0, b"s", "ab" * 32),
        ("md5", 1, b"s", "ab" * 32),
        ("sha256", 1, b"s", ""),
    ],
)
def test_a_hash_that_is_malformed_or_too_costly_is_not_taken(given):
    assert foreign_hashes.pbkdf2(*given) is None


async def test_who_could_not_log_in_there_cannot_here(site, old):
    old.person("Staged", can_log_in=False)
    old.person("Banned", banned_until=HIGHEST)
    old.topic("By mail", 1, by="Staged")
    await old.bring()
    assert await refusal(site, "Staged") == "WRONG_LOGIN"
    assert await refusal(site, "Banned") == "ACCOUNT_BANNED"
    assert await site.rows("member") == 2
    old.person("Staged")
    old.person("Writer", can_log_in=False)
    await old.bring()
    staged = await site.log_in("Staged")
    assert (await posts_of(staged))["By mail"].author == staged.id
    assert await refusal(site, "Writer") == "WRONG_LOGIN"


async def test_a_taken_name_gets_a_variant_and_no_account_is_joined(site, old):
    native = await site.visitor().register("Ada", email="ada@example.org")
    old.person("ada", email="ada@example.org")
    old.person("support")
    old.person("Late")
    old.topic("Hello", 1)
    old.reply("Hello", "[@ada](/u/ada), [@gone](/u/gone) and `[@ada](/u/x)`", 1)

    def interrupt(*_):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        await old.bring(interrupt)
    await site.member("Late")
    outcome = await old.bring()
    assert outcome.renamed == [("ada", "ada 2"), ("support", "support 2"), ("Late", "Late 2")]
    imported = await site.log_in("ada 2")
    assert imported.id != native.id
    post = (await posts_of(native))["@ada 2, @gone and `[@ada](/u/x)`"]
    html = (await native.node("Post", post.id, "bodyHtml"))["bodyHtml"]
    assert f'<a class="mention" href="/people/{imported.id}">@ada 2</a>, @gone' in html


async def test_rights_come_along_unless_there_was_a_second_factor(site, old, admin):
    await admin.mutate("createGroup", name="Crew")
    native = await site.member("Native")
    await admin.mutate("addGroupMember", group="Crew", authorId=native.id)
    old.listed_groups.append(Group("g", "crew"))
    old.forum("Cabin", readers=["g"], moderators=["Guarded"])
    old.person("Boss", is_admin=True, identities=[Identity("host", "7", True)])
    old.person("Sailor", is_staff=True, groups=["g"])
    old.person("Guarded", is_admin=True, is_staff=True, had_second_factor=True)
    outcome = await old.bring()
    assert (outcome.rights_withheld, outcome.renamed_groups) == (["Guarded"], [("crew", "crew 2")])
    boss, sailor, guarded = [await site.log_in(name) for name in ("Boss", "Sailor", "Guarded")]
    assert [list((await each.viewer(RIGHTS)).values()) for each in (boss, sailor, guarded)] == [
        [True, True, True],
        [False, True, True],
        [False, False, False],
    ]
    assert ["Cabin" in await forums_of(each) for each in (sailor, native)] == [True, False]
    assert (await ExternalIdentity.get(subject="7")).member_id == number(boss.id)


async def test_a_conversation_has_what_was_unread_and_no_receipts(site, old):
    old.person("Ada")
    old.person("system", can_log_in=False)
    messages = [("Writer", "One"), ("Ada", "Two"), ("Writer", "Three"), ("Writer", "Four")]
    old.talk("Pair", messages, Ada=3, Writer=4)
    old.talk("Welcome", [("system", "Welcome")], Ada=0, system=0)
    old.talk("Nobody's", [("system", "Alone")], system=0)
    assert (await old.bring()).added["conversations"] == 2
    assert await site.rows("read_range") == await site.rows("delivery_range") == 0
    ada = await site.log_in("Ada")
    assert await inbox(ada) == [(["One", "Two", "Three", "Four"], 1), (["Welcome"], 1)]
    assert await ada.viewer("unreadMessageCount") == {"unreadMessageCount": 2}
    assert await inbox(await site.log_in("Writer")) == [(["One", "Two", "Three", "Four"], 0)]
