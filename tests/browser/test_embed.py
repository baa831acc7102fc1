"""The blog in examples/, on another site than the forum."""

import gzip
import re

import pytest
from aiohttp import web
from playwright.async_api import expect

from tests.browser.test_input_methods import types_without_sending
from tests.browser.test_languages import ARABIC
from tests.browser.windows import answers_lost, button, post, row, until
from tests.support.docs import code_blocks
from tests.support.people import PASSWORD
from tests.support.processes import ROOT
from tests.support.programs import free_port

KEY = "/sowing.html"
SCRIPT = '<script src="http://127.0.0.1:8000/embed.js"></script>'


@pytest.fixture
def blog_port():
    return free_port()


@pytest.fixture
def settings(blog_port):
    return {"READMARK_ALLOWED_ORIGINS": f"http://localhost:{blog_port}"}


@pytest.fixture
async def forum(admin):
    return await admin.create_forum(writers=["staff"], repliers=["everyone"], allowsEmbedding=True)


@pytest.fixture
def files():
    """What the blog serves. A test may add to it."""
    return {f"/{file.name}": file.read_text() for file in (ROOT / "examples/blog").iterdir()}


@pytest.fixture
async def blog(aiohttp_server, blog_port, server, forum, files):
    """Its address. It has the strictest policy that the manual allows."""
    socket = server.url.replace("http", "ws")
    policy = f"default-src 'self'; script-src {server.url}; connect-src {server.url} {socket}"

    async def serve(request):
        text = files.get(request.path, files["/index.html"]).replace("FORUM_ID", forum)
        return web.Response(
            text=re.sub(r"http://127.0.0.1:8000|https://forum.example.org", server.url, text),
            content_type="text/css" if request.path.endswith(".css") else "text/html",
            headers={"Content-Security-Policy": policy},
        )

    app = web.Application()
    app.router.add_get("/{name:.*}", serve)
    await aiohttp_server(app, port=blog_port)
    return f"http://localhost:{blog_port}"


async def open_page(device, url):
    page = await device.new_page()
    await page.goto(url)
    return page


async def comment(page, text):
    await page.get_by_label("Your comment").fill(text)
    await button(page, "Post comment").click()
    await expect(post(page, text)).to_be_visible()
    await expect(page.get_by_label("Your comment")).to_have_value("")


async def test_the_script_is_at_most_40_kb_gzipped(site):
    response = await site.http.get(f"{site.url}/embed.js", raise_for_status=True)
    assert response.headers["Content-Encoding"] == "gzip"
    assert len(gzip.compress(await response.read())) <= 40_000


async def test_a_guest_sees_a_first_comment_come_and_clears_the_badge_by_reading(
    windows, blog, site
):
    await site.member("Ann")
    reader = await windows.device()
    index = await open_page(reader, blog)
    badge = row(index, "Sowing").locator("readmark-badge")
    await expect(badge).to_have_attribute("count", "0")

    writer = await open_page(await windows.device(), blog + KEY)
    await expect(writer.get_by_text("No comments yet.")).to_be_visible()
    await writer.get_by_label("Your name (optional)").fill("<b>A gardener</b>")
    await comment(writer, "How deep?")
    await expect(post(writer, "How deep?")).to_contain_text("<b>A gardener</b>(guest)")
    await expect(badge).to_have_text("1 new")

    await writer.get_by_label("Your comment").fill("Kept through a login")
    await button(writer, "Log in").click()
    await writer.get_by_label("Name", exact=True).fill("Ann")
    await writer.get_by_label("Password").fill(PASSWORD)
    await button(writer, "Log in").click()
    await expect(writer.get_by_text("Logged in as Ann")).to_be_visible()
    async with answers_lost(writer, "createTopic"):
        await button(writer, "Post comment").click()
    await writer.reload()
    await button(writer, "Post comment").click()
    await expect(writer.get_by_label("Your comment")).to_have_value("")
    await expect(post(writer, "Kept through a login")).to_contain_text("Ann")
    await expect(badge).to_have_text("2 new")
    await expect(row(index, "Pruning").locator("readmark-badge")).to_have_attribute("count", "0")

    thread = await open_page(reader, blog + KEY)
    await expect(thread.get_by_role("heading", name="2 comments")).to_be_visible()
    await expect(badge).to_have_attribute("count", "0")
    writer.once("dialog", lambda dialog: dialog.accept())
    await button(post(writer, "Kept through a login"), "Delete").click()
    await expect(thread.get_by_role("article")).to_have_count(1)


async def test_an_open_thread_goes_on_through_approval_deletion_a_merge_and_a_lock(
    windows, blog, admin, forum, site
):
    await admin.mutate("updateForum", forumId=forum, needsApproval=True)
    first = await (await site.guest()).create_topic(forum, body="Spam", key=KEY)
    page = await open_page(await windows.device(), blog + KEY)
    await comment(page, "Mine")
    await page.reload()
    await expect(post(page, "Mine")).to_contain_text("Waiting for approval")
    await expect(page.get_by_role("article")).to_have_count(1)

    waiting = (await admin.node("Topic", first.topic, "waitingPosts { id }"))["waitingPosts"]
    await admin.mutate("approvePost", postId=waiting[1]["id"])
    await expect(post(page, "Mine")).not_to_contain_text("Waiting for approval")
    await admin.mutate("deletePost", postId=waiting[1]["id"])
    await expect(page.get_by_text("No comments yet.")).to_be_visible()
    await admin.create_topic(forum, body="Anew", key=KEY)
    await expect(post(page, "Anew")).to_be_visible()

    other = await admin.create_topic(await admin.create_forum("Other"), body="From elsewhere")
    await admin.mutate("mergeTopics", topicId=first.topic, intoTopicId=other.topic)
    await expect(post(page, "From elsewhere")).to_be_visible()
    await comment(page, "After the merge")
    await admin.mutate("lockTopic", topicId=other.topic, locked=True)
    await expect(page.get_by_text("Comments here are closed.")).to_be_visible()
    await expect(page.get_by_label("Your comment")).to_have_count(0)


