from typing import NamedTuple

from readmark.models.database import Row, Sql
from readmark.models.sql.authors import AuthorRow
from readmark.models.sql.pages import HIGHEST, Pages
from readmark.models.sql.uploads import avatar_of
from readmark.models.tables.content import State


class PostRow(NamedTuple):
    id: int
    topic_id: int
    position: int | None
    state: int
    created_at: int
    edited_at: int | None
    version: int
    deleted_by_moderator: bool
    client_key: str | None
    body: str
    body_html: str
    author_id: int
    author_name: str
    author_kind: int
    # Of its topic, read in the same statement so that a move or a merge cannot come between.
    forum_id: int
    topic_state: int
    topic_revision: int
    topic_is_locked: bool
    opening_post_id: int

    @property
    def author(self) -> AuthorRow:
        return AuthorRow(self.author_id, self.author_name, self.author_kind)

    @property
    def opens_topic(self) -> bool:
        return self.id == self.opening_post_id


class PagedPost(NamedTuple):
    """With what saves a page of posts two more statements."""

    row: PostRow
    avatar_id: int | None
    has_reactions: bool

    @classmethod
    def of(cls, row: Row) -> "PagedPost":
        return cls(PostRow._make(row[:-2]), row[-2], bool(row[-1]))


class RevisionRow(NamedTuple):
    editor_id: int
    replaced_at: int
    body: str


class DeletionRow(NamedTuple):
    at: int
    by_id: int | None
    reason: str | None


COLUMNS = """
    p.id, p.topic_id, p.position, p.state, p.created_at, p.edited_at, p.version,
    p.deleted_by_moderator, p.client_key, p.body, p.body_html, p.author_id, a.name, a.kind,
    t.forum_id, t.state, t.revision, t.is_locked, t.opening_post_id"""
JOINS = "JOIN topic t ON t.id = p.topic_id JOIN author a ON a.id = p.author_id"
SELECT = f"SELECT {COLUMNS} FROM post p {JOINS}"

BY_ID = Sql(f"{SELECT} WHERE p.id IN :ids")

BY_CLIENT_KEY = Sql(f"""
    SELECT {COLUMNS}, t.title, p.client_digest FROM post p {JOINS}
    WHERE p.author_id = :author_id AND p.client_key = :client_key""")

DELETIONS = Sql(f"""
    SELECT id, deleted_at, deleted_by_id, deletion_reason FROM post
    WHERE id IN :ids AND state = {State.DELETED}""")

UNPUBLISHED = Sql(f"""
    {SELECT} WHERE p.author_id = :author_id AND p.position IS NULL AND p.id < :before
      AND (p.state = {State.WAITING} OR p.deleted_by_moderator) AND t.forum_id IN :readable
      AND (t.state <> {State.DELETED} OR p.id = t.opening_post_id)
    ORDER BY p.id DESC LIMIT :size""")

WAITING_AUTHORS = Sql(f"""
    SELECT DISTINCT topic_id, author_id FROM post
    WHERE topic_id IN :ids AND state = {State.WAITING}""")

WAITING_IN_TOPICS = Sql(f"""
    {SELECT} WHERE p.id IN (
      SELECT id FROM (
        SELECT w.id, row_number() OVER (PARTITION BY w.topic_id ORDER BY w.id) AS place
        FROM post w JOIN topic wt ON wt.id = w.topic_id
        WHERE w.topic_id IN :ids AND w.state = {State.WAITING}
          AND (w.author_id = :author_id OR wt.forum_id IN :moderated)) numbered
      WHERE place <= :most)
    ORDER BY p.id""")


def in_topics(prefix: str = "", more_columns: str = "", joins: str = JOINS, at: str = "") -> Pages:
    """Takes `:now`, and its rows are `PagedPost`s.

    With a position `at`, its pages start `:lead` posts before that, or at the first post.
    """
    has_reactions = "(SELECT 1 FROM reaction WHERE post_id = p.id LIMIT 1)"
    low = f"""COALESCE((
        SELECT position FROM post
        WHERE topic_id = parent.id AND state = {State.VISIBLE} AND position < {at}
        ORDER BY position DESC LIMIT 1 OFFSET :lead), {-HIGHEST})"""
    return Pages(
        table="post",
        alias="p",
        parent="topic_id",
        key=("position",),
        prefix=prefix,
        columns=f"{COLUMNS}, {avatar_of('a')}, {has_reactions}{more_columns}",
        where=f"p.state = {State.VISIBLE}",
        joins=joins,
        low=low if at else "",
    )


IN_TOPICS = in_topics()
IN_TOPICS_WITH_LEAD = in_topics(at="parent.low0 + 1")

REVISIONS = Pages(
    table="post_revision",
    alias="r",
    parent="post_id",
    key=("id",),
    descending=True,
    columns="r.editor_id, r.replaced_at, r.body",
)

DROP_OLD_REVISIONS = Sql("""
    DELETE FROM post_revision WHERE post_id = :post_id AND id <= (
        SELECT id FROM post_revision WHERE post_id = :post_id
        ORDER BY id DESC LIMIT 1 OFFSET :kept)""")

PUBLISH = Sql(f"""
    UPDATE post SET position = :position, state = {State.VISIBLE}, deleted_at = NULL
    WHERE id = :id""")
