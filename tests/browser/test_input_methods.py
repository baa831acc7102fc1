"""The Enter or Escape that ends a composition belongs to the input method."""

from playwright.async_api import expect

from tests.browser.windows import button, post, visit

# Counts how often the form is sent.
LISTEN = """field => {
  window.sent = 0;
  field.form.addEventListener("submit", () => window.sent++);
}"""


async def compose(page, text, key, order, modifiers=0):
    """Chromium reports the key while the text is being composed, and Safari just afterwards."""
    browser = await page.context.new_cdp_session(page)
    await browser.send(
        "Input.imeSetComposition", {"text": text, "selectionStart": 1, "selectionEnd": 1}
    )
    if order == "Safari":
        await browser.send("Input.insertText", {"text": text})
    event = {"key": key, "code": key, "modifiers": modifiers, "windowsVirtualKeyCode": 229}
    if order == "Chromium" and key == "Escape":
        event["windowsVirtualKeyCode"] = 27
    await browser.send(
        "Input.dispatchKeyEvent", {"type": "keyDown", **event, "text": "\r" * (key == "Enter")}
    )
    await browser.send("Input.dispatchKeyEvent", {"type": "keyUp", **event})
    if order == "Chromium":
        await browser.send("Input.insertText", {"text": text})


async def types_without_sending(page, field, before="", modifiers=0):
    await field.evaluate(LISTEN)
    for order in "Chromium", "Safari":
        for key in "Enter", "Escape":
            await field.fill(before)
            await compose(page, "李", key, order, modifiers)
            await expect(field).to_have_value(f"{before}李")
            assert await page.evaluate("sent") == 0


async def test_composing_sends_nothing_picks_nothing_and_closes_nothing(
    windows, site, admin, forum
):
    await site.member("李李雷")
    topic = (await admin.create_topic(forum)).topic
    page = await windows.open("/search", admin)
    await types_without_sending(page, page.get_by_label("Words"))

    await visit(page, "/messages/new")
    await page.get_by_label("Your message").fill("Hello")
    await types_without_sending(page, page.get_by_label("To", exact=True))
    await expect(page.locator(".chip")).to_have_count(0)
    control = 2
    await types_without_sending(page, page.get_by_label("Your message"), modifiers=control)

    await visit(page, "/admin/groups")
    await button(page, "New group").click()
    await types_without_sending(page, page.get_by_label("Name", exact=True))
    await page.keyboard.press("Escape")
    await expect(page.get_by_role("dialog")).to_have_count(0)

    await visit(page, f"/topics/{topic}")
    await button(page, "Write a reply…").click()
    editor = page.get_by_label("Your reply")
    await editor.fill("@李")
    await expect(page.get_by_role("option")).to_be_visible()
    # Composed over the last letter, so that the suggestion stays on offer.
    for key in "Enter", "Escape":
        await editor.evaluate("area => area.setSelectionRange(1, 2)")
        await compose(page, "李", key, "Safari")
        await expect(editor).to_have_value("@李")
        await expect(page.get_by_role("option")).to_be_visible()
    await page.keyboard.press("Enter")
    await page.keyboard.press("Control+Enter")
    await expect(post(page, "@李李雷")).to_be_visible()
