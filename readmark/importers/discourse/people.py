"""Users: who becomes a member, how they log in, and what they follow and avoid."""

import re
import sqlite3
from collections.abc import Iterator

from readmark.core import clock
from readmark.core.sign_on import SignOnSettings
from readmark.importers import records
from readmark.importers.discourse import emojis, links, site
from readmark.importers.discourse.backup import Backup
from readmark.importers.discourse.site import Keys
from readmark.importers.discourse.topics import Topics
from readmark.importers.discourse.uploads import Uploads
from readmark.models.sql.pages import HIGHEST
from readmark.services.accounts import foreign_hashes

_MUTED, _WATCHING, _WATCHING_FIRST_POST = 0, 3, 4
_SUSPENSION, _SILENCE = 10, 30
# Discourse's "for ever" is 1,000 years.
_FOR_EVER = 100 * 365 * clock.DAY
_ALGORITHM = re.compile(r"\$pbkdf2-(\w+)\$i=(\d{1,9}),l=\d+\$")
# What all passwords had before each named its own.
_FIRST_ALGORITHM = "$pbkdf2-sha256$i=64000,l=32$"

_BY_USER = """user_emails user_passwords user_profiles user_options user_associated_accounts
    single_sign_on_records group_users category_users muted_users ignored_users permalinks"""
_ARRANGE = f"""
    {"".join(f"CREATE INDEX {t}_by_user ON {t} (user_id);" for t in _BY_USER.split())}
    CREATE INDEX followed ON topic_users (user_id, notification_level)
        WHERE notification_level IN ({_MUTED}, {_WATCHING});
    CREATE INDEX bans ON user_histories (target_user_id, action);
    UPDATE users SET email = coalesce(
        (SELECT e.email FROM user_emails e WHERE user_id = users.id AND "primary"), email);
    CREATE TABLE standing (id INTEGER PRIMARY KEY, obstacle, has_second_factor);
    CREATE VIEW member AS SELECT * FROM standing WHERE obstacle IS NULL"""
# A passkey, of type 1, stands in for the password and is no second factor.
_STANDING = """INSERT INTO standing SELECT id,
    CASE WHEN id < 1 THEN 'system users and bots'
        WHEN staged THEN 'staged users'
        WHEN email LIKE '%@anonymized.invalid' THEN 'anonymised users'
        WHEN id IN (SELECT user_id FROM anonymous_users) THEN 'anonymous identities'
        WHEN active IS NOT 1 THEN 'inactive users'
        WHEN ? AND approved IS NOT 1 AND admin IS NOT 1 THEN 'unapproved users' END,
    id IN (SELECT user_id FROM user_second_factors WHERE enabled
        UNION SELECT user_id FROM user_security_keys WHERE enabled AND factor_type <> 1)
    FROM users"""
_USERS = """SELECT u.*, s.obstacle, s.has_second_factor, p.bio_raw,
        o.hide_profile OR o.hide_profile_and_presence AS hides_profile
    FROM users u JOIN standing s USING (id)
    LEFT JOIN user_profiles p ON p.user_id = u.id LEFT JOIN user_options o ON o.user_id = u.id
    WHERE s.obstacle IS NULL OR u.id IN (SELECT user_id FROM posts) ORDER BY u.id"""


def arrange(backup: Backup) -> None:
    """Makes the view `member`, of those who may log in."""
    backup.run(_ARRANGE)
    backup.rows(_STANDING, backup.is_on("must_approve_users"))
    backup.run("UPDATE posts SET user_id = NULL WHERE user_id NOT IN (SELECT id FROM users)")


