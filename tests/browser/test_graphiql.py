import json
import re

import pytest
from playwright.async_api import expect

from tests.browser.windows import button, open_tab
from tests.support.processes import Server


@pytest.fixture
def server(built_client, environment):
    with Server(environment, "--demo") as demo:
        yield demo


async def run(page, tab, awaited, token=None):
    await page.get_by_role("tab", name=tab).click()
    await expect(page.locator(".graphiql-query-editor")).to_contain_text(tab)
    editor = page.locator(".graphiql-query-editor .CodeMirror")
    if token:
        await editor.evaluate(
            '({ CodeMirror: it }, text) => it.setValue(it.getValue().replace(/PASTE[^"]*/, text))',
            token,
        )
    # GraphiQL sends the name of the last tab's operation until it has looked at the new text.
    await editor.evaluate(
        """async ({ CodeMirror: it }, name) => {
            while (it.operationName !== name) await new Promise((done) => setTimeout(done, 20));
        }""",
        tab,
    )
    await page.get_by_role("button", name="Execute query").click()
    result = page.locator(".result-window .CodeMirror")
    await expect(result).to_contain_text(awaited)
    return json.loads(await result.evaluate("element => element.CodeMirror.getValue()"))["data"]


async def test_the_examples_show_a_guest_a_flag_appear_and_clear(windows, server):
    device, hosts = await windows.device(), set()
    device.on("request", lambda request: hosts.add(request.url.split("/")[2]))
    page = await open_tab(device, "/graphql")

    assert (await run(page, "WhatIsNew", "newTopicCount"))["forums"]
    topic = (await run(page, "RaiseAFlag", "readToken"))["markUnread"]["topic"]
    assert (topic["isNew"], topic["isFresh"]) == (True, True)
    token = topic["posts"]["nodes"][0]["readToken"]
    [cleared] = (await run(page, "ClearIt", "rejectedTokens", token))["markRead"]["topics"]
    assert (cleared["title"], cleared["isNew"]) == (topic["title"], False)

    # The demo's members keep posting.
    await run(page, "WatchLive", re.compile('"isNew": true'))

    await button(page, "Open settings dialog").click()
    await expect(page.get_by_role("dialog")).to_be_visible()
    assert hosts == {f"127.0.0.1:{server.port}"}
