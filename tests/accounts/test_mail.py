import asyncio
import json
import ssl
from contextlib import nullcontext

import pytest
from aiosmtpd.smtp import AuthResult

from readmark.core import clock, smtp
from readmark.core.logs import JsonFormatter
from readmark.models.database import Sql
from readmark.services.accounts import links
from readmark.services.base import outbox
from tests.support.local import settings_from
from tests.support.mail import PUBLIC_URL, Mailbox, say_hello, token_in
from tests.support.people import PASSWORD, Failed, failure
from tests.support.programs import make_certificate

ADDRESS = "Ada@example.org"
NEW = "an entirely new one"


@pytest.fixture
def settings(mailbox):
    return mailbox.settings


@pytest.fixture
async def unconfirmed(site):
    return await site.visitor().register("Ada", email=ADDRESS)


@pytest.fixture
async def ada(unconfirmed, mailbox):
    await unconfirmed.mutate("confirmEmail", token=await mailbox.token())
    return unconfirmed


@pytest.fixture
def another_machine(monkeypatch):
    """The test's own mail server counts as a remote one."""
    monkeypatch.setattr(smtp, "_LOOPBACK", ())


async def ask(site, address=ADDRESS):
    return await (await site.guest()).mutate("requestPasswordReset", email=address)


def reset(site, token, password=NEW):
    return site.visitor()._session("resetPassword", token=token, password=password)


async def address_of(person):
    return tuple((await person.viewer("email isEmailConfirmed")).values())


async def test_a_mailed_link_confirms_the_address_once_on_any_device(site, unconfirmed, mailbox):
    [message] = await mailbox.take()
    assert (message["To"], message["From"]) == (ADDRESS, "The forum <forum@example.org>")
    assert f"{PUBLIC_URL}/confirm-email#token=" in message.get_content()
    assert await address_of(unconfirmed) == (ADDRESS, False)
    other, token = await site.guest(), token_in(message.get_content())
    await other.mutate("confirmEmail", token=token)
    assert await address_of(unconfirmed) == (ADDRESS, True)
    assert await address_of(other) == (None, False)
    assert (await failure(other.mutate("confirmEmail", token=token))).field == "token"


async def test_a_confirmation_that_has_expired_can_be_sent_again(unconfirmed, mailbox):
    token = await mailbox.token()
    clock.advance(3 * clock.DAY)
    assert (await failure(unconfirmed.mutate("confirmEmail", token=token))).field == "token"
    await unconfirmed.mutate("resendConfirmation")
    await unconfirmed.mutate("confirmEmail", token=await mailbox.token())
    await unconfirmed.mutate("resendConfirmation")
    assert await mailbox.take() == []


async def test_a_link_for_one_address_does_not_confirm_the_next(unconfirmed, mailbox):
    token = await mailbox.token()
    await unconfirmed.mutate("changeEmail", email="other@example.org", password=PASSWORD)
    assert (await failure(unconfirmed.mutate("confirmEmail", token=token))).field == "token"
    await unconfirmed.mutate("confirmEmail", token=await mailbox.token())
    assert await address_of(unconfirmed) == ("other@example.org", True)


async def test_changing_the_address_takes_the_password(ada):
    refused = await failure(ada.mutate("changeEmail", email="x@example.org", password="wrong"))
    assert (refused.field, await address_of(ada)) == ("password", (ADDRESS, True))
    await ada.mutate("changeEmail", email=None, password=PASSWORD)
    assert await address_of(ada) == (None, False)


async def test_what_is_no_single_address_is_refused(site):
    for email in (
        "ada",
        "=?utf-8?q?bob?=@example.org",
        "ada@example.org\r\nBcc: bob@example.org",
        "ada@example.org, bob@example.org",
        "a\x00@example.org",
        "a" * 300 + "@example.org",
    ):
        assert (await failure(site.visitor().register("Ada", email=email))).field == "email"
    assert await site.rows("member") == 0


async def test_a_name_and_a_domain_may_be_in_any_script(site, mailbox):
    await site.visitor().register("Ёж", email="bob@bücher.de")
    [message] = await mailbox.take()
    assert "Ёж" in message.get_content()
    assert mailbox.recipients == ["bob@xn--bcher-kva.de"]


