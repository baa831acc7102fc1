import asyncio
import re
import threading
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readmark.core import limits, markup
from readmark.core.errors import BadInput
from readmark.services.content import markdown
from tests.limits.inputs import SLOW_MARKDOWN, SWELLING_MARKDOWN
from tests.support.people import failure
from tests.support.programs import children_running, is_alive, wait_for

LONG = "A paragraph with *stress*, `code`, Ёж, 😀 and a [link](https://example.org).\n\n" * 100

TAGS = r"a|blockquote|br|code|em|h[1-6]|hr|img|li|ol|p|pre|s|strong|table|tbody|t[dhr]|thead|ul"
ATTRIBUTES = {"href", "rel", "src", "alt", "title", "start", "align", "class"}
UNSAFE = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "[a](javascript:alert(1))",
    "[a](JaVa&#x53;cript:alert(1))",
    "[a](java&#9;script:alert(1))",
    "<javascript:alert(1)>",
    "[a]\n\n[a]: vbscript:x",
    "![a](data:image/svg+xml,x)",
    "[a](data:image/png;base64,AA)",
    '[a](https://example.org "x\\" onclick=\\"y")',
    '![a" onerror="x](https://example.org)',
    '```" onclick="x\ncode\n```',
    "| a |\n|:-:|\n| <style> |",
]


class SafetyCheck(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert re.fullmatch(TAGS, tag)
        for name, value in attributes:
            assert name in ATTRIBUTES
            if name == "class":
                assert re.fullmatch(r"language-[\w+#.-]+", value)
            if name in ("href", "src"):
                assert not value.lower().startswith(("javascript:", "vbscript:", "data:"))
        if tag == "a":
            assert dict(attributes)["rel"] == "nofollow ugc noopener noreferrer"


@pytest.mark.parametrize("body", UNSAFE)
def test_markdown_makes_no_script(body):
    SafetyCheck().feed(markup.to_html(body))


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*UNSAFE, *"[]()<>!`*\"'\\\n &"]), max_size=12).map("".join))
def test_no_mixture_makes_a_script_and_both_ways_of_formatting_agree(body):
    SafetyCheck().feed(markup.to_html(body))
    assert markup.to_bounded_html(body) == markup.to_html(body)


def test_html_in_a_post_stays_text_and_markdown_is_formatted():
    assert markup.to_html("<b>a</b> **b**") == "<p>&lt;b&gt;a&lt;/b&gt; <strong>b</strong></p>\n"


async def test_a_short_post_needs_no_worker_and_a_long_one_is_not_formatted_here(monkeypatch):
    expected = markup.to_html(LONG)
    with monkeypatch.context() as patched:
        patched.setattr(markdown, "_threads", "not to be used")
        assert "<em>" in await markdown.render("Thanks, that *did* it! See example.org.", "")
    monkeypatch.setattr(markup, "_parser", None)
    assert await markdown.render(LONG, "") == expected


async def test_markdown_past_its_time_is_refused_and_the_next_is_served(monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(limits, "MARKDOWN_SECONDS", 0.001)
        with pytest.raises(BadInput, match="too long to format"):
            await markdown.render(SLOW_MARKDOWN, "")
    for _ in range(3):
        assert await markdown.render(LONG, "") == markup.to_html(LONG)


async def test_a_worker_that_was_killed_is_replaced():
    await markdown.render(LONG, "")
    killed = children_running(markup.__name__)
    for worker in killed:
        worker.kill()
    wait_for(lambda: not any(map(is_alive, killed)), "the workers to end")
    assert killed
    assert await markdown.render(LONG, "") == markup.to_html(LONG)


async def test_one_address_cannot_take_up_every_worker(monkeypatch):
    release, ask = threading.Event(), markdown._ask_worker
    monkeypatch.setattr(
        markdown, "_ask_worker", lambda body: ask(body) if body == LONG else release.wait(60)
    )
    flood = [asyncio.create_task(markdown.render(SLOW_MARKDOWN, "192.0.2.1")) for _ in range(5)]
    await asyncio.sleep(0)
    flood[0].cancel()
    try:
        assert await markdown.render(LONG, "192.0.2.2")
        assert not any(task.done() for task in flood)
    finally:
        release.set()
        await asyncio.wait(flood)


@pytest.mark.parametrize("body", [SWELLING_MARKDOWN, "a@b.cc " * 7000], ids=["references", "links"])
async def test_a_post_that_swells_when_formatted_is_refused(site, admin, forum, body):
    assert (await failure(admin.create_topic(forum, body=body))).field == "body"
    assert await site.rows("post") == 0
