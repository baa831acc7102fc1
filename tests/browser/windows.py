"""Browser windows, and what people do in them."""

import asyncio
import os
from contextlib import asynccontextmanager

from playwright.async_api import expect

from readmark.server.callers import COOKIE
from tests.support.people import BROWSER

PATIENCE_MS = 60_000
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
DESKTOP = {"width": 1200, "height": 800}
PHONE = {"width": 375, "height": 720}
# The longest random delay of an answer or an event, for finding races.
JITTER_SECONDS = float(os.environ.get("JITTER_SECONDS", "0"))
LONG_TEXT = "\n\n".join(["A paragraph that takes up room."] * 40)
_JITTER = """{
  const pause = () => new Promise((done) => setTimeout(done, Math.random() ** 2 * %d));
  const ask = fetch;
  fetch = (...request) => ask(...request).finally(pause);
  const { set } = Object.getOwnPropertyDescriptor(WebSocket.prototype, "onmessage");
  Object.defineProperty(WebSocket.prototype, "onmessage", {
    set(listener) {
      let turn = Promise.resolve();
      set.call(this, (event) => (turn = turn.then(pause).then(() => listener?.(event))));
    },
  });
}"""


class Windows:
    def __init__(self, browser, url):
        self._browser, self._url = browser, url
        self.problems = []

    async def device(self, person=None, **options):
        """A browser profile of its own: a new guest, or one more device of `person`."""
        options = {"viewport": DESKTOP, "reduced_motion": "reduce", **options}
        device = await self._browser.new_context(base_url=self._url, user_agent=BROWSER, **options)
        device.set_default_timeout(PATIENCE_MS)
        device.on("weberror", lambda thrown: self.problems.append(thrown.error))
        device.on("console", self._note_violation)
        if JITTER_SECONDS:
            await device.add_init_script(_JITTER % (1000 * JITTER_SECONDS))
        if person:
            cookie = {"name": COOKIE, "value": person.token, "url": self._url, "httpOnly": True}
            await device.add_cookies([cookie])
        return device

    async def open(self, path="/", person=None, **options):
        return await open_tab(await self.device(person, **options), path)

    def _note_violation(self, message):
        if "Content Security Policy" in message.text:
            self.problems.append(message.text)


async def open_tab(device, path):
    page = await device.new_page()
    await visit(page, path)
    return page


async def visit(page, path):
    await page.goto(path)
    await expect(page.locator("#served")).to_have_count(0)
    await page.locator("h1, .empty, .CodeMirror").first.wait_for()
    await expect(page.get_by_role("status", name="Loading")).to_have_count(0)


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


def link(place, name):
    return place.get_by_role("link", name=name, exact=True)


def row(page, text):
    return page.get_by_role("listitem").filter(has_text=text)


def post(page, text):
    return page.get_by_role("article").filter(has_text=text)


async def choose(place, menu, item):
    await button(place, menu).click()
    await place.locator(".menu-items").get_by_text(item, exact=True).click()


async def submit(page, name, fields):
    """Fills in the open dialog, or else the page's form, by its labels."""
    dialog = page.get_by_role("dialog")
    is_dialog = await dialog.count()
    place = dialog if is_dialog else page.locator("form").filter(has=button(page, name))
    for label, value in fields.items():
        await place.get_by_label(label, exact=True).fill(value)
    await button(place, name).click()
    if is_dialog:
        await expect(dialog).to_have_count(0)


@asynccontextmanager
async def answers_held(place, word):
    """Requests with this word reach the server at once, and their answers come after the block.

    It gives an event that is set when the server has answered the first.
    """
    is_answered, is_over = asyncio.Event(), asyncio.Event()

    async def hold(route):
        if is_over.is_set() or word not in (route.request.post_data or ""):
            return await route.fallback()
        response = await route.fetch()
        is_answered.set()
        await is_over.wait()
        return await route.fulfill(response=response)

    await place.route("**/graphql", hold)
    yield is_answered
    is_over.set()


@asynccontextmanager
async def answers_lost(page, word):
    """Requests with this word reach the server, and the page says that they failed."""

    async def lose(route):
        if word not in (route.request.post_data or ""):
            return await route.fallback()
        await route.fetch()
        return await route.abort()

    await page.route("**/graphql", lose)
    yield
    await expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    await page.unroute("**/graphql", lose)


async def let_time_pass(page):
    """Longer than the client takes to report a read, by the page's own timers."""
    for _ in range(4):
        await page.evaluate("new Promise(done => setTimeout(done, 600))")


async def until(ask, wanted):
    async with asyncio.timeout(PATIENCE_MS / 1000):
        while await ask() != wanted:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
