"""Writes small backups as Discourse does."""

import gzip
import hashlib
import io
import tarfile
from datetime import UTC, datetime, timedelta

from readmark.importers.discourse import links
from tests.support.people import PASSWORD

BASE_URL = "https://old.example.org"
EVERYONE, ADMINS, MODERATORS, STAFF, TRUST_LEVEL_0, TRUST_LEVEL_2 = 0, 1, 2, 3, 10, 12
FULL, REPLY, READ = 1, 2, 3
MUTED, WATCHING = 0, 3
SMALL_ACTION, WHISPER = 3, 4

_START = datetime.now(UTC).replace(tzinfo=None, microsecond=0) - timedelta(days=10)
_SALT = "c0ffee" * 5

# The tables that every backup has, with their columns.
_TABLES = {
    "categories": "id name slug description position parent_category_id read_restricted",
    "category_groups": "category_id group_id permission_type",
    "category_users": "user_id category_id notification_level",
    "group_users": "group_id user_id",
    "groups": "id name automatic",
    "post_actions": "post_id user_id post_action_type_id created_at deleted_at",
    "posts": """id user_id topic_id post_number raw created_at deleted_at post_type hidden
        user_deleted""",
    "site_settings": "name value",
    "topic_allowed_groups": "topic_id group_id",
    "topic_allowed_users": "topic_id user_id",
    "topic_users": "user_id topic_id last_read_post_number notification_level",
    "topics": """id title slug category_id archetype created_at deleted_at visible closed archived
        pinned_at""",
    "uploads": "id user_id original_filename url sha1 created_at",
    "user_emails": "user_id email primary",
    "user_passwords": "user_id password_hash password_salt password_algorithm password_expired_at",
    "users": "id username created_at active admin moderator approved staged suspended_till",
}


def at(minutes):
    """Counted from ten days ago."""
    return _START + timedelta(minutes=minutes)


def hashed(password=PASSWORD, rounds=10):
    digest = hashlib.pbkdf2_hmac("sha256", password.encode(), _SALT.encode(), rounds).hex()
    return digest, _SALT, f"$pbkdf2-sha256$i={rounds},l=32$"


