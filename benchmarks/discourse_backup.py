"""Writes a large backup as Discourse would: `python -m benchmarks.discourse_backup FILE POSTS`."""

import gzip
import hashlib
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

PASSWORD = "moving day"
POSTS_PER_TOPIC = 10
# Every 50th topic is a private message, so the forums get 98% of the posts.
TOPICS_PER_MESSAGE = 50
CATEGORIES = 20
YEARS = 5
NULL = r"\N"
# A real row of posts has 52 columns, which all have to be split.
OTHER_COLUMNS = 39


def write_backup(path: Path, posts: int, members: int) -> Path:
    """A `.sql.gz` that ends today. Its members are `member1`, an admin, and so on."""
    with gzip.open(path, "wt", compresslevel=1, encoding="utf-8") as file:
        for table, columns, rows in _Site(posts, members).tables():
            file.write(f"COPY public.{table} ({', '.join(columns.split())}) FROM stdin;\n")
            file.writelines("\t".join(map(str, row)) + "\n" for row in rows)
            file.write("\\.\n\n")
    return path


class _Site:
    def __init__(self, posts, members):
        self.random, self.members = Random(1), members
        self.topics = range(1, posts // POSTS_PER_TOPIC + 1)
        self.messages = self.topics[TOPICS_PER_MESSAGE - 1 :: TOPICS_PER_MESSAGE]
        self.post_ids = range(1, len(self.topics) * POSTS_PER_TOPIC + 1)
        self.start = datetime.now(UTC).replace(tzinfo=None) - timedelta(days=365 * YEARS, hours=1)
        self.sentences = [self.words(self.random.randint(6, 18)) + "." for _ in range(50_000)]

    def words(self, count):
        return " ".join(f"word{int(50_000 ** self.random.random())}" for _ in range(count))

    def member(self):
        """A few write most."""
        return int(self.members ** self.random.random())

    def time(self, post_id):
        return self.start + timedelta(days=365 * YEARS * post_id / len(self.post_ids))

    def place(self, post_id):
        """Its topic and number. Up to 100 topics go on at a time."""
        batch, within = divmod(post_id - 1, 100 * POSTS_PER_TOPIC)
        number, topic = divmod(within, min(100, len(self.topics) - 100 * batch))
        return 100 * batch + topic + 1, number + 1

    def pair(self, topic):
        return topic % self.members + 1, (topic + 1) % self.members + 1

    def raw(self, topic, number):
        random = self.random
        lengths = random.choices((1, 2, 3), k=random.choice((1, 1, 2, 2, 3, 4)))
        parts = [" ".join(random.choices(self.sentences, k=length)) for length in lengths]
        sentence = random.choice(self.sentences)
        if number > 1 and random.random() < 0.12:
            source = f"member{self.member()}, post:{number - 1}, topic:{topic}"
            parts.insert(0, rf'[quote="{source}"]\n{sentence}\n[/quote]')
        for share, addition in (
            (0.15, " :slight_smile:"),
            (0.10, f" @member{self.member()}"),
            (0.10, f" **{sentence}**"),
            (0.08, f" https://example.org/{topic}"),
            (0.03, f" https://forum.example.org/t/a-topic/{random.choice(self.topics)}/2"),
            (0.05, rf"\n\n- {sentence}\n- `{sentence}`"),
            (0.03, rf"\n\n```\n{sentence}\n```"),
        ):
            if random.random() < share:
                parts[-1] += addition
        return r"\n\n".join(parts)

    def post_rows(self):
        others = "\t".join("0" * OTHER_COLUMNS)
        for post_id in self.post_ids:
            topic, number = self.place(post_id)
            author = self.pair(topic)[number % 2] if topic in self.messages else self.member()
            raw, time = self.raw(topic, number), self.time(post_id)
            cooked = f"<p>{raw}</p>"
            yield (
                post_id,
                author,
                topic,
                number,
                raw,
                cooked,
                time,
                time,
                1,
                NULL,
                1,
                "f\tf",
                others,
            )

    def topic_rows(self):
        for topic in self.topics:
            kind = (topic % CATEGORIES + 1, "regular")
            if topic in self.messages:
                kind = (NULL, "private_message")
            time = self.time((topic - 1) // 100 * 100 * POSTS_PER_TOPIC)
            yield topic, self.words(7), f"topic-{topic}", *kind, 1, time, NULL, "t\tf\tf", NULL

    def reads(self):
        """Ten readers for each topic, of whom some watch and a few have muted it."""
        for topic in self.topics:
            readers = {self.member() for _ in range(10)}
            for member in set(self.pair(topic)) if topic in self.messages else readers:
                level = self.random.choices((0, 1, 2, 3), (0.2, 60, 35, 5))[0]
                yield member, topic, self.random.randint(1, POSTS_PER_TOPIC), level

    def likes(self):
        for post_id in self.post_ids[::4]:
            for member in {self.member(), self.member()}:
                yield post_id, member, 2, NULL

    def user_rows(self):
        salt = "5a" * 16
        hashed = hashlib.pbkdf2_hmac("sha256", PASSWORD.encode(), salt.encode(), 64_000).hex()
        for n in range(1, self.members + 1):
            rights = "t" if n == 1 else "f", "f", "t", "t", 1, NULL
            yield n, f"member{n}", self.start, *rights, hashed, salt

    def tables(self):
        """In pg_dump's order, which is the alphabet's."""
        members = range(1, self.members + 1)
        others = " ".join(f"other_{n}" for n in range(OTHER_COLUMNS))
        yield "backup_metadata", "name value", [("base_url", "https://forum.example.org")]
        yield (
            "categories",
            "id name slug description position parent_category_id read_restricted",
            [(n, f"Forum {n}", f"forum-{n}", "", n, NULL, "f") for n in range(1, CATEGORIES + 1)],
        )
        yield "category_groups", "category_id group_id permission_type", []
        yield "category_users", "user_id category_id notification_level", []
        yield "group_users", "group_id user_id", ((41, n) for n in members[::10])
        yield "groups", "id name", [(0, "everyone"), (41, "helpers")]
        yield "post_actions", "post_id user_id post_action_type_id deleted_at", self.likes()
        yield (
            "posts",
            "id user_id topic_id post_number raw cooked created_at last_version_at version"
            f" deleted_at post_type hidden user_deleted {others}",
            self.post_rows(),
        )
        yield "site_settings", "name value", [("title", "A large forum")]
        yield "topic_allowed_groups", "topic_id group_id", []
        pairs = ((topic, member) for topic in self.messages for member in self.pair(topic))
        yield "topic_allowed_users", "topic_id user_id", pairs
        yield (
            "topic_users",
            "user_id topic_id last_read_post_number notification_level",
            self.reads(),
        )
        yield (
            "topics",
            "id title slug category_id archetype user_id created_at deleted_at visible closed"
            " archived pinned_at",
            self.topic_rows(),
        )
        yield "uploads", "id user_id original_filename url sha1 created_at", []
        emails = ((n, f"member{n}@example.org", "t") for n in members)
        yield "user_emails", 'user_id email "primary"', emails
        yield (
            "users",
            "id username created_at admin moderator active approved trust_level suspended_till"
            " password_hash salt",
            self.user_rows(),
        )


if __name__ == "__main__":
    count = int(sys.argv[2])
    write_backup(Path(sys.argv[1]), count, max(2, count // 50))
