from playwright.async_api import expect

from tests.browser.windows import PHONE, link, submit


async def test_the_search_page_finds_forms_orders_filters_and_explains(windows, site, admin, forum):
    first = await admin.create_topic(forum, "Office", "One printer")
    ada = await site.member("Ada")
    await admin.reply(first.topic, "Two printers")
    page = await windows.open("/search", ada, viewport=PHONE)
    marks = page.locator(".snippet mark")
    await submit(page, "Search", {"Words": "printer"})
    await expect(marks).to_have_text(["printer", "printers"])
    await expect(page.locator(".excerpt:has(.badge.new) mark")).to_have_text(["printers"])

    await page.get_by_label("Order").select_option(label="Newest first")
    await submit(page, "Search", {})
    await expect(marks).to_have_text(["printers", "printer"])
    await page.get_by_label("Only new posts").check()
    await submit(page, "Search", {})
    await expect(marks).to_have_text(["printers"])
    await page.reload()
    await expect(marks).to_have_text(["printers"])
    await expect(page.get_by_label("Order")).to_have_value("newest")

    await submit(page, "Search", {"Words": "“one printer”"})
    await link(page, "Search all posts").click()
    await expect(marks).to_have_text(["One printer"])
    await submit(page, "Search", {"Words": "pr*"})
    await expect(page.get_by_role("alert")).to_have_text("Put at least 3 letters before a *.")
