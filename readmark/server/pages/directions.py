"""A direction for each block of a post, by the rule of web/src/language/direction.ts."""

import html
import re

from readmark.core.direction import direction_of, isolated

_BLOCKS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "blockquote", "table"}
# A tag as the sanitiser writes it, or the text up to the next.
_PIECE = re.compile(r'<(/?)(\w+)(?:[^>"]|"[^"]*")*>|[^<]+')


def with_directions(body_html: str) -> str:
    """That of its first letter. Mentions, links and code count only where there is no other."""
    if isolated(body_html) == body_html:
        return body_html
    pieces = list(_PIECE.finditer(body_html))
    # By the number of a block's piece, where -1 is the whole post.
    own: dict[int, str] = {}
    borrowed: dict[int, str] = {}
    open_blocks, asides = [-1], 0
    for number, piece in enumerate(pieces):
        is_end, name = piece.groups()
        if name in _BLOCKS:
            open_blocks = open_blocks[:-1] if is_end else [*open_blocks, number]
        elif name in ("a", "code"):
            asides += -1 if is_end else 1
        elif not name and (letter := next(filter(str.isalpha, html.unescape(piece[0])), "")):
            for block in open_blocks:
                (borrowed if asides else own).setdefault(block, direction_of(letter))
    found = {-1: "ltr"} | borrowed | own

    def directed(number: int, piece: re.Match[str]) -> str:
        if piece[1] or piece[2] not in {*_BLOCKS, "pre", "code"}:
            return piece[0]
        direction = found.get(number, found[-1]) if piece[2] in _BLOCKS else "ltr"
        return f'{piece[0][:-1]} dir="{direction}">'

    return "".join(directed(number, piece) for number, piece in enumerate(pieces))
