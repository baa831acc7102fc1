"""A mail's text, HTML and headers. The HTML loads nothing, so nobody learns that it was opened."""

import re
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from readmark.core import languages, smtp, urls
from readmark.core.direction import direction_of, isolated
from readmark.services.base import mail
from readmark.services.base.visitor import Visitor
from readmark.services.content import post_text
from readmark.services.telling.mailing.wording import Wording

EXCERPT_LENGTH = 1000

_PAGE = "font: 16px/1.5 system-ui, sans-serif; max-width: 40em; margin: 0 auto; padding: 16px"
_TITLE = "font-size: 18px; margin: 24px 0 8px"
_QUOTATION = "margin: 4px 0 16px; padding-{side}: 12px; border-{side}: 3px solid #c9ced6"
_FOOTER = "font-size: 13px; margin-top: 32px; padding-top: 8px; border-top: 1px solid #c9ced6"


class Link(NamedTuple):
    label: str
    path: str


class Entry(NamedTuple):
    line: str
    body_html: str
    path: str | None = None


class Section(NamedTuple):
    title: str
    entries: list[Entry]
    link: Link
    has_more: bool = False


class Content(NamedTuple):
    subject: str
    sections: list[Section]
    why: str
    more: Link | None = None
    # Mails with the same one form a thread.
    thread: str | None = None


def letter(
    member: Visitor, wording: Wording, to: str, key: str, content: Content, leave: str
) -> mail.Letter:
    """`leave` is the path that unsubscribes."""
    settings, site = member.runtime.settings, member.access.tree.site
    base = (settings.public_url or "").rstrip("/")
    name, host = mail.site_name(settings, site), smtp.domain(base)
    headers = {
        "Message-ID": f"<{key}@{host}>",
        "List-Unsubscribe": f"<{urls.in_ascii(base)}{leave}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
    }
    if content.thread:
        headers["In-Reply-To"] = headers["References"] = f"<{content.thread}@{host}>"
    footer = [Link(wording.unsubscribe(), leave), Link(wording.settings(), "/settings/mail")]
    return mail.compose(
        settings,
        site,
        wording.words,
        to,
        wording.subject(name, content.subject),
        "\n".join(_text(wording, content, footer, base)) + "\n",
        "\n".join(_html(wording, content, footer, base, name)),
        headers,
    )


def _text(wording: Wording, content: Content, footer: list[Link], base: str) -> Iterator[str]:
    def written(link: Link) -> str:
        return wording.leading_to(link.label, base + link.path)

    for section in content.sections:
        yield isolated(section.title)
        for entry in section.entries:
            yield f"\n{wording.leading_to(entry.line)}"
            # Marked, so that no post can pass for the mail's own words.
            yield from (f"> {isolated(line)}" for line in _excerpt(entry.body_html))
        if section.entries:
            yield f"\n{wording.there_is_more()}" if section.has_more else ""
        yield f"{written(section.link)}\n"
    if content.more:
        yield f"{written(content.more)}\n"
    yield from ("-- ", content.why, *map(written, footer))


def _html(
    wording: Wording, content: Content, footer: list[Link], base: str, site: str
) -> Iterator[str]:
    def anchor(link: Link) -> str:
        return f'<a href="{escape(base + link.path)}">{escape(link.label)}</a>'

    language = wording.words.language
    # Webmail drops the outer element, so the inner one says the same.
    own = f'lang="{language}" dir="{"rtl" if languages.is_right_to_left(language) else "ltr"}"'
    yield f'<!doctype html><html {own}><meta charset="utf-8"><body><div {own} style="{_PAGE}">'
    yield f'<p dir="{direction_of(site)}"><b>{escape(site)}</b></p>'
    for section in content.sections:
        title = section.title
        yield f'<h2 dir="{direction_of(title)}" style="{_TITLE}">{escape(title)}</h2>'
        for line, body_html, path in section.entries:
            yield f"<div>{anchor(Link(line, path)) if path else escape(line)}</div>"
            yield from _quotation(_excerpt(body_html))
        more = f"{escape(wording.there_is_more())} " if section.has_more else ""
        yield f'<p style="margin: 0">{more}<b>{anchor(section.link)}</b></p>'
    if content.more:
        yield f"<p>{anchor(content.more)}</p>"
    yield f'<p style="{_FOOTER}">{escape(content.why)}<br>{" · ".join(map(anchor, footer))}</p>'
    yield "</div></body></html>"


def _quotation(lines: list[str]) -> Iterator[str]:
    """Each line runs its own way, since a post may mix scripts."""
    side = "right" if direction_of("".join(lines)) == "rtl" else "left"
    yield f'<blockquote style="{_QUOTATION.format(side=side)}">'
    for line in lines:
        yield f'<div dir="{direction_of(line)}">{escape(line) or "<br>"}</div>'
    yield "</blockquote>"


def _excerpt(body_html: str) -> list[str]:
    """Quotations are left out, since their words would pass for the author's own."""
    text = post_text.unquoted(body_html).strip() or post_text.plain(body_html).strip()
    if len(text) > EXCERPT_LENGTH:
        text = f"{text[:EXCERPT_LENGTH].rstrip()}…"
    return re.sub(r"\n{3,}", "\n\n", text).splitlines()
