from playwright.async_api import expect

from tests.browser.windows import button, choose, link, post, row, submit, visit


async def test_a_message_goes_from_sent_to_delivered_to_read(windows, site):
    ada, bob, _ = [await site.member(name) for name in ("Ada", "Bob", "Cy")]
    sender = await windows.open(f"/people/{bob.id}", ada)
    await link(sender, "Message").click()
    await submit(sender, "Send", {"Your message": "Tea at four?"})
    await expect(button(post(sender, "Tea at four?"), "Sent")).to_be_visible()

    reader = await windows.open("/settings", bob)
    await expect(button(post(sender, "Tea at four?"), "Delivered")).to_be_visible()
    await reader.get_by_label("Let others see when I have read").click()
    await expect(reader.get_by_label("Let others see when I have read")).to_be_checked()
    await link(reader, "Messages 1").click()
    await expect(row(reader, "Tea at four?").locator(".badge")).to_have_text("1 new")
    await link(reader, "Ada").click()
    await expect(button(post(sender, "Tea at four?"), "Read")).to_be_visible()

    # Ada has left her receipts off.
    await submit(reader, "Send", {"Your message": "Gladly"})
    await expect(post(sender, "Gladly")).to_be_visible()
    await expect(link(sender.get_by_label("Main"), "Messages")).to_be_visible()
    await expect(button(post(reader, "Gladly"), "Delivered")).to_be_visible()

    await choose(sender, "Conversation actions", "Add members")
    await submit(sender, "Add", {"Members": "cy"})
    await submit(sender, "Send", {"Your message": "Cy comes too"})
    await button(post(sender, "Cy comes too"), "Read by 1").click()
    await expect(row(sender, "Bob")).to_contain_text("Read")
    await expect(row(sender, "Cy")).to_contain_text("Sent")

    await choose(reader, "Conversation actions", "Leave")
    await submit(reader, "Leave", {})
    await expect(reader.get_by_text("No conversations yet")).to_be_visible()


async def test_a_conversation_opens_at_its_first_new_message(windows, site):
    ada, bob = await site.member("Ada"), await site.member("Bob")
    selection = "message { conversation { id } }"
    started = await ada.mutate("startConversation", selection, authorIds=[bob.id], body="Line 0.")
    conversation = started["message"]["conversation"]["id"]
    for number in range(1, 140):
        await ada.mutate("sendMessage", conversationId=conversation, body=f"Line {number}.")

    page = await windows.open("/", bob)
    await visit(page, f"/messages/{conversation}")
    await expect(post(page, "Line 0.")).to_be_in_viewport()
    await expect(link(page, "Messages 140")).to_have_count(0)
    assert (await bob.viewer("unreadMessageCount"))["unreadMessageCount"] > 100
