"""An imported site's rules for rewriting an address before it is looked up.

Their patterns come from a backup and run on what anyone sends, so both size and time are bounded.
"""

import math
import re
import time
from collections.abc import Sequence
from functools import cache, partial

import regex

# A pattern, and what replaces its first match. There, \1 stands for its first group.
Rule = tuple[str, str]

MOST_RULES = 50
_LONGEST_RULE, _LONGEST_ADDRESS = 500, 2_000
_MOST_COPIES = 10_000
# Of the processor's time, for all rules together.
_SECONDS = 0.02

# Only the groups that do nothing but match: no recursion, and no flag that changes the syntax.
_ODD_GROUP = re.compile(r"\(\?(?![:=!>]|<[=!]|i[:)])")
_REPEAT = re.compile(r"\{(\d+)|\)\+")

_compiled = cache(regex.compile)


def is_usable(rule: Rule) -> bool:
    pattern, replacement = rule
    if len(pattern + replacement) > _LONGEST_RULE or _ODD_GROUP.search(pattern):
        return False
    # Compiling has no time limit, and writes out a copy for each repeat that must be there.
    if math.prod(int(least or 1) + 1 for least in _REPEAT.findall(pattern)) > _MOST_COPIES:
        return False
    try:
        _compiled(pattern)
    except (regex.error, RecursionError):
        return False
    return True


def rewritten(rules: Sequence[Rule], address: str) -> str | None:
    """Takes usable ones, which see it without its first slash. None where they take too long."""
    compiled = [(_compiled(pattern), replacement) for pattern, replacement in rules]
    rest, deadline = address.removeprefix("/"), time.process_time() + _SECONDS
    for pattern, replacement in compiled:
        if (left := deadline - time.process_time()) <= 0 or len(rest) > _LONGEST_ADDRESS:
            return None
        try:
            rest = pattern.sub(partial(_filled, replacement), rest, count=1, timeout=left)
        except TimeoutError:
            return None
    return "/" + rest.lstrip("/")


def _filled(replacement: str, found: regex.Match[str]) -> str:
    groups = dict(enumerate([found[0], *found.groups("")]))
    return re.sub(r"\\([0-9])", lambda number: groups.get(int(number[1]), ""), replacement)
