"""What each BBCode and HTML tag that Discourse allows becomes in Markdown."""

import html
import re
from collections.abc import Sequence

from readmark.importers.discourse import links

# Stands for an empty line, however many are beside it.
BREAK = "\0"

_BREAKS = re.compile(r"(?<![ \t\n])[ \t\n]*+\0(?:[ \t]*+[\n\0])*")
_ATTRIBUTE = re.compile(r"""([\w-]{0,40})\s?=\s?(?:["“]([^"”]*)["”]|'([^']*)'|([^\s>]*))""")
_OPTION = re.compile(r"^ {0,3}(?:[-*+]|\d+\.) .*", re.MULTILINE)
_SIGNS = re.compile(r"[\\`*\[\]<]|(?<![^\W_])_|_(?![^\W_])")
_SHIFTED = {
    "sup": str.maketrans("0123456789+-()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾"),
    "sub": str.maketrans("0123456789+-()", "₀₁₂₃₄₅₆₇₈₉₊₋₍₎"),
}

MARKS = {"b": "**", "strong": "**", "i": "*", "em": "*", "s": "~~", "del": "~~", "strike": "~~"}
HEADINGS = {f"h{level}": "#" * level for level in range(1, 7)}
# Markdown has nothing like these, so only their words stay.
_BBCODE_LOOKS = "u color bgcolor size font small highlight spoiler"
_BBCODE_BLOCKS = "wrap grid center left right indent list ul ol event"
_HTML_LOOKS = "u ins mark small big span abbr ruby rb rp rt font video audio picture"
_HTML_BLOCKS = "p div center aside section details dt dd"

BBCODE = {"quote", "chat", "details", "poll", "url", "email", "img", "li", "b", "i", "s"}
BBCODE |= {*_BBCODE_LOOKS.split(), *_BBCODE_BLOCKS.split()}
HTML = {"a", "blockquote", "summary", "kbd", "li", "iframe", *MARKS, *HEADINGS, *_SHIFTED}
HTML |= {*_HTML_LOOKS.split(), *_HTML_BLOCKS.split()}
BLOCKS = {*_BBCODE_BLOCKS.split(), *_HTML_BLOCKS.split()}


def attributes(text: str) -> dict[str, str]:
    """The value in `[quote="…"]` has the name ""."""
    if text.startswith("=") and text[1:2] not in "\"'“" and not re.search(r"\s\w+=", text):
        return {"": text[1:]}
    found = _ATTRIBUTE.findall(text)
    return {name.lower(): html.unescape("".join(value)) for name, *value in found}


def with_breaks(text: str) -> str:
    return (_BREAKS.sub("\n\n", text) if BREAK in text else text).strip("\n").rstrip()


def literal(text: str) -> str:
    return _SIGNS.sub(r"\\\g<0>", text)


def block(*parts: str) -> str:
    return BREAK + BREAK.join(parts) + BREAK


def emphasis(mark: str, text: str) -> str:
    """Markdown's cannot span lines, nor have a space just inside."""
    lines = re.split(r"([\n\0]+)", text)
    return "".join(
        line.replace(words, f"{mark}{words}{mark}", 1) if (words := line.strip(" \t\n\0")) else line
        for line in lines
    )


def shifted(name: str, text: str) -> str:
    """10³ must not become 103."""
    table = _SHIFTED.get(name, {})
    return text.translate(table) if all(ord(sign) in table for sign in text) else text


def code(text: str, language: str = "", *, is_block: bool = False) -> str:
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    if is_block or "\n" in text:
        fence, lines = max(ticks, "```"), text.strip("\n")
        return block(f"{fence}{language}\n{lines}\n{fence}")
    space = " " * ("`" in text)
    return text and f"{ticks}{space}{text}{space}{ticks}"


def quotation(source: str, text: str) -> str:
    """As the web client writes one. `source` is like `ada, post:3, topic:12`."""
    facts = dict(re.findall(r",\s*(post|topic|username):\s*([^,]+)", source))
    name = re.split(r",\s*(?:post|topic|full|username):|;", source)[0].strip()
    heading = name and f"{literal(name)} wrote:"
    topic, number = (facts.get(fact, "").strip()[:18] for fact in ("topic", "post"))
    if name and topic.isdecimal():
        heading = f"[{heading}]({links.topic(topic, number if number.isdecimal() else None)})"
    lines = with_breaks(block(heading, text.lstrip(" "))).split("\n")
    return block("\n".join(f"> {line}" if line else ">" for line in lines))


def poll(facts: dict[str, str], text: str, votes: Sequence[int]) -> str:
    if len(_OPTION.findall(text)) == len(votes):
        counts = iter(votes)
        text = _OPTION.sub(lambda option: f"{option[0].rstrip()} ({_votes(next(counts))})", text)
    if facts.get("type") == "number":
        text += f"{BREAK}A number from {facts.get('min', 1)} to {facts.get('max', 10)}"
    return block("**Poll**", text)


def _votes(count: int) -> str:
    return f"{count:,} vote{'s' * (count != 1)}"


def date(facts: dict[str, str]) -> str:
    """Of `[date=…]`, `[date-range …]` and `[event …]`."""
    start = facts.get("") or facts.get("from") or facts.get("start", "")
    end = facts.get("to") or facts.get("end")
    when = f"{start} {facts.get('time', '')}".strip() + (f" to {end}" if end else "")
    zone = facts.get("timezone")
    return re.sub(r"(?<=\d)T(?=\d)", " ", when) + (f" ({literal(zone)})" if zone else "")