async def test_fifty_badges_share_one_request_and_one_stream(windows, blog, files, admin, forum):
    badges = (f'<readmark-badge forum="FORUM_ID" key="/{n}"></readmark-badge>' for n in range(50))
    files["/many"] = SCRIPT + "".join(badges)
    await admin.create_topic(forum, key="/7")
    page, asked, frames = await (await windows.device()).new_page(), [], []
    page.on("request", lambda request: asked.append(request.post_data or ""))
    page.on("websocket", lambda socket: socket.on("framesent", lambda sent: frames.append(sent)))
    await page.goto(f"{blog}/many")
    await expect(page.locator('readmark-badge[count="0"]')).to_have_count(50)

    await admin.create_topic(forum, key="/not-here")
    await admin.create_topic(forum, key="/7")
    await expect(page.locator('[key="/7"]')).to_have_text("1 new")
    assert sum("topicsByKey" in text for text in asked) == 1
    assert sum('"subscribe"' in frame for frame in frames) == 1


async def test_the_pages_styles_and_the_threads_leave_each_other_alone(
    windows, blog, files, admin, forum
):
    [example] = code_blocks("embedding.md", "html")
    files["/plain"] = f"<!doctype html><article>Mine</article>{example}"
    files["/loud"] = f'{files["/plain"]}<link rel="stylesheet" href="/loud.css">'
    files["/loud.css"] = """html { font-size: 5px } p, header { display: none }
        * { color: red !important; font: 40px cursive !important; letter-spacing: 9px }"""
    await admin.create_topic(forum, body="![Beans](https://pictures.example/1.png)", key=KEY)
    looks = """(node) => ['color', 'font', 'letterSpacing', 'display', 'padding']
        .map((name) => getComputedStyle(node)[name])"""
    device, seen = await windows.device(), []
    for path in "/plain", "/loud":
        page = await open_page(device, blog + path)
        seen.append(await page.locator(".text p", has_text="Image: Beans").evaluate(looks))
        assert (await post(page, "Mine").evaluate(looks))[-1] == "0px"
    assert seen[0] == seen[1]


async def test_a_wrong_origin_or_forum_names_the_setting(windows, blog, admin, forum):
    page = await open_page(await windows.device(), blog.replace("localhost", "127.0.0.1") + KEY)
    await expect(page.get_by_role("alert")).to_contain_text("READMARK_ALLOWED_ORIGINS")

    await page.goto(blog + KEY)
    await admin.mutate("updateForum", forumId=forum, allowsEmbedding=False)
    await expect(page.get_by_text("Allow embedding")).to_be_visible()
    await page.locator("readmark-thread").evaluate("(node) => node.setAttribute('forum', 'blog')")
    await expect(page.get_by_role("alert")).to_contain_text('Check the attribute "forum"')


async def test_an_admin_names_repliers_and_allows_embedding(windows, admin):
    forum = await admin.create_forum("Blog", writers=["staff"])
    page = await windows.open("/admin/forums", admin)
    await button(page, "Edit Blog").click()
    await page.get_by_label("Only they may reply").uncheck()
    await page.get_by_role("group", name="Who may reply").get_by_label("everyone").check()
    await page.get_by_label("Allow embedding").check()
    await expect(page.get_by_label("For your pages")).to_have_value(re.compile(forum))
    await button(page, "Save").click()
    wanted = {"repliers": ["everyone", "staff"], "allowsEmbedding": True}
    await until(lambda: admin.node("Forum", forum, "repliers allowsEmbedding"), wanted)


async def test_the_embed_speaks_the_browsers_language_or_the_pages(
    windows, admin, forum, blog, files
):
    await admin.mutate("createTopic", "post { id }", forumId=forum, key="/", title="A", body=ARABIC)
    thread = f'{SCRIPT}<readmark-thread forum="FORUM_ID" key="/" %s></readmark-thread>'
    files.update({"/any.html": thread % "", "/chinese.html": thread % 'lang="zh-CN"'})
    device = await windows.device(locale="ru")

    page = await open_page(device, f"{blog}/any.html")
    await expect(page.get_by_role("heading")).to_have_text("1 комментарий")
    await expect(post(page, ARABIC).locator(".text p")).to_have_css("direction", "rtl")
    await button(page, "Войти").click()
    await page.get_by_label("Имя", exact=True).fill("Admin")
    await page.get_by_label("Пароль").fill("not the password")
    await button(page, "Войти").click()
    await expect(page.get_by_text("Неверное имя или пароль.")).to_be_visible()

    page = await open_page(device, f"{blog}/chinese.html")
    await expect(page.get_by_role("heading")).to_have_text("1 条评论")
    await page.get_by_label("你的评论").fill("还没写完")
    await page.locator("readmark-thread").evaluate("thread => thread.lang = 'en'")
    await expect(page.get_by_label("Your comment")).to_have_value("还没写完")


async def test_composing_sends_no_embedded_comment(windows, blog):
    page = await open_page(await windows.device(), f"{blog}/sowing.html")
    await page.get_by_label("Your comment").fill("How deep?")
    await types_without_sending(page, page.get_by_label("Your name"))
    await page.keyboard.press("Enter")
    await expect(post(page, "How deep?")).to_contain_text("李")
