"""Categories and groups, as forums that are never more open than they were."""

import html
import sqlite3
from collections.abc import Iterator
from functools import cache
from urllib.parse import unquote

import nh3

from readmark.importers import records
from readmark.importers.discourse import emojis
from readmark.importers.discourse import writing_rules as rules
from readmark.importers.discourse.backup import Backup
from readmark.importers.discourse.site import Keys
from readmark.importers.discourse.topics import Topics
from readmark.services.base.access import EVERYONE, MEMBERS, STAFF

_FULL, _REPLY, _READ = 1, 2, 3
STAFF_GROUPS = rules.ADMINS, rules.MODERATORS, rules.STAFF

_HAS_APPROVAL = """SELECT category_id FROM category_settings
        WHERE require_topic_approval OR require_reply_approval OR topic_posting_review_mode
        OR reply_posting_review_mode OR topic_approval_type OR reply_approval_type
    UNION SELECT category_id FROM category_posting_review_groups
    UNION SELECT category_id FROM category_custom_fields
        WHERE name IN ('require_topic_approval', 'require_reply_approval')
        AND value IN ('t', 'true')"""
# A plugin's setting: each member sees only their own topics there.
_HAS_PRIVATE_TOPICS = """SELECT category_id FROM category_custom_fields
    WHERE name = 'private_topics_enabled' AND value IN ('t', 'true')"""
_MODERATING = """SELECT group_id FROM category_moderation_groups WHERE category_id = ?1
    UNION SELECT reviewable_by_group_id FROM categories WHERE id = ?1"""


