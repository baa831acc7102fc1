"""OpenID Connect through the API, against a real provider. tests/browser has the pages."""

import asyncio
import re

import pytest
from yarl import URL

from readmark.core import clock
from readmark.sso import fetching
from tests.site.support import reason_of, set_registration
from tests.support.people import PASSWORD
from tests.support.programs import free_port
from tests.support.sso import provider_project, provider_settings, run_provider, sign_in  # noqa: F401

# The provider's last redirect is read and not followed.
FORUM = "http://forum.invalid"


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def settings(port):
    return provider_settings(port, FORUM)


@pytest.fixture(autouse=True)
async def provider(provider_project, port):  # noqa: F811
    async with run_provider(provider_project, port, FORUM) as running:
        yield running


def finish(person, answer):
    return person._session("finishProviderLogin", **answer)


async def through_provider(person, *steps):
    return await finish(person, await sign_in(person, *steps))


async def test_an_answer_works_once_and_only_for_the_browser_that_asked(site):
    guest = await site.guest()
    own, others, late = [await sign_in(guest, "Ada") for _ in range(3)]
    mixed_up = re.sub("iss=[^&]*", "iss=other", own["query"])
    for wrong in {"query": others["query"]}, {"key": "x"}, {"query": mixed_up}:
        assert await reason_of(finish(guest, own | wrong)) == "LOGIN_ENDED"
    code = URL("?" + others["query"]).query["code"]
    with_stolen_code = re.sub("code=[^&]*", f"code={code}", own["query"])
    assert await reason_of(finish(guest, own | {"query": with_stolen_code})) == "PROVIDER_REFUSED"

    answer = await sign_in(guest, "Ada")
    tries = [finish(site.visitor(), answer) for _ in range(2)]
    results = await asyncio.gather(*tries, return_exceptions=True)
    refused = [result.extensions["reason"] for result in results if isinstance(result, Exception)]
    assert refused == ["LOGIN_ENDED"]
    clock.advance(16 * clock.MINUTE)
    assert await reason_of(finish(guest, late)) == "LOGIN_ENDED"


async def test_linking_needs_the_password_and_takes_nobodys_login(site):
    ada, bob = await site.member("Ada"), await site.member("Bob")
    assert await reason_of(sign_in(ada, "Helper", "LINK", "wrong")) == "WRONG_PASSWORD"
    answer = await sign_in(ada, "Helper", "LINK", PASSWORD)
    assert await reason_of(finish(bob, answer)) == "LOGIN_ENDED"
    await finish(ada, answer)
    assert await reason_of(through_provider(bob, "Helper", "LINK", PASSWORD)) == "IDENTITY_TAKEN"
    assert await reason_of(through_provider(ada, "Other", "LINK", PASSWORD)) == "ALREADY_LINKED"

    again = await through_provider(site.visitor(), "Helper")
    viewer = await again.viewer("author { name } email isStaff identities { source }")
    assert (viewer["author"]["name"], viewer["email"], viewer["isStaff"]) == ("Ada", None, True)
    for _ in range(2):
        left = await ada.mutate(
            "unlinkIdentity", "viewer { isStaff identities { source } }", **viewer["identities"][0]
        )
        assert left["viewer"] == {"isStaff": False, "identities": []}
    helper = await through_provider(site.visitor(), "Helper")
    assert helper.id != ada.id
    assert await reason_of(sign_in(helper, "Other", "LINK")) == "NO_PASSWORD"
    assert await reason_of(through_provider(helper, "Other", "CONFIRM")) == "OTHER_PERSON"


async def test_closed_registration_keeps_new_people_out_unless_all_are_admitted(site, admin):
    await through_provider(site.visitor(), "Ada")
    await set_registration(admin, "CLOSED")
    await through_provider(site.visitor(), "Ada")
    assert await reason_of(through_provider(site.visitor(), "Bob")) == "REGISTRATION_CLOSED"
    site.runtime.settings = site.runtime.settings.model_copy(update={"oidc_admits_all": True})
    assert (await through_provider(site.visitor(), "Bob")).id


async def test_a_provider_that_hangs_at_any_step_is_unavailable(site, provider, monkeypatch):
    for path in "/.well-known", "/token", "/jwks", "/me":
        answer = None if path == "/.well-known" else await sign_in(site.visitor(), "Ada")
        await provider.hang_at(path)
        with monkeypatch.context() as patch:
            patch.setattr(fetching, "TIMEOUT_SECONDS", 0.5)
            call = finish(site.visitor(), answer) if answer else sign_in(site.visitor(), "Ada")
            assert await reason_of(call) == "LOGIN_SERVER_DOWN"
        await provider.hang_at(None)
    assert await site.rows("member") == 0
