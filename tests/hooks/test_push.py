"""Web Push, against a push service on loopback. No real one is reached."""

import re

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from readmark.core import clock, signing
from tests.support.addresses import address_of
from tests.support.local import run_errands
from tests.support.people import PASSWORD, failure


@pytest.fixture
async def ada(site):
    return await site.member("Ada")


@pytest.fixture
async def phone(ada, receiver):
    receiver.status = 201
    return await receiver.device(ada)


async def test_a_push_proves_its_sender_and_fits_any_service(
    admin, forum, ada, phone, receiver, settle
):
    post = await admin.create_topic(forum, "🙂" * 200, "@Ada " + "🙂" * 5000)
    await settle()
    [call] = phone.calls
    token, key = re.fullmatch(r"vapid t=(\S+), k=(\S+)", call.headers["Authorization"]).groups()
    assert key == (await ada.query("{ pushKey }"))["pushKey"]
    public = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), signing.decode(key))
    assert jwt.decode(token, public, ["ES256"], audience=receiver.url)["sub"].startswith("mailto:")
    assert (call.headers["Content-Encoding"], call.headers["TTL"]) == ("aes128gcm", "86400")
    assert len(call.body) < 2000
    [push] = phone.take()
    assert (push["badge"], push["unread"]) == (1, [post.topic])
    shown = push["notification"]
    assert (shown["id"], shown["tag"], shown["title"]) == (post.id, post.topic, "🙂" * 200)
    assert shown["body"].startswith("Admin mentioned you: @Ada 🙂")
    assert shown["path"] == address_of(post, slug="")


async def test_nothing_is_pushed_that_was_read_or_hidden_meanwhile(
    admin, forum, ada, phone, settle
):
    read, deleted, moved = [await admin.create_topic(forum, body="@Ada") for _ in range(3)]
    await run_errands()
    await ada.read(read)
    await admin.mutate("deletePost", postId=deleted.id)
    closed = await admin.create_forum(readers=["staff"])
    await admin.mutate("moveTopic", topicId=moved.topic, forumId=closed)
    await settle()
    assert phone.take() == []


async def test_a_read_elsewhere_clears_the_device(site, admin, forum, ada, phone, settle):
    post = await admin.create_topic(forum, body="@Ada")
    await settle()
    await admin.mutate("startConversation", authorIds=[ada.id], body="secret")
    await settle()
    _, message = phone.take()
    assert (message["badge"], message["notification"]["title"]) == (2, "Admin")
    assert "secret" not in repr(message)

    await (await site.log_in("Ada")).read(post)
    await settle()
    left = [message["notification"]["tag"]]
    assert phone.take() == [{"badge": 1, "unread": left, "notification": None}]
    await settle()
    assert phone.take() == []


@pytest.mark.parametrize("way", ["logOut", "endOtherSessions", "unsubscribe", "ban", "another"])
async def test_a_subscription_ends_with_its_session(site, admin, forum, ada, phone, settle, way):
    await admin.create_topic(forum, body="@Ada")
    await run_errands()
    match way:
        case "logOut":
            await ada.log_out()
        case "endOtherSessions":
            await (await site.log_in("Ada")).mutate("endOtherSessions")
        case "unsubscribe":
            await ada.mutate("unsubscribeFromPush")
        case "ban":
            await admin.mutate("banAuthor", authorId=ada.id)
        case "another":
            await phone.subscribe(await site.member("Ben"))
    await settle()
    assert phone.take() == []


async def test_a_push_is_tried_again_until_the_service_says_that_it_is_gone(
    site, admin, forum, ada, phone, receiver, settle
):
    receiver.status = 503
    post = await admin.create_topic(forum, body="@Ada")
    await settle()
    assert await ada.viewer("pushEndpoint") == {"pushEndpoint": phone.endpoint}
    receiver.status = 410
    clock.advance(clock.MINUTE)
    await settle()
    assert [p["notification"]["id"] for p in phone.take() if p["notification"]] == [post.id] * 2
    assert await ada.viewer("pushEndpoint") == {"pushEndpoint": None}
    await ada.mutate("eraseAccount", password=PASSWORD)
    assert await site.rows("badge") == 0


async def test_a_subscription_that_cannot_work_is_refused(ada, phone):
    good = {"endpoint": phone.endpoint, **phone.keys}
    for field, value in ("endpoint", "http://127.0.0.2/"), ("p256dh", "A" * 87), ("auth", "é"):
        assert (
            await failure(ada.mutate("subscribeToPush", **good | {field: value}))
        ).field == field
    assert await ada.viewer("pushEndpoint") == {"pushEndpoint": phone.endpoint}


async def test_the_manifest_bears_the_sites_name(site, admin):
    await admin.mutate("updateSite", name="Allotments")
    async with site.http.get(f"{site.url}/manifest.webmanifest") as response:
        manifest = await response.json()
    assert (manifest["name"], manifest["display"]) == ("Allotments", "standalone")