class Categories:
    def __init__(
        self, backup: Backup, keys: Keys, topics: Topics, site_rules: rules.WritingRules
    ) -> None:
        self._backup, self._keys, self._topics, self._site = backup, keys, topics, site_rules
        self._members_of, self._all_members = cache(site_rules.members_of), site_rules.all_members
        self._with_approval = set(backup.column(_HAS_APPROVAL))
        self._with_private_topics = set(backup.column(_HAS_PRIVATE_TOPICS))
        # "Uncategorized" exists on every site, and most never use it.
        query = """SELECT * FROM categories WHERE id <> ? OR id IN (SELECT category_id FROM topics)
            ORDER BY position, id"""
        unused = int(backup.setting("uncategorized_category_id") or 0)
        self._rows = {row["id"]: row for row in backup.rows(query, unused)}
        self.notes: list[str] = []
        self.forums = [self._forum(row) for row in self._rows.values()]
        self.groups = list(self._groups())
        staff = {STAFF, MEMBERS, EVERYONE}
        if read_only := [
            f'"{forum.title}"'
            for forum in self.forums
            if staff & {*forum.readers} and not staff & {*forum.writers, *(forum.repliers or ())}
        ]:
            self.notes.append(f"Staff can edit posts where they only read: {', '.join(read_only)}.")

    def _groups(self) -> Iterator[records.Group]:
        """Discourse's own only where a forum needs them."""
        used = {key for f in self.forums for key in (*f.readers, *f.writers, *(f.repliers or ()))}
        for row in self._backup.rows("SELECT * FROM groups ORDER BY id"):
            key = self._keys.of("group", row["id"])
            is_automatic = row["automatic"] or row["id"] in (
                rules.EVERYONE,
                *STAFF_GROUPS,
                *rules.TRUST_LEVELS,
            )
            if key in used or not is_automatic:
                yield records.Group(key, row["name"], row["full_name"] or "")
            if key in used and is_automatic:
                self.notes.append(f'Nobody joins the group "{row["name"]}" by themselves any more.')

    def _forum(self, row: sqlite3.Row) -> records.Forum:
        number, parent = row["id"], self._rows.get(row["parent_category_id"])
        readers, title = self._readers(number), emojis.in_line(row["name"])
        if number in self._with_private_topics:
            self.notes.append(f'Only admins read "{title}", whose topics were private.')
        if parent and self._members(readers) - self._members(self._readers(parent["id"])):
            self.notes.append(
                f'Only those who may read "{parent["name"]}" read "{title}" below it.'
            )
        repliers, writers = self._allowed(number, _REPLY), self._starters(number)
        description = html.unescape(nh3.clean(row["description"] or "", tags=set()))
        slugs = [_slug(self._rows[above]) for above in reversed(self._ancestry(number))]
        return records.Forum(
            self._keys.of("category", number),
            title,
            readers=[EVERYONE] if self._is_public(number) else self._names(readers),
            writers=self._names(writers),
            repliers=None if repliers == writers else self._names(repliers),
            description=emojis.in_line(description.strip()),
            parent=self._keys.of("category", parent["id"]) if parent else None,
            moderators=[self._keys.person(person) for person in sorted(self._moderators(row))],
            needs_approval=number in self._with_approval or bool(self._site.approvals),
            addresses=[
                f"/c/{number}",
                "/c/" + "/".join(slugs),
                *self._topics.permalinks("category_id", number),
            ],
        )

    def _ancestry(self, number: int) -> list[int]:
        """From the category itself upwards."""
        line: list[int] = []
        while number in self._rows and number not in line:
            line.append(number)
            number = self._rows[number]["parent_category_id"]
        return line

    def _allowed(self, number: int, permission: int) -> set[int]:
        query = "SELECT group_id, permission_type FROM category_groups WHERE category_id = ?"
        granted = self._backup.pairs(query, number) or {rules.EVERYONE: _FULL}
        groups = {
            group for group, level in granted.items() if level in range(_FULL, permission + 1)
        }
        # Discourse looks for a reader among a group's rows, and "everyone" has none.
        return groups - {rules.EVERYONE} if self._rows[number]["read_restricted"] else groups

    def _readers(self, number: int) -> set[int]:
        return set() if number in self._with_private_topics else self._allowed(number, _READ)

    def _is_public(self, number: int) -> bool:
        return rules.EVERYONE in self._readers(number)

    def _starters(self, number: int) -> set[int]:
        """Starting a topic took both the category's permission and the site's."""
        groups, allowed = self._allowed(number, _FULL), self._site.starters
        if allowed & self._all_members:
            return groups
        if groups & self._all_members:
            return allowed
        return {group for group in groups if self._members_of(group) <= self._members(allowed)}

    def _moderators(self, row: sqlite3.Row) -> set[int]:
        """Here they also write in it, and moderate all below it, which there they may not have."""
        if not self._backup.is_on(
            "enable_category_group_moderation", "enable_category_group_review"
        ):
            return set()

        def of(number: int) -> set[int]:
            groups = set(self._backup.column(_MODERATING, number)) - {None}
            needed = (
                groups,
                self._readers(number),
                self._allowed(number, _FULL),
                self._site.starters,
            )
            return set.intersection(*map(self._members, needed))

        kept = named = self._members(set(self._backup.column(_MODERATING, row["id"])) - {None})
        for number in self._rows if named else ():
            if row["id"] in self._ancestry(number):
                kept = kept & of(number)
        if kept != named:
            self.notes.append(
                f'Moderators of "{row["name"]}" who are none here, since they did not write and'
                f" moderate in it and all below it: {len(named - kept):,}."
            )
        return kept

    def _names(self, groups: set[int]) -> list[str]:
        """Admins may do everything, and need no name."""
        if groups & self._all_members:
            return [MEMBERS]
        own = sorted(groups.difference(STAFF_GROUPS))
        staff = [STAFF] if groups & {rules.MODERATORS, rules.STAFF} else []
        return staff + [self._keys.of("group", group) for group in own]

    def _members(self, groups: set[int]) -> set[int]:
        return set().union(*map(self._members_of, groups))


def _slug(row: sqlite3.Row) -> str:
    return unquote(row["slug"] or f"{row['id']}-category")