async def test_a_reset_sets_the_password_logs_in_and_ends_every_session(site, ada, mailbox):
    async with await ada.subscribe() as stream:
        await stream.next()
        await ask(site, " ADA@example.ORG")
        [message] = await mailbox.take()
        assert message["To"] == ADDRESS
        assert (await reset(site, token_in(message.get_content()))).id == ada.id
        assert await stream.error() == "UNAUTHENTICATED"
    assert (await failure(site.log_in("Ada"))).code == "UNAUTHENTICATED"
    assert (await site.visitor().log_in("Ada", NEW)).id == ada.id


async def test_a_link_is_never_built_from_the_request(site, ada, mailbox):
    query = f'mutation {{ requestPasswordReset(input: {{email: "{ADDRESS}"}}) {{ __typename }} }}'
    headers = {"Host": "other.example", "X-Forwarded-Host": "other.example"}
    async with site.http.post(ada.url, json={"query": query}, headers=headers):
        [message] = await mailbox.take()
    assert f"{PUBLIC_URL}/reset-password#token=" in message.get_content()
    assert "other.example" not in message.as_string()


async def test_one_reset_uses_up_all_links_even_at_the_same_moment(site, ada, mailbox):
    await ask(site), await ask(site)
    tokens = [token_in(message.get_content()) for message in await mailbox.take()]
    tries = [reset(site, token) for token in tokens * 2]
    results = await asyncio.gather(*tries, return_exceptions=True)
    assert [result.field for result in results if isinstance(result, Failed)] == ["token"] * 3


@pytest.mark.parametrize("event", ["an hour", "a new password", "a new address"])
async def test_a_reset_link_ends_with(site, ada, mailbox, event):
    await ask(site)
    token = await mailbox.token()
    if event == "an hour":
        clock.advance(clock.HOUR)
    elif event == "a new password":
        await ada.mutate("changePassword", currentPassword=PASSWORD, newPassword=PASSWORD + "!")
    else:
        await ada.mutate("changeEmail", email=None, password=PASSWORD)
    assert (await failure(reset(site, token))).field == "token"


async def test_a_password_that_is_too_short_does_not_use_up_the_link(site, ada, mailbox):
    await ask(site)
    token = await mailbox.token()
    assert (await failure(reset(site, token, "short"))).field == "password"
    assert (await reset(site, token)).id == ada.id


async def test_a_reset_does_not_lift_a_ban(site, admin, ada, mailbox):
    await admin.mutate("banAuthor", authorId=ada.id)
    await ask(site)
    assert (await failure(reset(site, await mailbox.token()))).code == "FORBIDDEN"


async def test_neither_a_confirmation_nor_what_is_stored_resets_a_password(
    site, unconfirmed, mailbox
):
    token = await mailbox.token()
    assert (await failure(reset(site, token))).field == "token"
    stored = await Sql("SELECT secret_hash FROM account_link").value()
    assert (await failure(unconfirmed.mutate("confirmEmail", token=stored))).field == "token"


async def test_an_unconfirmed_address_gets_no_reset(site, unconfirmed, mailbox):
    await mailbox.take()
    await ask(site)
    assert await mailbox.take() == []


async def test_the_answer_to_a_reset_comes_before_the_address_is_looked_up(site, ada, mailbox):
    with site.statements() as known:
        answer = await ask(site)
    with site.statements() as unknown:
        assert await ask(site, "nobody@example.org") == answer
    assert known.count == unknown.count
    assert [message["To"] for message in await mailbox.take()] == [ADDRESS]


async def test_an_address_in_use_can_be_given_again_and_each_account_gets_its_link(
    site, ada, mailbox
):
    bob = await site.visitor().register("Bob", email=ADDRESS)
    await bob.mutate("confirmEmail", token=await mailbox.token())
    await ask(site)
    tokens = [token_in(message.get_content()) for message in await mailbox.take()]
    assert {(await reset(site, token)).id for token in tokens} == {ada.id, bob.id}


