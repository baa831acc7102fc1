"""Private messages, as conversations among those who could read them."""

from collections.abc import Iterator

from readmark.core import limits
from readmark.importers import records
from readmark.importers.discourse import links, tags
from readmark.importers.discourse.backup import Backup
from readmark.importers.discourse.bodies import Text
from readmark.importers.discourse.categories import STAFF_GROUPS
from readmark.importers.discourse.site import Keys
from readmark.importers.discourse.topics import POSTS, Topics

_ARRANGE = """CREATE INDEX allowed_users ON topic_allowed_users (topic_id);
    CREATE INDEX allowed_groups ON topic_allowed_groups (topic_id);
    CREATE INDEX users_by_group ON group_users (group_id)"""
_PRIVATE = "FROM topics t WHERE archetype = 'private_message'"
# One who left has no row, and could no longer read it. The staff's inbox is among the rights that
# a second factor guarded. Where there are too many, those who were named or have read it stay.
_PARTICIPANTS = f"""SELECT user_id,
        coalesce((SELECT through FROM read WHERE topic_id = ?1 AND user_id = a.user_id), 0)
            AS through
    FROM (SELECT user_id, TRUE AS is_named FROM topic_allowed_users WHERE topic_id = ?1
        UNION ALL SELECT user_id, FALSE FROM topic_allowed_groups JOIN group_users USING (group_id)
            JOIN member m ON m.id = user_id
            WHERE topic_id = ?1 AND NOT (has_second_factor AND group_id IN {STAFF_GROUPS})) a
    GROUP BY user_id ORDER BY max(is_named) DESC, through DESC, user_id"""
_BEFORE_JOINING = """SELECT coalesce(max(post_number), 0) FROM posts
    WHERE topic_id = ? AND created_at < (SELECT created_at FROM users WHERE id = ?)"""


class Messages:
    def __init__(self, backup: Backup, keys: Keys, topics: Topics) -> None:
        self._backup, self._keys, self._topics = backup, keys, topics
        backup.run(_ARRANGE)
        count = f"SELECT count(*) FROM posts WHERE topic_id IN (SELECT id {_PRIVATE})"
        self.count: int = backup.value(count)
        for topic_id in backup.column("SELECT DISTINCT topic_id FROM topic_allowed_groups"):
            beyond = len(backup.column(_PARTICIPANTS, topic_id)) - limits.PARTICIPANTS
            backup.left_out["places in conversations with a large group"] += max(0, beyond)

    def __iter__(self) -> Iterator[records.Message]:
        query = f"SELECT id, title, deleted_at {_PRIVATE} ORDER BY created_at, id"
        for topic_id, title, deleted_at in self._backup.rows(query):
            conversation = records.Conversation(
                self._keys.of("conversation", topic_id),
                list(self._participants(topic_id)),
                [links.topic(topic_id)],
            )
            # A conversation has no title here, so its first message carries it.
            heading = f"**{tags.literal(title.strip())}**\n\n" if title.strip() else ""
            for row in self._backup.rows(POSTS, topic_id):
                post_id, number, user_id, at, _, raw, cook_method, is_withdrawn = row
                key, author = self._keys.of("message", post_id), self._keys.person(user_id)
                if is_withdrawn or deleted_at:
                    yield records.Message(key, conversation, number, author, at, "", True)
                    continue
                text = self._topics.text(raw, cook_method, post_id, topic_id)
                if heading:
                    text = (Text(text) if isinstance(text, str) else text)._replace(heading=heading)
                    heading = ""
                yield records.Message(key, conversation, number, author, at, text)

    def _participants(self, topic_id: int) -> Iterator[records.Participant]:
        query = f"{_PARTICIPANTS} LIMIT {limits.PARTICIPANTS}"
        for user_id, through in self._backup.rows(query, topic_id):
            earlier = self._backup.value(_BEFORE_JOINING, topic_id, user_id)
            yield records.Participant(self._keys.person(user_id), max(through, earlier))
