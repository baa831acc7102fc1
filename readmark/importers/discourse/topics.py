"""Topics and their posts, and which of them must not be shown."""

import sqlite3
from collections.abc import Iterator
from itertools import chain
from urllib.parse import unquote

from readmark.core import clock
from readmark.importers import records
from readmark.importers.discourse import emojis, links
from readmark.importers.discourse.backup import Backup
from readmark.importers.discourse.bodies import Text
from readmark.importers.discourse.site import Keys
from readmark.importers.discourse.uploads import Uploads

WITHDRAWN = "*This post was withdrawn.*"

_LIKE, _HEART = 2, "❤️"
_RAW_HTML = 2
_ALWAYS_SHOWN = 0

_ARRANGE = f"""
    CREATE INDEX posts_in_order ON posts (topic_id, post_number, created_at);
    CREATE INDEX likes ON post_actions (post_id, user_id, created_at)
        WHERE post_action_type_id = {_LIKE} AND deleted_at IS NULL;
    CREATE INDEX polls_by_post ON polls (post_id);
    CREATE INDEX options_by_poll ON poll_options (poll_id);
    CREATE INDEX votes_by_option ON poll_votes (poll_option_id);
    CREATE INDEX permalinks_by_topic ON permalinks (topic_id);
    CREATE INDEX permalinks_by_post ON permalinks (post_id);
    CREATE TABLE withdrawn_topic (id INTEGER PRIMARY KEY, what);
    CREATE TABLE withdrawn_post (id INTEGER PRIMARY KEY, topic_id, what);
    INSERT INTO withdrawn_post SELECT id, topic_id, CASE
        WHEN post_type = 4 THEN 'whispers'
        WHEN post_type NOT IN (1, 2) THEN 'automatic notices'
        WHEN deleted_at IS NOT NULL OR user_deleted THEN 'deleted posts'
        WHEN hidden THEN 'hidden posts' END AS what
    FROM posts WHERE what IS NOT NULL"""
_WITHDRAW_TOPICS = """INSERT INTO withdrawn_topic SELECT id, CASE
        WHEN deleted_at IS NOT NULL THEN
            iif(archetype = 'private_message', 'deleted conversations', 'deleted topics')
        WHEN archetype = 'private_message' THEN NULL
        WHEN visible IS NOT 1 THEN 'unlisted topics'
        WHEN id IN (SELECT topic_id FROM shared_drafts) OR category_id = ? THEN 'shared drafts'
        WHEN archetype NOT IN ('regular', 'banner') OR category_id IS NULL
            OR category_id NOT IN (SELECT id FROM categories) THEN 'topics in no category'
        WHEN NOT EXISTS (SELECT 1 FROM posts p WHERE topic_id = topics.id
            AND p.id NOT IN (SELECT id FROM withdrawn_post)) THEN 'topics with no post to show'
        END AS what
    FROM topics WHERE what IS NOT NULL"""
_FORUM_TOPICS = """CREATE TABLE forum_topic (id INTEGER PRIMARY KEY, opening_id, last_at);
    INSERT INTO forum_topic SELECT t.id,
        (SELECT id FROM posts WHERE topic_id = t.id ORDER BY post_number),
        max(p.created_at)
    FROM topics t JOIN posts p ON p.topic_id = t.id
    WHERE archetype <> 'private_message' AND t.id NOT IN (SELECT id FROM withdrawn_topic)
    GROUP BY t.id"""
_LEFT_OUT = """SELECT what, count(*) FROM withdrawn_topic GROUP BY 1
    UNION ALL SELECT what, count(*) FROM withdrawn_post
        WHERE topic_id NOT IN (SELECT id FROM withdrawn_topic) GROUP BY 1
    UNION ALL SELECT 'posts whose topic is missing', count(*) FROM posts
        WHERE topic_id NOT IN (SELECT id FROM topics)
    UNION ALL SELECT 'permalinks to tags and other sites', count(*) FROM permalinks
        WHERE coalesce(topic_id, post_id, category_id, user_id) IS NULL"""
_TOPICS = """SELECT t.*, f.id IS NULL AS is_withdrawn
    FROM topics t LEFT JOIN forum_topic f USING (id) ORDER BY t.created_at, t.id"""
POSTS = """SELECT id, post_number, user_id, created_at, iif(version > 1, last_version_at, NULL),
        raw, cook_method, id IN (SELECT id FROM withdrawn_post)
    FROM posts WHERE topic_id = ? ORDER BY post_number"""
_LIKES = f"""SELECT post_id, a.user_id, coalesce(a.created_at, p.created_at)
    FROM posts p JOIN post_actions a ON post_id = p.id
    WHERE topic_id = ? AND post_action_type_id = {_LIKE} AND a.deleted_at IS NULL"""