class People:
    def __init__(
        self, backup: Backup, keys: Keys, topics: Topics, uploads: Uploads, sign_on: SignOnSettings
    ) -> None:
        self._backup, self._keys, self._topics, self._uploads = backup, keys, topics, uploads
        self._now = clock.now()
        self._uses_connect = site.uses_connect(backup)
        self._takes_passwords = site.takes_passwords(backup)
        # Here anyone can read a profile.
        self._hides_profiles = any(
            map(backup.is_on, ("login_required", "hide_user_profiles_from_public"))
        )
        self._host = sign_on.host.name if sign_on.host else "host"
        self._issuers = {"google_oauth2": "https://accounts.google.com"}
        if document := backup.setting("openid_connect_discovery_document"):
            issuer = document.partition("/.well-known/")[0]
            # That address does not tell whether the issuer ends with a slash.
            self._issuers["oidc"] = issuer + "/" * (sign_on.oidc_issuer == f"{issuer}/")
        self.count: int = backup.value(f"SELECT count(*) FROM ({_USERS})")
        self._count_left_out()

    def __iter__(self) -> Iterator[records.Person]:
        for user in self._backup.rows(_USERS):
            key, name, joined_at = (
                self._keys.person(user["id"]),
                user["username"],
                user["created_at"],
            )
            addresses = [links.person(name), *self._topics.permalinks("user_id", user["id"])]
            account = None if user["obstacle"] else self._account(user)
            yield records.Person(
                key, name, joined_at, account, *self._ban(user), addresses=addresses
            )
        if self._backup.value("SELECT 1 FROM posts WHERE user_id IS NULL"):
            yield records.Person(self._keys.person(None), "deleted user", 0)

    def notes(self) -> Iterator[str]:
        def count(condition: str, *values: object) -> int:
            query = f"SELECT count(*) FROM users JOIN member USING (id) WHERE {condition}"
            return int(self._backup.value(query, *values))

        if silenced := count("silenced_till > ? OR blocked", self._now):
            yield f"Silenced members are banned until their silence ends: {silenced:,}."
        if guarded := count("has_second_factor"):
            yield f"Members who had a second factor, and need none here: {guarded:,}."
        if known := count("id IN (SELECT user_id FROM single_sign_on_records)"):
            yield f"Members whose DiscourseConnect id is now the sub of their JWT: {known:,}."
        if not self._takes_passwords:
            yield "The site took no passwords, so none came. Set up single sign-on for its members."

    def _account(self, user: sqlite3.Row) -> records.Account:
        def column(query: str, *values: object) -> list[int]:
            return self._backup.column(query, user["id"], *values)

        def topics(level: int) -> list[str]:
            query = f"""SELECT opening_id FROM topic_users JOIN forum_topic t ON t.id = topic_id
                WHERE user_id = ? AND notification_level IN ({_MUTED}, {_WATCHING})
                AND notification_level = ? ORDER BY t.id DESC"""
            return [self._keys.of("post", number) for number in column(query, level)]

        def forums(level: int) -> list[str]:
            query = """SELECT category_id FROM category_users
                WHERE user_id = ? AND notification_level = ?"""
            return [self._keys.of("category", number) for number in column(query, level)]

        groups = column("SELECT group_id FROM group_users WHERE user_id = ?")
        avoided = column(
            """SELECT muted_user_id FROM muted_users WHERE user_id = ?1
            UNION SELECT ignored_user_id FROM ignored_users
            WHERE user_id = ?1 AND (expiring_at IS NULL OR expiring_at > ?2)""",
            self._now,
        )
        is_hidden = self._hides_profiles or user["hides_profile"]
        # Nobody can ban an admin here.
        keeps_rights = not self._ban(user)[0]
        return records.Account(
            password_hash=self._password(user) if self._takes_passwords else None,
            email=user["email"],
            # An account becomes active by confirming its address.
            is_email_confirmed=bool(user["email"]),
            about="" if is_hidden else emojis.in_line(user["bio_raw"] or ""),
            avatar=self._uploads.address(user["uploaded_avatar_id"]),
            is_admin=bool(user["admin"]) and keeps_rights,
            is_staff=bool(user["moderator"]) and keeps_rights,
            had_second_factor=bool(user["has_second_factor"]),
            identities=list(self._identities(user["id"])),
            groups=[self._keys.of("group", number) for number in groups],
            ignored_people=[self._keys.person(number) for number in avoided],
            ignored_topics=topics(_MUTED),
            ignored_forums=forums(_MUTED),
            watched_topics=topics(_WATCHING),
            watched_forums=forums(_WATCHING),
        )

    def _password(self, user: sqlite3.Row) -> str | None:
        query = """SELECT password_hash, password_salt, password_algorithm, password_expired_at
            FROM user_passwords WHERE user_id = ? ORDER BY password_expired_at IS NOT NULL"""
        earlier = user["password_hash"], user["salt"], user["password_algorithm"], None
        digest, salt, algorithm, expired_at = next(self._backup.rows(query, user["id"]), earlier)
        found = _ALGORITHM.fullmatch(algorithm or _FIRST_ALGORITHM)
        if not (digest and salt and found) or expired_at:
            return None
        return foreign_hashes.pbkdf2(found[1], int(found[2]), salt.encode(), digest)

    def _identities(self, user_id: int) -> Iterator[records.Identity]:
        query = "SELECT external_id FROM single_sign_on_records WHERE user_id = ? LIMIT 1"
        for subject in self._backup.column(query, user_id):
            yield records.Identity(self._host, subject, manages=self._uses_connect)
        query = "SELECT provider_name, provider_uid FROM user_associated_accounts WHERE user_id = ?"
        for provider, subject in self._backup.rows(query, user_id):
            if provider in self._issuers:
                yield records.Identity(self._issuers[provider], subject, manages=False)

    def _ban(self, user: sqlite3.Row) -> tuple[int, str | None]:
        """A silenced user could read but not write, which only a ban comes near."""
        silence = HIGHEST if user["blocked"] else user["silenced_till"]
        until, action = max((user["suspended_till"] or 0, _SUSPENSION), (silence or 0, _SILENCE))
        if until <= self._now:
            return 0, None
        query = """SELECT details FROM user_histories WHERE target_user_id = ? AND action = ?
            ORDER BY rowid DESC"""
        # The message that was sent to them follows the reason.
        reason = (self._backup.value(query, user["id"], action) or "").partition("\n")[0]
        reason = reason or ("Suspended" if action == _SUSPENSION else "Silenced")
        return HIGHEST if until > self._now + _FOR_EVER else until, reason

    def _count_left_out(self) -> None:
        backup = self._backup
        query = "SELECT obstacle, count(*) FROM standing WHERE obstacle IS NOT NULL GROUP BY 1"
        for who, count in backup.rows(query):
            backup.left_out[f"logins of {who}"] += count
        query = "SELECT provider_name, count(*) FROM user_associated_accounts GROUP BY 1"
        for provider, count in backup.rows(query):
            backup.left_out[f"logins through {provider!r}"] += count * (
                provider not in self._issuers
            )
        backup.left_out["expired passwords"] += backup.value(
            "SELECT count(DISTINCT user_id) FROM user_passwords WHERE password_expired_at"
        )
        backup.left_out["watches of a category's first posts"] += backup.value(
            "SELECT count(*) FROM category_users WHERE notification_level = ?", _WATCHING_FIRST_POST
        )
        backup.left_out["profile texts that were not public"] += backup.value(
            """SELECT count(*) FROM user_profiles JOIN member ON id = user_id
            LEFT JOIN user_options USING (user_id)
            WHERE bio_raw <> '' AND (? OR hide_profile OR hide_profile_and_presence)""",
            self._hides_profiles,
        )
