"""Markdown to HTML that is safe to put in a page.

Run as a program, it renders one JSON line after another for `services.content.markdown`.
"""

import json
import re
import signal
import sys
from collections.abc import Sequence

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from readmark.core import inline_rules, limits
from readmark.core.highlighting import highlight

# It starts with a letter, so it ends any block above it, other than a fence.
_LINE = r"[^\W\d_][^\x00-\x1f\x7f-\xa0\\*_`\[\]<>&~|@]*+(?<!\s)"
_ONLY_WORDS = re.compile(rf"(?:\A|(?<=\n\n))({_LINE}(?:\n{_LINE})*+)(\n\n|\Z)")
_FENCE = re.compile("```|~~~")
_LANGUAGE = re.compile(r"language-[\w+#.-]{1,40}")


def _align_cells(state: StateCore) -> None:
    """By an attribute, because a content security policy may forbid inline styles."""
    for token in state.tokens:
        if style := token.attrs.pop("style", None):
            token.attrs["align"] = str(style).removeprefix("text-align:")


def _checked(tag: str, attribute: str, value: str) -> str | None:
    return None if attribute == "class" and not _LANGUAGE.fullmatch(value) else value


# HTML in a post stays text. The sanitiser is the second line of defence.
_parser = MarkdownIt("gfm-like", {"html": False, "breaks": True}).use(inline_rules.add_to)
_parser.core.ruler.push("align_cells", _align_cells)
_cleaner = nh3.Cleaner(
    attributes={**nh3.ALLOWED_ATTRIBUTES, "*": {"title"}, "code": {"class"}},
    attribute_filter=_checked,
    link_rel="nofollow ugc noopener noreferrer",
)


def to_html(body: str) -> str:
    return _cleaner.clean(_parser.render(body))


def to_bounded_html(body: str) -> str | None:
    """None where it would be longer than a post's HTML may be."""
    tokens = _parser.parse(body)
    # Each use of a reference repeats its address, so a post can stand for 100 MB.
    if _attribute_length(tokens) > limits.POST_HTML_LENGTH:
        return None
    html = _cleaner.clean(_parser.renderer.render(tokens, _parser.options, {}))
    return html if len(html) <= limits.POST_HTML_LENGTH else None


def _attribute_length(tokens: Sequence[Token]) -> int:
    inline = (child for token in tokens for child in token.children or ())
    return sum(len(str(value)) for child in inline for value in child.attrs.values())


class _OutOfTime(BaseException):
    """No Exception, which a lexer might catch."""


def _stop(_signal: int, _frame: object) -> None:
    raise _OutOfTime


def _highlighted(html: str, seconds: float) -> str:
    """Code stays plain where colours would take the text past a limit."""
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        coloured = highlight(html)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except _OutOfTime:
        return html
    return coloured if len(coloured) <= limits.POST_HTML_LENGTH else html


def to_imported_html(body: str) -> str | None:
    """In a main thread. An imported text may be longer than one that is written here."""
    # Only the definition of a reference reaches from one paragraph into all others.
    html = to_bounded_html(body) if "]:" in body else _by_paragraphs(body)
    if not (html and '<code class="' in html):
        return html
    signal.signal(signal.SIGVTALRM, _stop)
    return _highlighted(html, limits.MARKDOWN_SECONDS)


def _by_paragraphs(body: str) -> str:
    """Gives what `to_html` does. Most paragraphs are only words, and need no parser."""
    pieces, done = [], 0
    fence = _FENCE.search(body)
    for words in _ONLY_WORDS.finditer(body, 0, fence.start() if fence else len(body)):
        if inline_rules.may_hold_a_link(words[0]) or (fence and not words[2]):
            continue
        if words.start() > done:
            pieces.append(to_html(body[done : words.start()]))
        pieces.append("<p>" + words[1].replace("\n", "<br>\n") + "</p>\n")
        done = words.end()
    return "".join(pieces) + (to_html(body[done:]) if done < len(body) else "")


def _work() -> None:
    # It ends with its input, which the server closes, or the system if the server is killed.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGVTALRM, _stop)
    for line in sys.stdin:
        body, seconds = json.loads(line)
        # The timer counts processor time, and its signal ends this process.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        html = to_bounded_html(body)
        seconds_left, _ = signal.setitimer(signal.ITIMER_PROF, 0)
        print(json.dumps(html and _highlighted(html, seconds_left)), flush=True)


if __name__ == "__main__":
    _work()
