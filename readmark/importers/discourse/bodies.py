"""A post as it was typed in Discourse, as Markdown that shows the same here."""

import html
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote

from readmark.importers.discourse import emojis, links, syntax, tags
from readmark.importers.discourse.tags import BREAK
from readmark.importers.stackexchange.bodies import from_html

_DEEPEST = 20
_TAG = re.compile(r"(/?)(\w+)(.*)", re.DOTALL)
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_HINT = re.compile(r"\|(?:\d+x\d+[^|]*|attachment|video|audio|thumbnail|animated)(?=\||$)")
_VERBATIM = {"pre", "code", "table", "ul", "ol", "dl", "script", "style"}


class Text(NamedTuple):
    raw: str
    is_html: bool = False
    # By `links.upload_name`: where each file is now. One that must not be shown has "".
    uploads: Mapping[str, str] = {}
    # By the name of a poll, the votes for each of its options.
    votes: Mapping[str, Sequence[int]] = {}
    # Then it is another text than in a backup that has them, which the store goes by.
    lacks_files: bool = False
    # Markdown that goes before it.
    heading: str = ""


class _Open(NamedTuple):
    # With its bracket, as in "[quote" or "<b".
    name: str
    facts: dict[str, str]
    # How many pieces of output came before it.
    pieces: int


def to_markdown(base_url: str, text: Text | str) -> str:
    text = Text(text) if isinstance(text, str) else text
    raw = text.raw.replace("\r\n", "\n").replace(BREAK, "")
    raw = f"\n\n{text.heading}{from_html(raw) if text.is_html else raw}"
    # The store finds only addresses that stand in their link.
    raw = syntax.with_inline_links(
        raw, lambda address: links.UPLOAD.search(address) or links.own_page(address, base_url)
    )
    return tags.with_breaks(_Pass(base_url, text, raw).run())


