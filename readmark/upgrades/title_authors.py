"""Who wrote each title. It was not stored, so for merged and split topics it is inferred.

Where the traces do not tell, the title is its first poster's. So is one that was renamed: its
earlier words are not known, and erasure must not miss them.
"""

from readmark.models.database import Sql
from readmark.models.sql.pages import HIGHEST
from readmark.models.tables.content import ERASED_TITLE, State, Topic
from readmark.models.tables.moderation import AuditEntry
from readmark.models.tables.people import AuthorKind
from readmark.services.content.made_up import ERASED_TEXT

FORMAT = 2

_FIRST_POSTERS = Sql("UPDATE topic SET title_author_id = author_id")

_RENAMERS = Sql("""
    UPDATE topic SET renamed_by_id = entry.actor_id FROM audit_entry entry
    WHERE entry.topic_id = topic.id AND entry.id IN (
        SELECT max(id) FROM audit_entry WHERE action = 'renameTopic' GROUP BY topic_id)""")

_CAME_BY_MERGE = f"SELECT opening_post_id FROM topic WHERE state = {State.MERGED}"

# Whoever opens a topic is its first watcher. Their post may since have been put behind an older
# one by a merge, or split off into a later topic.
_FIRST_WATCHERS = Sql(f"""
    UPDATE topic SET title_author_id = w.watcher_id FROM watch w
    WHERE w.id IN (SELECT min(id) FROM watch GROUP BY topic_id) AND w.topic_id = topic.id AND CASE
        WHEN topic.revision > 0 AND topic.opening_post_id IN ({_CAME_BY_MERGE}) THEN EXISTS (
            SELECT 1 FROM post p WHERE p.topic_id = topic.id AND p.author_id = w.watcher_id)
        WHEN topic.id IN (SELECT topic_id FROM audit_entry WHERE action = 'splitTopic')
        THEN EXISTS (
            SELECT 1 FROM topic part WHERE part.id > topic.id AND part.author_id = w.watcher_id
              AND part.created_at < topic.created_at)
        ELSE FALSE END""")

# A split's topic is the last to have been added whose first post is older than the split. A later
# import or merge can make another look so, and then nothing is concluded.
_MADE_BY_SPLIT = Sql(f"""
    SELECT t.id, p.import_key IS NULL AND (t.revision = 0 OR p.id NOT IN ({_CAME_BY_MERGE}))
    FROM topic t JOIN post p ON p.id = t.opening_post_id
    WHERE t.id > :old_id AND t.id < :below AND t.created_at < :at ORDER BY t.id DESC LIMIT 1""")

_NUMBER_ERASED = Sql(f"""
    UPDATE topic SET title = {ERASED_TITLE}
    WHERE title = :text
      AND author_id IN (SELECT id FROM author WHERE kind = {AuthorKind.ERASED})""")


async def run() -> None:
    for statement in _FIRST_POSTERS, _RENAMERS, _FIRST_WATCHERS:
        await statement.run()
    below = HIGHEST
    for split in await AuditEntry.filter(action="splitTopic").order_by("-id"):
        row = await _MADE_BY_SPLIT.row(old_id=split.topic_id, below=below, at=split.created_at)
        if row and row[1]:
            below = row[0]
            await Topic.filter(id=row[0]).update(title_author_id=split.actor_id)
    await _NUMBER_ERASED.run(text=ERASED_TEXT)
