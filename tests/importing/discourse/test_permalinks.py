"""A site's rules for rewriting addresses come along, and cannot stall the server."""

import pytest

from readmark.services.content import address_rules
from tests.importing.store.test_addresses import leads_to
from tests.support.discourse import FULL, STAFF, Backup


async def test_normalizations_apply_in_order_and_tell_no_title(site, move_in):
    rules = r"/(viewtopic.php\?)(?:.*&)?(t=\d+).*/\1\2", r"/^forum\//", r"/(\h+)/\1", "no rule"
    backup = Backup(permalink_normalizations="|".join(rules))
    backup.add("permalinks", url="viewtopic.php?t=7", topic_id=backup.topic("Open", -1))
    closed = backup.topic("Closed", -1, category_id=backup.category("Staff", {STAFF: FULL}))
    backup.add("permalinks", url="viewtopic.php?t=8", topic_id=closed)
    backup.columns["permalinks"] += ["post_id", "category_id"]
    report = await move_in(backup)

    assert [line.partition("not applied: ")[2] for line in report.splitlines()[-2:]] == [*rules[2:]]
    guest = await site.guest()
    topic = await leads_to(guest, "/viewtopic.php?t=7")
    assert topic and await leads_to(guest, "/forum/viewtopic.php?f=1&t=7&sid=a") == topic
    assert await leads_to(guest, "/viewtopic.php?f=1&t=8") is None


@pytest.mark.parametrize(
    "pattern",
    [
        "((a{999}){999}){999}",
        "(" * 30 + "a" + ")+" * 30,
        "(?R)",
        "(?x)a{ 99999999 }",
        "(",
        "a" * 501,
    ],
)
def test_a_pattern_that_is_broken_or_costly_to_compile_is_not_usable(pattern):
    assert not address_rules.is_usable((pattern, ""))


def test_rules_that_would_run_or_grow_without_end_give_up():
    endless, doubling = (r"^(a|a)*\1b$", ""), ("(.*)", r"\1\1")
    assert address_rules.is_usable(endless)
    assert address_rules.rewritten([endless], "/" + "a" * 200 + "bc") is None
    assert address_rules.rewritten([doubling] * 50, "/a") is None
