"""The server's page, and the client that takes its place."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.browser.windows import DESKTOP, PHONE, answers_held, button, link, post, visit
from tests.support.addresses import address_of, number

_PLACES = """(root) => document.fonts.ready.then(() => Object.fromEntries(
  [...document.querySelectorAll(`${root} :is(.brand, h1, .row-link, .prose)`)].flatMap((each) => {
    const { left, top } = each.getBoundingClientRect();
    const isOnScreen = top > 0 && top < innerHeight;
    return isOnScreen ? [[each.textContent.trim(), [left, top]]] : [];
  })))"""


async def arrive_late(route):
    await asyncio.sleep(0.3)
    await route.fallback()


async def long_topic(admin, forum):
    opening = await admin.create_topic(forum, "Обрезка роз")
    return [opening, *[await admin.reply(opening.topic, f"Reply {n}.") for n in range(1, 45)]]


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
async def test_nothing_moves_when_the_client_takes_over(windows, admin, forum, viewport):
    posts = await long_topic(admin, forum)
    topic = f"/topics/{posts[0].topic}"
    await admin.mutate("updateSite", rules="Be kind.")
    for path, scrolled in (
        ("/", 0),
        ("/rules", 0),
        (f"/forums/{forum}", 0),
        (topic, 0),
        (topic, 1500),
        (f"{topic}?page=2", 0),
        (address_of(posts[20]), 0),
    ):
        device = await windows.device(viewport=viewport)
        page = await device.new_page()
        await page.route("**/assets/index-*.css", arrive_late)
        async with answers_held(page, "query"):
            await page.goto(path)
            await page.evaluate("by => document.fonts.ready.then(() => scrollBy(0, by))", scrolled)
            before = await page.evaluate(_PLACES, "#served")
        await expect(page.locator("#served")).to_have_count(0)
        after = await page.evaluate(_PLACES, "#root")
        assert len(before) > 2
        assert after == {text: pytest.approx(place, abs=1) for text, place in before.items()}, path
        await device.close()


async def test_a_long_topic_is_read_without_scripts(windows, admin, forum):
    await long_topic(admin, forum)
    page = await (await windows.device(java_script_enabled=False)).new_page()
    await page.goto("/")
    for name in "General", "Обрезка роз", "Later posts":
        await link(page, name).click()
    await expect(post(page, "Reply 44.")).to_be_visible()


async def test_a_member_opens_what_is_not_found_for_guests_and_its_address_follows_its_title(
    windows, admin
):
    opening = await admin.create_topic(await admin.create_forum(readers=["staff"]), "Plans")
    page = await (await windows.device(admin)).new_page()
    assert (await page.goto(f"/topics/{opening.topic}")).status == 404
    await expect(page).to_have_url(f"/topics/{number(opening.topic)}-plans")
    await button(page, "Reply").click()
    await admin.mutate("renameTopic", topicId=opening.topic, title="New plans")
    await expect(page).to_have_url(f"/topics/{number(opening.topic)}-new-plans")
    await expect(page.get_by_label("Your reply")).to_be_focused()


async def test_a_draft_follows_a_topic_that_was_merged_while_its_writer_was_away(
    windows, site, admin, forum
):
    old, new = [await admin.create_topic(forum, title) for title in ("Old", "New")]
    page = await windows.open(f"/topics/{old.topic}", await site.member("Ada"))
    await button(page, "Reply").click()
    await page.get_by_label("Your reply").fill("Half a thought")
    await visit(page, "/")
    await admin.mutate("mergeTopics", topicId=old.topic, intoTopicId=new.topic)
    await visit(page, f"/topics/{old.topic}")
    await expect(page.get_by_label("Your reply")).to_have_value("Half a thought")
    await expect(page).to_have_url(f"/topics/{number(new.topic)}-new")
