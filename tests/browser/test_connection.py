from functools import partial

import pytest
from playwright.async_api import expect

from tests.browser.windows import (
    LONG_TEXT,
    answers_held,
    let_time_pass,
    link,
    open_tab,
    post,
    row,
    until,
)
from tests.support.people import Flags


async def test_a_page_goes_on_after_a_server_restart_with_no_reload(windows, server, admin, forum):
    topic = (await admin.create_topic(forum)).topic
    listing = await windows.open(f"/forums/{forum}")
    reading = await windows.open(f"/topics/{topic}")
    await listing.evaluate("window.isSamePage = true")

    server.stop()
    await expect(listing.get_by_text("You are offline")).to_be_visible()
    server.start()
    await admin.create_topic(forum, "After the restart")
    await admin.reply(topic, "Still here")

    await expect(row(listing, "After the restart").locator(".badge")).to_have_text("Fresh")
    await expect(post(reading, "Still here")).to_be_visible()
    await expect(listing.get_by_text("You are offline")).to_have_count(0)
    assert await listing.evaluate("window.isSamePage")


async def test_reads_made_offline_are_sent_later_even_from_another_tab(windows, site, admin, forum):
    guest = await site.guest()
    topic = (await admin.create_topic(forum, body=LONG_TEXT)).topic
    page = await windows.open(f"/topics/{topic}", guest)
    device = page.context

    await device.set_offline(True)
    await expect(page.get_by_text("You are offline")).to_be_visible()
    async with page.expect_event("requestfailed", lambda sent: "MarkRead" in sent.post_data):
        await page.keyboard.press("End")
    await page.close()
    assert await guest.flags(topic) == Flags(1, fresh=True)

    await device.set_offline(False)
    await open_tab(device, "/")
    await until(partial(guest.flags, topic), Flags(0))


@pytest.mark.parametrize("transport", ["event stream", "long polling"])
async def test_where_websockets_are_blocked_it_falls_back(windows, admin, forum, transport):
    device, used = await windows.device(), set()

    async def proxy(route):
        if route.request.headers["accept"] == "text/event-stream":
            if transport != "event stream":
                return await route.abort()
            used.add("event stream")
        elif "wait:" in route.request.post_data:
            used.add("long polling")
        return await route.continue_()

    await device.route_web_socket("**/graphql", lambda socket: socket.close())
    await device.route("**/graphql", proxy)
    page = await open_tab(device, f"/forums/{forum}")

    topic = (await admin.create_topic(forum, "Tomatoes")).topic
    await expect(row(page, "Tomatoes").locator(".badge")).to_have_text("Fresh")
    await link(page, "Tomatoes").click()
    await expect(post(page, "An opening post")).to_be_visible()
    await admin.reply(topic, "Live all the same")
    await expect(post(page, "Live all the same")).to_be_visible()
    assert used == {transport}


async def test_a_session_that_is_ended_elsewhere_goes_on_as_a_guest(windows, site):
    page = await windows.open("/", await site.member("Ada"))
    await expect(link(page, "Messages")).to_be_visible()
    await (await site.log_in("Ada")).mutate("endOtherSessions")
    await expect(link(page, "Log in")).to_be_visible()


async def test_an_answer_that_an_event_overtook_does_not_undo_it(windows, admin, forum):
    device = await windows.device()
    async with answers_held(device, "query ForumCounts") as is_answered:
        page = await open_tab(device, "/")
        await is_answered.wait()
        await admin.create_topic(forum)
        await expect(page).to_have_title("(1) Forums · readmark")
    await expect(row(page, "General").locator(".badge")).to_have_text(["1 new", "Fresh"])


async def test_an_answer_that_a_reset_overtook_is_fetched_again(windows, site, admin, forum):
    guest = await site.guest()
    await admin.create_topic(forum)
    device = await windows.device(guest)
    async with answers_held(device, "query ForumCounts") as is_answered:
        page = await open_tab(device, "/")
        await is_answered.wait()
        await expect(page).to_have_title("(1) Forums · readmark")
        await guest.mutate("markAllRead", token=await guest.read_all_token())
        await expect(page).to_have_title("Forums · readmark")
    await let_time_pass(page)
    await expect(row(page, "General").locator(".badge")).to_have_count(0)
