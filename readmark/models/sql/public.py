"""Numbered pages of a topic, sitemaps and feeds."""

from readmark.models.database import Sql
from readmark.models.sql import posts
from readmark.models.sql.visibility import is_shown
from readmark.models.tables.content import State

_POSTS = f"FROM post WHERE topic_id = :topic_id AND state = {State.VISIBLE}"
_TOPICS = f"FROM topic WHERE state = {State.VISIBLE} AND forum_id IN :forums"

NTH_POSITION = Sql(f"SELECT position {_POSTS} ORDER BY position LIMIT 1 OFFSET :skipped")

POSTS_BEFORE = Sql(f"SELECT count(*) {_POSTS} AND position < :position")

# A topic stays in its part for good, so a crawler need fetch only the parts that have changed.
SITEMAP_PARTS = Sql(f"""
    SELECT (id - 1) / :size + 1 AS part, max(last_post_at) {_TOPICS} GROUP BY part ORDER BY part""")

# The sum keeps SQLite from reading whole forums by their index.
SITEMAP_PART = Sql(f"""
    SELECT id, title, last_post_at FROM topic
    WHERE id > :after AND id <= :through AND state = {State.VISIBLE} AND forum_id + 0 IN :forums
    ORDER BY id""")

NEWEST_OPENINGS = Sql(f"""
    SELECT {posts.COLUMNS}, t.title
    FROM (SELECT opening_post_id {_TOPICS} ORDER BY first_position DESC LIMIT :size) newest
    JOIN post p ON p.id = newest.opening_post_id {posts.JOINS}
    WHERE {is_shown()} ORDER BY p.position DESC""")
