"""Finds Discourse's markup in a post. Code is among what is found, so it is passed over whole."""

import re
from collections.abc import Callable

from readmark.importers.discourse import emojis

_LABEL = r"(?:[^\[\]\\\n]|\\.|\[[^\[\]\n]{0,500}+\]){0,1000}+"
_TARGET = r"""\(\s*+(?:<[^<>\n]*+>|(?:[^\s()]|\([^\s()]*+\))++)(?:\s+"[^"\n]*+")?\s*+\)"""

# Each branch starts with a fixed character, which lets the search skip plain text quickly. Its last
# group names what it found.
_CODE = [
    r"\n[ >]*+(?:(?:[-*+]|\d+[.)]) +)?(?P<marks>`{3,}+(?=[^`\n]*+(?:\n|\Z))|~{3,}+)"
    r"(?s:.*?)(?:\n[ \t>]*+(?P=marks)[`~]*+[ \t]*+(?=\n|\Z)|\Z)(?P<fenced>)",
    r"\n[ \t]*+(?:\n{1,9}+(?: {4}|\t).*+)++(?P<indented>)",
    r"`(?P<ticks>`*+)(?:[^`\n]++|\n(?![ \t]*\n)|(?!`(?P=ticks)(?!`))`++)*+`(?P=ticks)(?P<span>)",
    r"``*+(?P<stray>)",
    r"\\[^\w\s](?P<escape>)",
    r"\[(?i:code)(?:[= ](?:lang=)?\"?(?P<language>[\w+#-]*)\"?)?\]"
    r"(?P<code>(?s:.*?))\[/(?i:code)\]",
]
_MARKUP = [
    rf"!\[(?P<alt>{_LABEL})\](?P<picture>{_TARGET})",
    rf"\[(?P<label>{_LABEL})\](?P<link>{_TARGET})",
    r"\[date(?P<date>(?:=|-range )[^\]\n]{8,300}+)\]",
    r"\[\*\] ?(?P<item>)",
    # Discourse made a box of `a[x]` too, which nobody meant.
    r"\[(?<![^\s,|>(]\[)(?P<box>[ xX]?)\](?![\[(:])",
    r"\[\^[^\]\s]{1,50}\]:(?P<footnote>)",
    r"\[(?P<bbcode>/?[a-zA-Z]{1,9}(?:[= ](?:\"[^\"\n]*+\"|[^\]\n]){0,500}+)?)\]",
    r"<!--(?s:.*?)-->(?P<comment>)",
    r"<(?P<autolink>https?://[^\s<>]++)>",
    r"<(?P<element>/?[a-zA-Z][a-zA-Z0-9]{0,9}(?:\s[^<>]{0,2000}+|/)?)>",
    r"h(?<!\wh)ttps?://(?:[^\s<>\[\]`]*[^\s<>\[\]`.,;:!?'\"*_~)])(?P<address>)",
    r"@(?<![\w/]@)(?P<mention>\w(?:[\w.-]{0,58}[^\W_])?)",
    emojis.CODE + "(?P<smiley>)",
]
_REFERENCES = [
    r"\n {0,3}\[(?P<name>[^\]\n]{1,200})\]: *(?P<definition>\S+).*",
    r"\]\[(?P<reference>[^\]\n]{1,200})\]",
]

MARKUP = re.compile("|".join(_CODE + _MARKUP))
_REFERENCE = re.compile("|".join(_CODE + _REFERENCES))


def with_inline_links(raw: str, is_wanted: Callable[[str], object]) -> str:
    """`[words][1]` gets its address in place, if that is wanted, and its definition goes."""
    if "]:" not in raw:
        return raw
    definitions = (found for found in _REFERENCE.finditer(raw) if found["definition"])
    addresses = {
        found["name"]: found["definition"]
        for found in definitions
        if f"][{found['name']}]" in raw and is_wanted(found["definition"])
    }

    def replace(found: re.Match[str]) -> str:
        if address := addresses.get(found["reference"]):
            return f"]({address})"
        return "" if found["name"] in addresses else found[0]

    return _REFERENCE.sub(replace, raw)
