"""Where posts depart from CommonMark within a line, so that text comes out as it was typed."""

import regex
from linkify_it import LinkifyIt
from linkify_it.main import Match
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis, strikethrough

from readmark.core.words import LETTER, UNSPACED

# A letter or a punctuation mark of a script that sets no spaces.
_TIGHT = rf"[{UNSPACED}\u3001-\u303f\u30fc\uff01-\uff9f]"
_IS_TIGHT = regex.compile(_TIGHT)

# Other scripts' stops, brackets and quotation marks. Dashes and apostrophes occur in addresses.
_PROSE_MARK = r"[[\p{Term}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\u2014\u2026]--\p{ASCII}]"
_LINK_END = regex.compile(rf"(?V1)\s|\Z|(?!\u2019{LETTER}){_PROSE_MARK}|[,;!](?={_TIGHT})")
# No top-level domain mixes scripts, so the sentence goes on there.
_HOST_BEFORE_PROSE = regex.compile(
    rf"(?V1)(?://)?[a-zA-Z0-9.-]+\.[a-zA-Z]+(?::[0-9]+)?(?={_TIGHT}(?![\w-]*\.[a-zA-Z]))"
)

_PART = rf"[{LETTER}\p{{M}}_.-]{{0,40}}"
_NAME_WITH_MARKS = regex.compile(
    rf"(?V1)@{_PART}?(?P<mark>\*+|~~|(?<![^\W_])_+){LETTER}{_PART}(?P=mark)|@_+(?=\w)"
)


def add_to(parser: MarkdownIt) -> None:
    parser.linkify = _Links()
    parser.normalizeLinkText = lambda link: link  # type: ignore[method-assign]
    parser.inline.ruler.before("strikethrough", "tight_emphasis", _tight_emphasis)
    parser.inline.ruler.before("strikethrough", "mention", _mention)


def is_tight(neighbours: str) -> bool:
    """Whether emphasis may start or end between two characters, even at punctuation."""
    return bool(_IS_TIGHT.search(neighbours))


def may_hold_a_link(text: str) -> bool:
    """One without brackets. This is many times quicker than the library's own first look."""
    return "://" in text or "@" in text or "www." in text.lower()


class _Links(LinkifyIt):  # type: ignore[misc]
    """A link has a scheme or starts with www., since many file names end like a domain."""

    def __init__(self) -> None:
        www = {"validate": self._measure_www, "normalize": self._add_scheme}
        super().__init__({"//": None, "www.": www}, {"fuzzy_link": False})
        # A link may follow such a script's letter, as it may follow a space.
        after_a_word = r"(?<=[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af])|"
        for name in "schema_test", "schema_search", "pretest":
            self.re[name] = self.re[name].replace("(^|", f"(^|{after_a_word}", 1)

    def pretest(self, text: str) -> bool:
        return may_hold_a_link(text)

    def test(self, text: str) -> bool:
        return may_hold_a_link(text) and bool(super().test(text))

    def test_schema_at(self, text: str, name: str, position: int) -> int:
        """The length of the link's part after its scheme, or 0."""
        start = position - len(name)
        end = _LINK_END.search(text, position)
        assert end
        host = _HOST_BEFORE_PROSE.match(text, start if name.endswith(".") else position)
        candidate = text[start : host.end() if host else end.start()]
        return int(super().test_schema_at(candidate, name, len(name)))

    def _measure_www(self, text: str, position: int) -> int:
        length: int = super().test_schema_at(f"//{text[position:]}", "http:", 0)
        return length - 2 if "." in text[position : position + length - 2].split("/")[0] else 0

    def _add_scheme(self, link: Match) -> None:
        link.url = f"http://{link.url}"


def _tight_emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space outside emphasis that starts or ends with punctuation."""
    start, known = state.pos, len(state.delimiters)
    if state.src[start] not in "*~":
        return False
    if not (strikethrough.tokenize(state, silent) or emphasis.tokenize(state, silent)):
        return False
    before, after = state.src[start - 1 : start], state.src[state.pos : state.posMax][:1]
    if is_tight(before + after):
        for delimiter in state.delimiters[known:]:
            delimiter.open, delimiter.close = bool(after.strip()), bool(before.strip())
    return True


def _mention(state: StateInline, silent: bool) -> bool:
    """The marks in @_wren_ are part of the name."""
    name = _NAME_WITH_MARKS.match(state.src, state.pos, state.posMax)
    if not name:
        return False
    if not silent:
        state.pending += name[0]
    state.pos = name.end()
    return True
