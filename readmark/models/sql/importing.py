from typing import NamedTuple

from readmark.models.database import Sql
from readmark.models.tables.content import State


class ImportedPost(NamedTuple):
    key: str
    id: int
    edited_at: int | None
    was_changed_here: bool
    topic_id: int
    forum_id: int


POSTS = Sql(f"""
    SELECT p.import_key, p.id, p.edited_at,
        p.state <> {State.VISIBLE} OR EXISTS (SELECT 1 FROM post_revision r WHERE r.post_id = p.id),
        p.topic_id, (SELECT forum_id FROM topic WHERE id = p.topic_id)
    FROM post p WHERE p.import_key IN :keys""")

AUTHOR_KEYS_OF_POSTS = Sql("""
    SELECT (SELECT import_key FROM author WHERE id = p.author_id)
    FROM post p WHERE p.import_key IN :keys""")

AUTHORS = Sql("SELECT import_key, id, name FROM author WHERE import_key IN :keys")

# For each range of positions, the first that is free.
NEXT_POSITIONS = Sql("""
    SELECT r.low, COALESCE((
        SELECT max(position) + 1 FROM post WHERE position >= r.low AND position < r.high), r.low)
    FROM ROWS(:ranges AS low, high) r""")

# PostgreSQL keeps a plan that it made for small tables until they are analysed again.
ANALYSE = Sql("ANALYZE (SKIP_LOCKED) post, topic, author", sqlite="")
