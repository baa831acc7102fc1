"""How far each member has read each topic, or has dismissed it."""

from collections.abc import Iterator

from readmark.core import clock
from readmark.importers import records
from readmark.importers.discourse.backup import Backup
from readmark.importers.discourse.site import Keys

_UP_TO = "(SELECT max(post_number) FROM posts WHERE topic_id = {} AND created_at <= {})"
_ARRANGE = f"""
    CREATE TABLE read (topic_id INTEGER, user_id INTEGER, through,
        PRIMARY KEY (topic_id, user_id)) WITHOUT ROWID;
    INSERT INTO read SELECT topic_id, user_id, max(through) FROM (
        SELECT topic_id, user_id, last_read_post_number AS through FROM topic_users
        UNION ALL SELECT topic_id, user_id, {_UP_TO.format("d.topic_id", "d.created_at")}
        FROM dismissed_topic_users d)
    WHERE through > 0 AND topic_id IS NOT NULL AND user_id IN (SELECT id FROM member)
    GROUP BY 1, 2;
    CREATE TABLE dismissal (user_id INTEGER, category_id INTEGER, at)"""
# Before it had dismissed_topic_users, Discourse kept when a member last dismissed all the topics
# that they had not opened, on the site or in a category. The first is set on joining too.
_DISMISSALS = f"""INSERT INTO dismissal
    SELECT user_id, category_id, at FROM (
        SELECT user_id, NULL AS category_id, new_since AS at FROM user_stats
        UNION ALL SELECT user_id, category_id, last_seen_at FROM category_users)
    JOIN users u ON u.id = user_id WHERE at > u.created_at + {clock.MINUTE}"""
_READ = "SELECT user_id, through FROM read WHERE topic_id = ?1"
_DISMISSED = f"""SELECT d.user_id, max({_UP_TO.format("t.id", "d.at")})
    FROM topics t JOIN dismissal d
        ON d.at >= t.created_at AND coalesce(d.category_id, t.category_id) = t.category_id
    WHERE t.id = ?1 AND d.user_id NOT IN (SELECT user_id FROM read WHERE topic_id = ?1)
    GROUP BY 1"""


def arrange(backup: Backup) -> None:
    """Makes the table `read`."""
    backup.run(_ARRANGE)
    if not backup.has_table("dismissed_topic_users"):
        backup.run(_DISMISSALS)


def reads(backup: Backup, keys: Keys, since: int) -> Iterator[records.Read]:
    query = "SELECT id, opening_id FROM forum_topic WHERE last_at > ?"
    for topic_id, opening_id in backup.rows(query, since):
        topic = keys.of("post", opening_id)
        for user_id, through in backup.rows(f"{_READ} UNION ALL {_DISMISSED}", topic_id):
            if through:
                yield records.Read(keys.person(user_id), topic, through)