async def test_strangers_can_neither_flood_a_member_nor_spoil_their_link(site, ada, mailbox):
    await ask(site)
    token = await mailbox.token()
    for _ in range(10):
        await ask(site)
    assert len(await mailbox.take()) == links.MOST_RESET_LINKS - 1
    assert (await reset(site, token)).id == ada.id


async def test_a_refused_mail_is_tried_again_for_a_day_and_the_log_holds_no_address(
    site, admin, ada, mailbox, caplog
):
    async def listed(failed):
        query = "query($failed: Boolean!) { outbox(failed: $failed) { nodes { %s } } }"
        found = await admin.query(query % "kind member { id } lastError", failed=failed)
        return found["outbox"]["nodes"]

    refused = {
        "kind": "reset mail",
        "member": {"id": ada.id},
        "lastError": "The mail server did not take it (451 Try … later).",
    }
    mailbox.refusals = 1
    await ask(site)
    assert await mailbox.take() == []
    assert (await listed(False), await listed(True)) == ([refused], [])
    clock.advance(30 * clock.SECOND)
    assert len(await mailbox.take()) == 1
    assert await listed(False) == []

    mailbox.refusals = 1000
    await ask(site)
    for _ in range(24):
        assert await mailbox.take() == await listed(True) == []
        clock.advance(clock.HOUR)
    assert await mailbox.take() == []
    assert (await listed(False), await listed(True)) == ([], [refused])
    assert (await failure(ada.query("{ outbox { nodes { id } } }"))).code == "FORBIDDEN"
    lines = [json.loads(JsonFormatter().format(record)) for record in caplog.records]
    ours = [line["message"] for line in lines if line["logger"].startswith("readmark")]
    assert f"A reset mail was given up after a day. {refused['lastError']}" in ours
    assert ADDRESS not in " ".join(ours)
    caplog.clear()


@pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")
async def test_the_user_and_password_of_the_url_log_in_to_the_mail_server():
    def check(_server, _session, _envelope, _mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"me@site", b"p/w"))

    with Mailbox(authenticator=check, auth_required=True, auth_require_tls=False) as guarded:
        url = f"smtp://me%40site:p%2Fw@127.0.0.1:{guarded.port}"
        settings = settings_from(guarded.settings | {"READMARK_SMTP_URL": url})
        await say_hello(settings, ADDRESS)
    assert guarded.recipients == [ADDRESS]


@pytest.mark.parametrize("is_trusted", [True, False])
@pytest.mark.parametrize(("scheme", "option"), [("smtps", "ssl_context"), ("smtp", "tls_context")])
async def test_mail_goes_over_tls_and_only_to_a_trusted_certificate(
    scheme, option, is_trusted, tmp_path, monkeypatch, another_machine
):
    make_certificate(tmp_path)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(tmp_path / "certificate.pem", tmp_path / "key.pem")
    if is_trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate.pem"))
    with Mailbox(**{option: context}) as secure:
        url = f"{scheme}://127.0.0.1:{secure.port}"
        settings = settings_from(secure.settings | {"READMARK_SMTP_URL": url})
        with nullcontext() if is_trusted else pytest.raises(outbox.NotDone):
            await say_hello(settings, ADDRESS)
    assert secure.recipients == [ADDRESS] * is_trusted


@pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")
async def test_a_password_goes_to_another_machine_only_over_tls(another_machine):
    logins = []

    def note(_server, _session, _envelope, _mechanism, given):
        logins.append(given)
        return AuthResult(success=True)

    with Mailbox(authenticator=note, auth_require_tls=False) as plain:
        url = f"smtp://me:secret@127.0.0.1:{plain.port}"
        settings = settings_from(plain.settings | {"READMARK_SMTP_URL": url})
        with pytest.raises(outbox.NotDone):
            await say_hello(settings, ADDRESS)
    assert logins == plain.recipients == []


@pytest.mark.parametrize("settings", [{}])
async def test_without_smtp_a_reset_says_to_ask_an_admin(site, unconfirmed):
    assert await unconfirmed.viewer("canReceiveMail") == {"canReceiveMail": False}
    assert await address_of(unconfirmed) == (ADDRESS, False)
    assert "Ask an admin" in (await failure(ask(site))).message