class _Pass:
    def __init__(self, base_url: str, text: Text, raw: str, depth: int = 0, in_link: bool = False):
        self._base_url, self._text, self._raw = base_url, text, raw
        self._depth, self._in_link = depth, in_link
        self._pieces: list[str] = []
        self._open: list[_Open] = []
        self._at = 0
        self._never_closed: set[str] = set()

    def run(self) -> str:
        while found := syntax.MARKUP.search(self._raw, self._at):
            self._pieces.append(self._raw[self._at : found.start()])
            self._at = found.end()
            piece = self._replace(found)
            self._pieces.append(piece)
        self._pieces.append(self._raw[self._at :])
        return "".join(self._pieces)

    def _within(self, raw: str, *, in_link: bool = False) -> str:
        if self._depth >= _DEEPEST:
            return raw
        return _Pass(self._base_url, self._text, raw, self._depth + 1, in_link).run()

    def _replace(self, found: re.Match[str]) -> str:
        typed = found[0]
        match found.lastgroup:
            case "indented" if self._continues_a_list(found.start()):
                # Its line break stays in reach, since a fence may follow.
                self._at = self._raw.index("\n", found.start() + 1)
                return self._raw[found.start() : self._at]
            case "code":
                return tags.code(found["code"], found["language"] or "")
            case "picture":
                return self._picture(found["alt"], found["picture"][1:-1])
            case "link":
                return self._link(self._within(found["label"], in_link=True), found["link"][1:-1])
            case "date" if re.search(r"\d{4}-\d\d", typed):
                return tags.date(tags.attributes(found["date"]))
            case "item" if self._is_inside("[list", "[ul", "[ol"):
                return self._item()
            case "box":
                return "☑" if found["box"].strip() else "☐"
            case "footnote":
                return f"\\{typed}"
            case "bbcode" | "element":
                return self._tag(typed[0], typed)
            case "comment":
                return ""
            case "address" | "autolink" if not self._is_in_link():
                return self._bare(typed.strip("<>"), typed)
            case "mention" if not self._is_in_link():
                return self._mention(found["mention"])
            case "smiley":
                if (character := emojis.character(found)) == typed:
                    # Its last colon may open a code.
                    self._at = found.start() + 1
                    return ":"
                return character
        return typed

    def _is_inside(self, *names: str) -> bool:
        return any(tag.name in names for tag in self._open)

    def _is_in_link(self) -> bool:
        return self._in_link or self._is_inside("<a", "[url", "[email", "[img")

    def _continues_a_list(self, end: int) -> bool:
        lines = reversed(self._raw[max(0, end - 5_000) : end].split("\n"))
        margin = next((n for n in lines if n[:1].strip() or _LIST_ITEM.match(n[:8])), "")
        return bool(_LIST_ITEM.match(margin))

    def _item(self) -> str:
        self._pieces[-1] = self._pieces[-1].rstrip()
        return "\n- "

    def _mention(self, name: str) -> str:
        # "Hi!" and a link would make a picture.
        if self._pieces[-1].endswith("!"):
            self._pieces[-1] = self._pieces[-1][:-1] + "\\!"
        return f"[@{tags.literal(name)}]({links.person(name)})"

    def _address(self, target: str) -> str:
        """Empty where there is nothing to link to."""
        address = target.split()[0].strip("<>") if target.strip() else ""
        if upload := links.UPLOAD.search(address):
            unknown = "" if upload["short"] else target
            return self._text.uploads.get(links.upload_name(upload), unknown)
        if target.startswith("//"):
            target = address = f"https:{target}"
        return links.own_page(address, self._base_url) or target

    def _link(self, label: str, target: str) -> str:
        label, address = _HINT.sub("", label), self._address(target)
        is_own_picture = label.startswith("![") and label.endswith(f"]({address})")
        return f"[{label}]({address})" if address and not is_own_picture else label

    def _picture(self, alt: str, target: str) -> str:
        if alt.endswith(("|video", "|audio")):
            return self._link(alt.partition("|")[0] or alt[1:], target)
        alt, address = _HINT.sub("", alt), self._address(target)
        return f"![{alt}]({address})" if address else f"\\[{alt or 'picture'}\\]"

    def _bare(self, address: str, typed: str) -> str:
        if self._address(address) == address:
            return typed
        line_start = self._raw.rfind("\n", 0, self._at) + 1
        if self._raw[line_start : self._at - len(typed)].rstrip().endswith("]:"):
            return self._address(address)
        is_picture = re.search(r"\.(?:png|jpe?g|gif|webp)$", address)
        if is_picture and self._raw[line_start : self._at] == typed:
            return self._picture("", address)
        return self._link(tags.literal(address), address)

    def _tag(self, bracket: str, typed: str) -> str:
        parts = _TAG.fullmatch(typed[1:-1])
        assert parts
        is_end, word, facts = parts[1], parts[2].lower(), tags.attributes(parts[3])
        name = bracket + word
        whole = self._whole_element(word, facts, typed) if bracket == "<" and not is_end else None
        if whole is not None:
            return whole
        if word not in (tags.HTML if bracket == "<" else tags.BBCODE):
            self._at -= len(typed) - 1
            return bracket
        # Until it is closed, BBCode is text, as in `a[i]`, and HTML is not shown.
        alone = typed if bracket == "[" else BREAK * (word in tags.BLOCKS)
        if is_end:
            return self._close(name) if self._is_inside(name) else alone
        if len(self._open) < _DEEPEST and self._end_of(bracket, word).search(self._raw, self._at):
            self._open.append(_Open(name, facts, len(self._pieces)))
        return self._item() if name == "<li" and not self._is_inside(name) else alone

    def _end_of(self, bracket: str, word: str) -> re.Pattern[str]:
        return re.compile(rf"\{bracket}/{word}\s*[\]>]", re.IGNORECASE)

    def _whole_element(self, word: str, facts: dict[str, str], typed: str) -> str | None:
        """One that has no content, or whose content is not Markdown."""
        source = _in_parentheses(facts.get("src", ""))
        match word:
            case "br":
                line = self._raw[self._raw.rfind("\n", 0, self._at) + 1 : self._at]
                is_in_table = line.lstrip().startswith("|")
                return " " if is_in_table else "\n" * (self._raw[self._at :][:1] != "\n")
            case "hr":
                return tags.block("---")
            case "img":
                alt = facts.get("alt", "")
                if "emoji" in facts.get("class", "").split():
                    return emojis.in_line(alt)
                # Discourse's own icons are not in a backup.
                is_icon = source.startswith(("/images/", "/plugins/"))
                return tags.literal(alt) if is_icon else self._picture(tags.literal(alt), source)
            case "source" | "iframe" | "video" | "audio" if source:
                return tags.block(self._link(tags.literal(source), source))
        if word not in _VERBATIM or word in self._never_closed:
            return None
        depth = 1
        for tag in re.compile(rf"<(/?){word}\b[^<>]*>", re.I).finditer(self._raw, self._at):
            if not (depth := depth + (-1 if tag[1] else 1)):
                content, self._at = self._raw[self._at : tag.start()], tag.end()
                if word in ("pre", "code"):
                    content = html.unescape(re.sub(r"</?code\b[^<>]*>", "", content))
                    return tags.code(content, is_block=word == "pre")
                if word in ("script", "style"):
                    return ""
                return tags.block(self._within(from_html(typed + content + tag[0])))
        # Or each further one would look through the whole text again.
        self._never_closed.add(word)
        return None

    def _close(self, name: str) -> str:
        while (tag := self._open.pop()).name != name:
            pass
        text = "".join(self._pieces[tag.pieces + 1 :])
        del self._pieces[tag.pieces :]
        word, value = name[1:], tag.facts.get("", "")
        # Indented HTML is no code.
        text = text.strip() if name[0] == "<" and word in {"blockquote", *tags.BLOCKS} else text
        match word:
            case "quote" | "blockquote" | "chat":
                return tags.quotation(value or tag.facts.get("quote", ""), text)
            case "details" if name == "[details":
                return tags.block(tags.emphasis("**", self._within(value or "Details")), text)
            case "summary":
                return tags.block(tags.emphasis("**", text.strip()))
            case "poll":
                votes = self._text.votes.get(tag.facts.get("name", "poll"), ())
                return tags.poll(tag.facts, text, votes)
            case "event":
                title = tags.emphasis("**", tags.literal(tag.facts.get("name", "")))
                return tags.block(title, tags.date(tag.facts), text)
            case "a" | "url" | "email":
                target = tag.facts.get("href", "") if word == "a" else value or text
                target = "mailto:" * (word == "email") + _in_parentheses(target)
                label = " ".join(text.replace(BREAK, " ").split())
                return self._link(label, target) if label and target else text
            case "img":
                return self._picture("", _in_parentheses(text))
            case "kbd":
                return text if "](" in text else tags.code(html.unescape(text.strip()))
            case "li":
                return f"\n- {text.strip()}"
        if word in tags.MARKS:
            return tags.emphasis(tags.MARKS[word], text)
        if word in tags.HEADINGS:
            return tags.block(f"{tags.HEADINGS[word]} {' '.join(text.split())}")
        return tags.block(text.strip(" ")) if word in tags.BLOCKS else tags.shifted(word, text)


def _in_parentheses(address: str) -> str:
    return re.sub(r"[\s<>()\\\0]", lambda sign: quote(sign[0]), address.strip())
