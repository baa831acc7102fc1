"""What a post says, taken from its HTML so that it is what readers see."""

import html

import nh3

from readmark.core import limits


def plain(body_html: str, *, own_words: bool = False) -> str:
    """`own_words` leaves out code and quotations."""
    return _without(body_html, {"code", "blockquote"} if own_words else set())


def unquoted(body_html: str) -> str:
    return _without(body_html, {"blockquote"})


def _without(body_html: str, left_out: set[str]) -> str:
    text = nh3.clean(body_html, tags=set(), attributes={}, clean_content_tags=left_out)
    # An imported post may be longer than any that can be written here.
    return html.unescape(text)[: limits.POST_LENGTH]
