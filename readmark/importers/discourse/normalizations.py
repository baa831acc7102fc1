"""The setting `permalink_normalizations`: Ruby's patterns, each as /pattern/replacement."""

import re

from readmark.importers.discourse.backup import Backup
from readmark.services.content import address_rules

# Without the escapes that mean something else in Python, such as \h, or in a replacement \k.
_RULE = re.compile(r"/((?:\\[\WdDwWsSbBAz_1-9]|[^\\/])+)/((?:\\[0-9]|[^\\])*)")


def read(backup: Backup) -> tuple[list[address_rules.Rule], list[str]]:
    """Those that come, and a note for each of the others."""
    rules, notes = list[address_rules.Rule](), []
    for typed in filter(None, (backup.setting("permalink_normalizations") or "").split("|")):
        found = len(rules) < address_rules.MOST_RULES and _RULE.fullmatch(typed)
        if found and typed.isprintable() and address_rules.is_usable(rule := (found[1], found[2])):
            rules.append(rule)
        else:
            shown = typed[:200] if typed.isprintable() else ascii(typed[:200])
            notes.append(f"This permalink normalization is not applied: {shown}")
    return rules, notes
