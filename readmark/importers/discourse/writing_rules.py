"""The site's own rules for who may write what, which hold in every category."""

from collections.abc import Iterator

from readmark.importers.discourse.backup import Backup

EVERYONE, ADMINS, MODERATORS, STAFF, _LOGGED_IN = 0, 1, 2, 3, 5
TRUST_LEVELS = range(10, 15)

# Each names groups. Older versions have a lowest trust level instead, with this default.
_EARLIER = {
    "create_topic_allowed_groups": ("min_trust_to_create_topic", 0),
    "approve_unless_allowed_groups": ("approve_unless_trust_level", 0),
    "approve_new_topics_unless_allowed_groups": ("approve_new_topics_unless_trust_level", 0),
    "personal_message_enabled_groups": ("min_trust_to_send_messages", 1),
}
_WITHOUT_EQUAL = """skip_review_media_groups review_media_unless_trust_level
    post_links_allowed_groups min_trust_to_post_links embedded_media_post_allowed_groups
    min_trust_to_post_embedded_media edit_post_allowed_groups min_trust_to_edit_post"""
_REFUSING_MESSAGES = """SELECT count(*) FROM member JOIN user_options ON user_id = id
    WHERE NOT allow_private_messages OR enable_allowed_pm_users"""


class WritingRules:
    def __init__(self, backup: Backup) -> None:
        self._backup = backup
        # The groups that every member is in.
        self.all_members = {EVERYONE, TRUST_LEVELS[0]}
        if backup.value("SELECT automatic FROM groups WHERE id = ?", _LOGGED_IN):
            self.all_members.add(_LOGGED_IN)
        self.starters = self._groups("create_topic_allowed_groups")
        self._senders = self._groups("personal_message_enabled_groups")
        if backup.is_off("enable_personal_messages"):
            self._senders = {STAFF}
        at_first = TRUST_LEVELS[: self._number("default_trust_level") + 1]
        self.newcomers_send_messages = bool(self._senders & {*self.all_members, *at_first})
        # The settings by which someone's posts waited for approval.
        self.approvals = [
            name
            for name in _EARLIER
            if name.startswith("approve") and not self._groups(name) & self.all_members
        ] + ["approve_post_count"] * bool(self._number("approve_post_count"))

    def members_of(self, group: int) -> frozenset[int]:
        if group in self.all_members:
            return frozenset(self._backup.column("SELECT id FROM member"))
        query = "SELECT id FROM member JOIN group_users ON user_id = id WHERE group_id = ?"
        return frozenset(self._backup.column(query, group))

    def notes(self) -> Iterator[str]:
        if self.approvals:
            yield (
                "Posts wait for approval in every forum, because some did on the site"
                f" ({', '.join(self.approvals)}). Turn that off in the forums that need none."
            )
        if barred := self.members_of(EVERYONE).difference(*map(self.members_of, self._senders)):
            yield f"Members who could start no conversation, and can here: {len(barred):,}."
        if refusing := self._backup.value(_REFUSING_MESSAGES):
            yield f"Members who refused messages, and get them here: {refusing:,}."
        if names := [n for n in _WITHOUT_EQUAL.split() if self._backup.setting(n) is not None]:
            yield f"These settings have no equal here: {', '.join(names)}."

    def _groups(self, name: str) -> set[int]:
        """Staff are exempt from each."""
        if (listed := self._backup.setting(name)) is not None:
            return {STAFF, *(int(group) for group in listed.split("|") if group.isdecimal())}
        return {STAFF, TRUST_LEVELS[0] + self._number(*_EARLIER[name])}

    def _number(self, name: str, default: int = 0) -> int:
        value = self._backup.setting(name) or ""
        return int(value) if value.isdecimal() else default
