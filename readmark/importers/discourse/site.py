"""What holds for the whole site: its identity, and who may read it and join it."""

import hashlib
from typing import NamedTuple

from readmark.importers import records
from readmark.importers.discourse.backup import Backup
from readmark.services.base.site_settings import Registration

# Each is the last of something that the site goes on recording.
_LATEST = """SELECT max(at) FROM (SELECT max(created_at) AS at FROM posts
    UNION ALL SELECT max(created_at) FROM users UNION ALL SELECT max(last_seen_at) FROM users)"""


class Keys(NamedTuple):
    site: str

    @classmethod
    def for_backup(cls, backup: Backup) -> "Keys":
        """A site may change its name and address, but not when its system user was made."""
        made = backup.value("SELECT created_at FROM users ORDER BY id <> -1, id")
        return cls("discourse-" + hashlib.sha256(str(made).encode()).hexdigest()[:10])

    def of(self, kind: str, number: int) -> str:
        return f"{self.site}:{kind}:{number}"

    def person(self, user_id: int | None) -> str:
        """The posts of deleted users have none."""
        return f"{self.site}:user:{user_id or 0}"


def uses_connect(backup: Backup) -> bool:
    return backup.is_on("enable_discourse_connect", "enable_sso")


def takes_passwords(backup: Backup) -> bool:
    return not uses_connect(backup) and not backup.is_off("enable_local_logins")


def base_url(backup: Backup) -> str:
    url = backup.value("SELECT value FROM backup_metadata WHERE name = 'base_url'")
    host = backup.setting("force_hostname")
    return str(url or (f"https://{host}" if host else "")).rstrip("/")


def registration(backup: Backup) -> tuple[Registration, str]:
    """The nearest that is no more open, and why."""
    closed = {
        "took no new members": backup.is_off("allow_new_registrations"),
        "had its members log in elsewhere": not takes_passwords(backup),
    }
    invited = {
        "was by invitation": backup.is_on("invite_only"),
        "approved each new member": backup.is_on("must_approve_users"),
        "asked for an invitation code": backup.setting("invite_code"),
        "took only some mail domains": backup.setting(
            "allowed_email_domains", "email_domains_whitelist"
        ),
        # There it took a confirmed address to read, and here a new member reads at once.
        "was for members only": backup.is_on("login_required"),
    }
    for mode, reasons in (Registration.CLOSED, closed), (Registration.INVITATION, invited):
        if reason := next((reason for reason, holds in reasons.items() if holds), None):
            return mode, reason
    return Registration.OPEN, ""


def site(backup: Backup, keys: Keys) -> records.Site:
    return records.Site(
        keys.site,
        taken_at=backup.value(_LATEST),
        name=backup.setting("title") or "",
        description=backup.setting("site_description") or "",
        language=(backup.setting("default_locale") or "").replace("_", "-"),
        is_login_only=backup.is_on("login_required"),
        registration=registration(backup)[0],
    )
