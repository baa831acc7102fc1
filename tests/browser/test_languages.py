"""The client and the embed speak the reader's language, and show any script the right way round."""

import re

from playwright.async_api import expect

from tests.browser.test_every_view import fill_every_view
from tests.browser.windows import PHONE, button, open_tab, row, submit, visit

# Notes each text that the client has ever drawn in its header.
HEADERS_SEEN = """
window.seen = new Set();
new MutationObserver(() => seen.add(document.querySelector("#root .bar")?.textContent ?? ""))
  .observe(document, { childList: true, subtree: true, characterData: true });
"""
# What sticks out of the window or of its own box, unless it is made to scroll or to be cut short.
OVERFLOWING = """() => [...document.querySelectorAll("#root *")]
  .filter((element) => element.checkVisibility() && !element.closest(".prose, svg, .label, .skip"))
  .filter((element) => !element.parentElement.closest(".one-line, .snippet, .latest"))
  .filter((element) => {
    const { left, right } = element.getBoundingClientRect();
    const spills = element.matches(".button, .nav-link, .badge, .card, .segments, dialog")
      && element.scrollWidth > element.clientWidth + 12;
    return left < -1 || right > document.documentElement.clientWidth + 1 || spills;
  })
  .map((element) => `${location.pathname} ${element.outerHTML.slice(0, 100)}`)"""
ARABIC, HEBREW = "مرحبا بالعالم", "שלום עולם"


async def speaks(page, language, heading):
    await expect(page.locator("#root h1")).to_have_text(heading)
    await expect(page.locator("html")).to_have_attribute("lang", language)


async def test_the_browser_chooses_unless_the_site_or_the_member_does(windows, site, admin):
    ada = await site.member("Ada")
    fetched = []
    english = await windows.device(locale="en-GB")
    english.on("request", lambda request: fetched.append(request.url))
    await speaks(await open_tab(english, "/settings"), "en", "Settings")
    assert not [url for url in fetched if re.search(r"/(ru|zh-Hans)-", url)]
    traditional = await windows.device(locale="zh-TW")
    await traditional.add_init_script(
        "Object.defineProperty(navigator, 'languages', { value: ['zh-TW', 'en', 'ru'] })"
    )
    await speaks(await open_tab(traditional, "/settings"), "zh-Hans", "设置")

    page = await windows.open("/admin/site", admin)
    await page.get_by_label("The site's language").select_option("ru")
    await button(page, "Save the language").click()
    await expect(page.locator(".toast")).to_contain_text("Saved.")
    await speaks(await windows.open("/settings", locale="de"), "ru", "Настройки")
    await speaks(await open_tab(english, "/settings"), "en", "Settings")

    await page.get_by_label("Use it whatever the reader's browser asks for").check()
    await button(page, "Save the language").click()
    await speaks(page, "ru", "Администрирование")
    page = await windows.open("/settings", ada)
    await page.get_by_label("О себе").fill("Not saved yet")
    await page.get_by_label("Ваш язык").select_option("zh-Hans")
    await speaks(page, "zh-Hans", "设置")
    await expect(page.get_by_label("个人简介")).to_have_value("Not saved yet")

    left, another = page, await windows.device(ada)
    await another.add_init_script(HEADERS_SEEN)
    page = await open_tab(another, "/settings")
    await speaks(page, "zh-Hans", "设置")
    assert not [text for text in await page.evaluate("[...seen]") if "Forums" in text]
    await page.get_by_label("你的语言").select_option("")
    await speaks(page, "ru", "Настройки")

    await left.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    await speaks(left, "ru", "Настройки")
    await expect(left.get_by_label("О себе")).to_have_value("Not saved yet")


async def test_the_client_opens_in_english_where_a_catalogue_cannot_be_fetched(windows):
    device = await windows.device(locale="ru")
    await device.route("**/assets/ru-*", lambda route: route.abort())
    await speaks(await open_tab(device, "/settings"), "en", "Settings")


async def test_plurals_dates_errors_and_names_are_right_in_russian(windows, site, admin, forum):
    name = r"<0>\u0041</0>"
    for title, topics in ("One", 1), ("Few", 2), ("Many", 5):
        place = await admin.create_forum(title)
        for _ in range(topics):
            topic = (await admin.create_topic(place, name)).topic
    page = await windows.open("/", await site.member("Ada"), locale="ru-RU")
    await expect(page.locator(".topic-count")).to_have_text(["1 тема", "2 темы", "5 тем"])
    await expect(page.locator("time").first).to_have_attribute(
        "title",
        re.compile(r"^\d+ [а-я]+\.? \d{4}\sг\., \d\d:\d\d$"),
    )

    await visit(page, f"/topics/{topic}")
    await button(page, "Действия с темой").click()
    await button(page, "Игнорировать тему").click()
    await expect(page.locator(".toast")).to_contain_text(f"Теперь вы игнорируете «{name}».")

    await visit(page, f"/forums/{forum}/new-topic")
    for text, sentence in (
        (" ", r"^Заполните поле «Текст»\.$"),
        ("x" * 200_000, r"^Сократите поле «Текст» до \d+\s000 символов\.$"),
    ):
        await submit(page, "Создать тему", {"Название": "Engines", "Текст": text})
        await expect(page.get_by_role("alert")).to_have_text(re.compile(sentence))
    await page.route("**/graphql", lambda route: route.abort())
    await submit(page, "Создать тему", {"Текст": "Steam"})
    await expect(page.get_by_role("alert")).to_contain_text("Нет связи")


async def test_no_view_overflows_in_russian_on_a_phone(windows, site, admin, forum):
    found = []
    for person, paths in zip([None, admin], await fill_every_view(site, admin, forum), strict=True):
        page = await windows.open("/", person, viewport=PHONE, locale="ru")
        for path in paths:
            await page.evaluate("path => history.pushState(null, '', path)", path)
            await page.locator("#root :is(h1, .empty)").first.wait_for()
            await expect(page.locator(".skeleton")).to_have_count(0)
            found += await page.evaluate(OVERFLOWING)
    assert found == []


async def test_each_block_and_name_runs_its_own_way(windows, site, forum):
    author = await site.member("שרה")
    body = f"{ARABIC}\n\nHello\n\n- {HEBREW}\n- Second\n\n> [Ada wrote:](/)\n>\n> @Admin {ARABIC}"
    topic = (
        await author.create_topic(forum, f"{HEBREW}!", f"{body}\n\n```\n// {HEBREW}\n```")
    ).topic
    page = await windows.open(f"/topics/{topic}", await site.member("Ada"))
    directions = await page.locator(
        "#root h1, #root .prose :is(p, ul, li, blockquote, pre)"
    ).evaluate_all(
        "all => all.map(it => `${it.localName} ${getComputedStyle(it).direction}`).join(', ')"
    )
    assert directions == (
        "h1 rtl, p rtl, p ltr, ul rtl, li rtl, li ltr, blockquote rtl, p ltr, p rtl, pre ltr"
    )

    await button(page, "Post actions").click()
    await page.get_by_role("button", name="Ignore").click()
    assert "“\u2068שרה\u2069”" in await page.locator(".toast").inner_text()
    await visit(page, f"/forums/{forum}/new-topic")
    for label in "Title", "Text":
        await page.get_by_label(label, exact=True).fill(ARABIC)
        await expect(page.get_by_label(label, exact=True)).to_have_css("direction", "rtl")
    await visit(page, f"/forums/{forum}")
    await expect(row(page, HEBREW).locator(".row-link")).to_have_css("direction", "rtl")
