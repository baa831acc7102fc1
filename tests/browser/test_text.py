from playwright.async_api import expect

from tests.accounts.test_names import mentions_of
from tests.browser.windows import LONG_TEXT, button, link, post
from tests.support.addresses import address_of, number

BODY = "One\ntwo, @Carol\n\n`2*3*4`\n\nleft|right\n--|--:\n1|2"


async def test_a_post_shows_as_typed_and_its_quotation_tells_its_author(windows, site, forum):
    ada, carol, wren = [await site.member(name) for name in ("Ada", "Carol", "_wren_")]
    first = await ada.create_topic(forum, body=BODY)
    page = await windows.open(f"/topics/{first.topic}", await site.member("Bob"))
    assert await page.locator(".prose p").first.inner_text() == "One\ntwo, @Carol"
    await expect(page.get_by_role("cell", name="2")).to_have_css("text-align", "right")

    await button(page, "Quote").click()
    await page.keyboard.type("你好@_w")
    await page.get_by_role("option", name="_wren_").click()
    await page.locator(".prose code").select_text()
    await button(page, "Quote").click()
    await button(page, "Post reply").click()

    reply = post(page, "Ada wrote")
    await expect(reply).to_contain_text("你好@_wren_")
    await expect(reply.locator("blockquote").last).to_have_text("Ada wrote: 2*3*4")
    assert len(await mentions_of(ada)) == len(await mentions_of(wren)) == 1
    assert await mentions_of(carol) == [first.id]


async def test_a_link_to_a_post_of_this_site_loads_no_page(windows, site, admin, forum):
    other = await admin.create_topic(forum, "Beans")
    first = await admin.create_topic(forum, "Peas", "Sow early")
    await admin.reply(first.topic, LONG_TEXT)
    paged = f"/topics/{number(other.topic)}-beans?page=1"
    links = f"[Quoted]({address_of(first)}) [Other]({site.url}{address_of(other)}) [Paged]({paged})"
    last = await admin.reply(first.topic, links)
    page = await windows.open(address_of(last))
    await page.evaluate("window.isSamePage = true")

    await link(page, "Quoted").click()
    await expect(post(page, "Sow early")).to_have_attribute("data-target", "true")
    await expect(post(page, "Sow early")).to_be_in_viewport()
    await page.go_back()
    await expect(link(page, "Other")).to_be_in_viewport()
    await link(page, "Other").click()
    await expect(page.locator("h1")).to_have_text("Beans")
    await page.go_back()
    async with page.context.expect_page():
        await link(page, "Other").click(modifiers=["Control"])
    await expect(page.locator("h1")).to_have_text("Peas")
    assert await page.evaluate("window.isSamePage")

    async with page.expect_request(site.url + paged):
        await link(page, "Paged").click()
