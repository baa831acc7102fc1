"""What is stored about one member. Each column's name becomes a key of the export."""

from readmark.models.database import Sql
from readmark.models.tables.content import State
from readmark.models.tables.reading import Target

# Others' titles are left out: the member may no longer be allowed to read them.
SECTIONS = {
    "groups": Sql("SELECT group_name AS name FROM membership WHERE member_id = :id ORDER BY id"),
    "sessions": Sql("""
        SELECT user_agent, created_at, used_at FROM session WHERE member_id = :id
        ORDER BY created_at"""),
    "topics": Sql("""
        SELECT id AS topic_id, CASE WHEN forum_id IN :readable THEN title END AS title, created_at
        FROM topic WHERE author_id = :id ORDER BY id"""),
    "posts": Sql(f"""
        SELECT id AS post_id, topic_id, body, created_at, edited_at,
            CASE state WHEN {State.VISIBLE} THEN 'visible' WHEN {State.WAITING} THEN 'waiting'
                ELSE 'deleted' END AS state
        FROM post WHERE author_id = :id ORDER BY id"""),
    "revisions": Sql("""
        SELECT r.post_id, r.body, r.replaced_at FROM post_revision r JOIN post p ON p.id = r.post_id
        WHERE p.author_id = :id ORDER BY r.id"""),
    "messages": Sql("""
        SELECT id AS message_id, conversation_id, body, position AS created_at
        FROM message WHERE author_id = :id AND NOT is_deleted ORDER BY id"""),
    "reports": Sql("""
        SELECT post_id, reason, created_at FROM report WHERE reporter_id = :id ORDER BY id"""),
    "ignores": Sql(f"""
        SELECT CASE kind WHEN {Target.AUTHOR} THEN target_id END AS author_id,
            CASE kind WHEN {Target.TOPIC} THEN target_id END AS topic_id,
            CASE kind WHEN {Target.FORUM} THEN target_id END AS forum_id, created_at
        FROM ignored WHERE marker_id = :marker_id ORDER BY id"""),
    "reads": Sql("""
        SELECT c.topic_id, p.id AS post_id
        FROM read_cursor c LEFT JOIN post p ON p.position = c.position
        WHERE c.marker_id = :marker_id ORDER BY c.topic_id"""),
}