class Backup:
    """Starts with the system user and the public category 1. Posts are a minute apart."""

    def __init__(self, **settings):
        self.columns = {table: columns.split() for table, columns in _TABLES.items()}
        self.rows = {table: [] for table in _TABLES}
        self.files = {}
        self.add("backup_metadata", name="base_url", value=BASE_URL)
        for name, value in settings.items():
            self.add("site_settings", name=name, value=value)
        names = {EVERYONE: "everyone", STAFF: "staff", TRUST_LEVEL_2: "trust_level_2"}
        for number, name in names.items():
            self.add("groups", id=number, name=name, automatic=True)
        self.user("system", id=-1, admin=True, created_at=at(-1000))
        self.category("General")

    def add(self, table, **row):
        """Returns the row's id."""
        rows, columns = self.rows.setdefault(table, []), self.columns.setdefault(table, [])
        row = {"id": max([0, *(earlier["id"] for earlier in rows)]) + 1, **row}
        columns += [name for name in row if name not in columns]
        rows.append(row)
        return row["id"]

    def change(self, table, number, **values):
        next(row for row in self.rows[table] if row["id"] == number).update(values)
        self.columns[table] += [name for name in values if name not in self.columns[table]]

    def drop(self, table, column=None):
        if column:
            self.columns[table].remove(column)
        else:
            del self.columns[table]

    def user(self, name, email=None, groups=(), **row):
        usual = dict.fromkeys(("admin", "moderator", "approved", "staged"), False)
        usual |= {"username": name, "created_at": at(0), "active": True}
        user = self.add("users", **usual | row)
        self.add("user_emails", user_id=user, email=email or f"{name}@example.org", primary=True)
        password = zip(
            ("password_hash", "password_salt", "password_algorithm"), hashed(), strict=True
        )
        self.add("user_passwords", user_id=user, **dict(password))
        for group in groups:
            self.add("group_users", group_id=group, user_id=user)
        return user

    def group(self, name):
        return self.add("groups", id=40 + len(self.rows["groups"]), name=name, automatic=False)

    def category(self, name, permissions=None, **row):
        is_restricted = permissions is not None and EVERYONE not in permissions
        usual = {"name": name, "slug": name.lower(), "read_restricted": is_restricted}
        category = self.add("categories", **usual | row)
        for group, level in (permissions or {}).items():
            self.add("category_groups", category_id=category, group_id=group, permission_type=level)
        return category

    def topic(self, title, user, raw="An opening post", **row):
        usual = {"title": title, "slug": title.lower().replace(" ", "-"), "category_id": 1}
        usual |= {"archetype": "regular", "created_at": self._next_time(), "visible": True}
        topic = self.add("topics", **usual | {"closed": False, "archived": False} | row)
        self.post(topic, user, raw)
        return topic

    def post(self, topic, user, raw="A reply", **row):
        number = 1 + sum(post["topic_id"] == topic for post in self.rows["posts"])
        usual = {"topic_id": topic, "user_id": user, "raw": raw, "post_number": number}
        usual |= {"created_at": self._next_time(), "post_type": 1}
        return self.add("posts", **usual | {"hidden": False, "user_deleted": False} | row)

    @property
    def last_post(self):
        return self.rows["posts"][-1]["id"]

    def conversation(self, title, users, raw="A message", groups=(), **row):
        topic = self.topic(
            title, users[0], raw, archetype="private_message", category_id=None, **row
        )
        for user in users:
            self.add("topic_allowed_users", topic_id=topic, user_id=user)
        for group in groups:
            self.add("topic_allowed_groups", topic_id=topic, group_id=group)
        return topic

    def read(self, user, topic, through=None, level=1):
        read = {"last_read_post_number": through, "notification_level": level}
        self.add("topic_users", user_id=user, topic_id=topic, **read)

    def like(self, user, post, **row):
        self.add(
            "post_actions", **{"user_id": user, "post_id": post, "post_action_type_id": 2} | row
        )

    def upload(self, user, name, content, folder="/uploads/default", **row):
        """Returns what a post links to."""
        sha1, extension = hashlib.sha1(content).hexdigest(), name.rpartition(".")[2]
        path = f"original/1X/{sha1}.{extension}"
        self.files[f"uploads/default/{path}"] = content
        facts = {"original_filename": name, "url": f"{folder}/{path}", "created_at": at(0)}
        self.add("uploads", user_id=user, sha1=sha1, **facts, **row)
        return f"upload://{links.short_address(sha1).rpartition('/')[2]}.{extension}"

    def sql(self):
        lines = ["-- Dumped by pg_dump version 15.8", "SET client_encoding = 'UTF8';"]
        for table, columns in self.columns.items():
            quoted = (f'"{c}"' if c in ("primary", "position") else c for c in columns)
            lines.append(f"COPY public.{table} ({', '.join(quoted)}) FROM stdin;")
            lines += ["\t".join(_value(row.get(c)) for c in columns) for row in self.rows[table]]
            lines.append("\\.\n")
        return "\n".join([*lines, "-- PostgreSQL database dump complete\n"]).encode()

    def tar(self, *more_entries, folder=""):
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for name, content in {"dump.sql.gz": gzip.compress(self.sql()), **self.files}.items():
                entry = tarfile.TarInfo(folder + name)
                entry.size = len(content)
                tar.addfile(entry, io.BytesIO(content))
            for entry in more_entries:
                tar.addfile(entry)
        return archive.getvalue()

    def write(self, path):
        path.write_bytes(gzip.compress(self.sql() if path.name.endswith(".sql.gz") else self.tar()))
        return path

    def _next_time(self):
        return at(len(self.rows["posts"]) + 1)


def _value(value):
    if value is None:
        return r"\N"
    if isinstance(value, bool):
        return "t" if value else "f"
    return str(value).translate({92: r"\\", 10: r"\n", 13: r"\r", 9: r"\t"})
