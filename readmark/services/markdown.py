"""Markdown to HTML that is safe to put in a page."""

import asyncio

import nh3
from markdown_it import MarkdownIt

# HTML in a post stays text. The sanitiser is the second line of defence.
_parser = MarkdownIt("gfm-like", {"html": False})


def to_html(body: str) -> str:
    return nh3.clean(_parser.render(body), link_rel="nofollow ugc noopener noreferrer")


async def render(body: str) -> str:
    """`to_html` for text from a visitor, off the event loop."""
    return await asyncio.to_thread(to_html, body)
