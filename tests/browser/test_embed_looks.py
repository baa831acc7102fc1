from playwright.async_api import expect

from tests.browser.test_embed import (  # noqa: F401
    KEY,
    blog,
    blog_port,
    files,
    forum,
    open_page,
    settings,
)
from tests.browser.windows import button


async def test_code_has_the_colours_of_the_pages_scheme(windows, admin, forum, blog):  # noqa: F811
    await admin.create_topic(forum, body="```python\nimport beans\n```", key=KEY)
    page = await open_page(await windows.device(), blog + KEY)
    await expect(page.locator(".code-keyword")).to_have_css("color", "rgb(138, 43, 181)")
    await page.evaluate("document.documentElement.style.colorScheme = 'dark'")
    await expect(button(page, "Copy")).to_have_css("background-color", "rgb(27, 30, 37)")