_VOTES = f"""SELECT name, coalesce(anonymous_votes, 0)
        + (SELECT count(*) FROM poll_votes WHERE poll_option_id = o.id)
    FROM polls p JOIN poll_options o ON poll_id = p.id
    WHERE post_id = ? AND results = {_ALWAYS_SHOWN} ORDER BY o.id"""


class Topics:
    def __init__(self, backup: Backup, keys: Keys, uploads: Uploads) -> None:
        self._backup, self._keys, self._uploads = backup, keys, uploads
        backup.run(_ARRANGE)
        backup.rows(_WITHDRAW_TOPICS, backup.setting("shared_drafts_category"))
        backup.run(_FORUM_TOPICS)
        backup.left_out.update(backup.pairs(_LEFT_OUT))
        self._has_permalinks = bool(backup.value("SELECT 1 FROM permalinks"))
        self._has_votes = backup.has_table("poll_votes")
        self.post_count: int = backup.value(
            "SELECT count(*) FROM posts WHERE topic_id IN (SELECT id FROM topics)"
        )

    def posts(self) -> Iterator[records.Post]:
        for topic in self._backup.rows(_TOPICS):
            rows = self._backup.rows(POSTS, topic["id"])
            if not (opening := next(rows, None)):
                continue
            record = self._topic(topic, self._keys.of("post", opening["id"]))
            if topic["is_withdrawn"]:
                # An earlier backup may have had them in a forum, even if they are messages now.
                for post_id, number, user_id, at, *_ in chain([opening], rows):
                    key, author = self._keys.of("post", post_id), self._keys.person(user_id)
                    yield records.Post(key, record, number, author, at, "", is_withdrawn=True)
            else:
                yield from self._posts_of(topic["id"], record, chain([opening], rows))

    def text(self, raw: str, cook_method: int | None, post_id: int, topic_id: int) -> Text | str:
        """With all that converting it would have to look up."""
        is_html, has_poll = cook_method == _RAW_HTML, self._has_votes and "[poll" in raw
        if not (is_html or has_poll or "upload" in raw or "X/" in raw):
            return raw
        votes: dict[str, list[int]] = {}
        for name, count in self._backup.rows(_VOTES, post_id) if has_poll else ():
            votes.setdefault(name, []).append(count)
        return self._uploads.in_text(raw, topic_id)._replace(is_html=is_html, votes=votes)

    def permalinks(self, column: str, number: int) -> list[str]:
        if not self._has_permalinks:
            return []
        # One that names a post and its topic leads to the post.
        is_meant = "TRUE" if column == "post_id" else "post_id IS NULL"
        query = f"SELECT url FROM permalinks WHERE {column} = ? AND {is_meant}"
        return ["/" + unquote(url).lstrip("/") for url in self._backup.column(query, number)]

    def _topic(self, row: sqlite3.Row, key: str) -> records.Topic:
        slug = unquote(row["slug"] or "")
        addresses = [links.topic(row["id"]), *self.permalinks("topic_id", row["id"])]
        # "topic" is the slug of every title that gives none.
        if slug not in ("", "topic") and not slug.isdecimal():
            addresses.append(links.topic(slug))
        pin_has_ended = row["pinned_until"] and row["pinned_until"] <= clock.now()
        return records.Topic(
            key,
            self._keys.of("category", row["category_id"]),
            emojis.in_line(row["title"]),
            is_pinned=row["pinned_at"] is not None and not pin_has_ended,
            is_locked=bool(row["closed"] or row["archived"]),
            addresses=() if row["is_withdrawn"] else addresses,
        )

    def _posts_of(
        self, topic_id: int, topic: records.Topic, rows: Iterator[sqlite3.Row]
    ) -> Iterator[records.Post]:
        person, likes = self._keys.person, dict[int, list[records.Reaction]]()
        for post_id, user_id, at in self._backup.rows(_LIKES, topic_id):
            likes.setdefault(post_id, []).append(records.Reaction(person(user_id), _HEART, at))
        for post_id, number, user_id, at, edited_at, raw, cook_method, is_withdrawn in rows:
            key, author = self._keys.of("post", post_id), person(user_id)
            addresses = [links.topic(topic_id, number)] if number > 1 else []
            addresses += self.permalinks("post_id", post_id)
            if not is_withdrawn:
                text, liked = self.text(raw, cook_method, post_id, topic_id), likes.get(post_id, ())
                lacks_files = isinstance(text, Text) and text.lacks_files
                yield records.Post(
                    key,
                    topic,
                    number,
                    author,
                    at,
                    text,
                    edited_at,
                    reactions=liked,
                    addresses=addresses,
                    lacks_files=lacks_files,
                )
            elif key == topic.key:
                # Its replies were still shown.
                yield records.Post(key, topic, number, author, at, WITHDRAWN, edited_at)
            else:
                yield records.Post(key, topic, number, author, at, "", is_withdrawn=True)
