import pytest
from aiohttp import web
from playwright.async_api import Error

from tests.support.docs import code_blocks
from tests.support.programs import free_port


@pytest.fixture
def app_port():
    return free_port()


@pytest.fixture
def settings(app_port):
    return {"READMARK_ALLOWED_ORIGINS": f"http://localhost:{app_port}"}


async def test_the_manuals_app_works_from_the_allowed_origin_only(
    windows, server, forum, aiohttp_server, app_port
):
    async def blank(request):
        return web.Response(text="<title>An app</title>", content_type="text/html")

    app = web.Application()
    app.router.add_get("/", blank)
    await aiohttp_server(app, port=app_port)
    [example] = code_blocks("web-client.md", "js")
    example = example.replace("https://forum.example.org", server.url)
    script = f"async () => {{ {example} return forums; }}"
    page = await (await windows.device()).new_page()

    await page.goto(f"http://localhost:{app_port}/")
    assert await page.evaluate(script) == [{"title": "General", "newTopicCount": 0}]

    await page.goto(f"http://127.0.0.1:{app_port}/")
    with pytest.raises(Error, match="Failed to fetch"):
        await page.evaluate(script)
