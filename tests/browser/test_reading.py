import re
from functools import partial

import pytest
from playwright.async_api import expect

from readmark.server.callers import COOKIE
from tests.browser.real_tabs import Tab, chromium_with_real_tabs
from tests.browser.windows import (
    LONG_TEXT,
    button,
    choose,
    let_time_pass,
    link,
    open_tab,
    post,
    row,
    until,
    visit,
)
from tests.support.people import Flags


async def test_a_guest_sees_a_fresh_badge_appear_and_a_second_window_follows_their_read(
    windows, admin, forum
):
    first = await windows.open(f"/forums/{forum}")
    second = await open_tab(first.context, "/")

    opening = await admin.create_topic(forum, "Tomatoes")
    await expect(row(first, "Tomatoes").locator(".badge")).to_have_text("Fresh")
    await expect(row(second, "General").locator(".badge")).to_have_text(["1 new", "Fresh"])
    await expect(second).to_have_title("(1) Forums · readmark")

    await link(first, "Tomatoes").click()
    await expect(second.locator(".badge")).to_have_count(0)
    await expect(second).to_have_title("Forums · readmark")

    await first.go_back()
    await expect(row(first, "Tomatoes")).to_be_visible()
    await admin.reply(opening.topic)
    await expect(row(first, "Tomatoes").locator(".badge")).to_have_text("1 new")


@pytest.mark.usefixtures("chromium")
async def test_a_hidden_tab_marks_nothing_until_it_is_shown(site, admin, forum, tmp_path):
    topic = (await admin.create_topic(forum)).topic
    guest = await site.guest()
    with chromium_with_real_tabs(tmp_path) as browser:
        tab = await Tab.open(site.http, browser)

        def shows(text):
            return partial(tab.evaluate, f"document.body.textContent.includes({text!r})")

        await tab.send("Network.setCookie", name=COOKIE, value=guest.token, url=site.url)
        await tab.send("Page.navigate", url=f"{site.url}/topics/{topic}")
        await until(shows("An opening post"), True)
        await Tab.open(site.http, browser)
        await until(partial(tab.evaluate, "document.visibilityState"), "hidden")

        await admin.reply(topic, "While you were away")
        await until(shows("While you were away"), True)
        await let_time_pass(tab)
        assert await guest.flags(topic) == Flags(1)

        await tab.send("Page.bringToFront")
        await until(partial(guest.flags, topic), Flags(0))


async def test_a_topic_opens_at_its_first_new_post_and_marks_only_what_was_shown(
    windows, site, admin, forum
):
    topic = (await admin.create_topic(forum)).topic
    for number in range(40):
        await admin.reply(topic, f"Old {number}.")
    guest = await site.guest()
    await admin.reply(topic, "The first new one")
    await admin.reply(topic, LONG_TEXT)
    for number in range(35):
        last = await admin.reply(topic, f"Later {number}.")

    page = await windows.open(f"/topics/{topic}?post={last.id}", guest)
    await expect(post(page, "Later 34.")).to_be_in_viewport()
    await let_time_pass(page)
    assert await guest.flags(topic) == Flags(37)

    await link(page, "Go to your first unread post").click()
    await expect(page.get_by_text("New posts", exact=True)).to_be_in_viewport()
    await until(partial(guest.flags, topic), Flags(36))
    await let_time_pass(page)
    assert await guest.flags(topic) == Flags(36)

    await page.keyboard.press("End")
    await post(page, "Later 34.").scroll_into_view_if_needed()
    await until(partial(guest.flags, topic), Flags(0))
    for earliest in ("Old 10.", "An opening post"):
        await button(page, "Earlier posts").click()
        await expect(post(page, earliest)).to_be_attached()
    await expect(page.get_by_role("article")).to_have_count(78)

    await guest.mutate("ignore", targetId=admin.id)
    await expect(post(page, "whom you ignore")).to_have_count(78)


async def test_marking_unread_and_marking_all_read(windows, site, admin, forum):
    topic = (await admin.create_topic(forum, "Tomatoes")).topic
    await admin.reply(topic, "Come back to this")
    await admin.reply(topic)
    guest = await site.guest()
    page = await windows.open(f"/topics/{topic}", guest)

    await choose(post(page, "Come back to this"), "Post actions", "Mark unread from here")
    await expect(row(page, "Tomatoes").locator(".badge")).to_have_text("2 new")
    await page.get_by_role("link", name=re.compile("^New 1")).click()
    await expect(page.get_by_role("heading", name="New for you")).to_be_visible()
    await button(page, "Mark all read").click()
    await expect(page.get_by_text("You are up to date")).to_be_visible()
    assert await guest.new_topics() == []


async def test_an_ignored_authors_posts_are_folded_and_the_ignore_can_be_undone(
    windows, site, admin, forum
):
    topic = (await admin.create_topic(forum, "Tomatoes")).topic
    await (await site.member("Bore")).reply(topic, "On and on")
    page = await windows.open(f"/topics/{topic}")

    await choose(post(page, "On and on"), "Post actions", "Ignore Bore")
    await expect(post(page, "whom you ignore")).to_be_visible()
    await expect(post(page, "On and on")).to_have_count(0)
    await button(page, "Undo").click()
    await expect(post(page, "On and on")).to_be_visible()

    await choose(page, "Topic actions", "Ignore this topic")
    await expect(page.get_by_text("Ignored", exact=True)).to_be_visible()
    await visit(page, "/settings/ignored")
    await button(row(page, "Tomatoes"), "Stop ignoring").click()
    await expect(page.get_by_text("You ignore nothing")).to_be_visible()


async def test_content_is_drawn_without_waiting_for_counts(windows, admin, forum):
    await admin.create_topic(forum, "Tomatoes")
    device, held = await windows.device(), []

    async def hold_counts(route):
        if "newTopicCount" in route.request.post_data:
            held.append(route)
        else:
            await route.continue_()

    await device.route("**/graphql", hold_counts)
    page = await open_tab(device, "/")
    await link(page, "General").click()
    await expect(page.locator(".topic-row")).to_contain_text("Tomatoes")
    assert held


async def test_markup_in_a_title_a_name_and_a_post_stays_text(windows, site, admin, forum):
    title, name = "<img src=x onerror=alert(1)> bold", "<b>Mallory</b>"
    body = "<script>alert(1)</script> ![cat](http://127.0.0.1:1/cat.png)"
    posted = await (await site.guest()).create_topic(forum, title, body, guestName=name)
    page = await windows.open()
    paths = ["/", f"/forums/{forum}", "/search?q=bold", f"/people/{posted.author}"]
    for path in [*paths, f"/topics/{posted.topic}"]:
        await visit(page, path)
        await expect(page.get_by_role("main")).to_contain_text(title)
        await expect(page.get_by_role("main")).to_contain_text(name)
        await expect(page.locator("main :is(img, b, script)")).to_have_count(0)
    await expect(page).to_have_title(f"{title} · readmark")
    await expect(link(page, "Image: cat")).to_be_visible()


async def test_a_long_topic_list_has_pages_with_addresses(windows, admin, forum):
    for number in range(31):
        await admin.create_topic(forum, f"Topic {number}")
    page = await windows.open(f"/forums/{forum}")
    await link(page, "Next").click()
    await page.reload()
    await expect(page.locator(".row-title")).to_have_text(["Topic 0"])
    await link(page, "Previous").click()
    await expect(page.locator(".row-title")).to_have_count(30)
