from readmark.models.database import Sql
from readmark.models.sql import posts
from readmark.models.tables.content import State

_OWN_POSTS = "SELECT id FROM post WHERE author_id = :id"

# `:text` and `:html` stand in place of the member's words.
SCRUB = [
    Sql(statement)
    for statement in (
        f"DELETE FROM post_revision WHERE post_id IN ({_OWN_POSTS})",
        # Others' reports and moderators' notes may quote the member.
        f"DELETE FROM report WHERE reporter_id = :id OR post_id IN ({_OWN_POSTS})",
        "UPDATE audit_entry SET detail = '' WHERE author_id = :id",
        "UPDATE topic SET title = :text WHERE author_id = :id",
        "UPDATE post SET body = :text, body_html = :html, client_key = NULL WHERE author_id = :id",
        "DELETE FROM membership WHERE member_id = :id",
        "DELETE FROM account_link WHERE member_id = :id",
        "DELETE FROM member WHERE id = :id",
        "DELETE FROM ignored WHERE marker_id = :marker_id",
        "DELETE FROM marker WHERE id = :marker_id",
    )
]

POST_IDS = Sql(_OWN_POSTS)

UNDELETED_POSTS = Sql(f"{posts.SELECT} WHERE p.author_id = :id AND p.state <> {State.DELETED}")

SHARED_TOPICS = Sql("""
    SELECT t.id FROM topic t WHERE t.author_id = :id AND EXISTS (
        SELECT 1 FROM post p WHERE p.topic_id = t.id AND p.author_id <> :id)""")

FORUMS_WITH_REPORTS = Sql("""
    SELECT DISTINCT t.forum_id
    FROM report r JOIN post p ON p.id = r.post_id JOIN topic t ON t.id = p.topic_id
    WHERE r.resolved_at IS NULL AND (r.reporter_id = :id OR p.author_id = :id)""")
