from enum import IntEnum

from tortoise import fields
from tortoise.indexes import Index, PartialIndex
from tortoise.models import Model

from readmark.models.lifecycle import (
    DoneBy,
    Lifecycle,
    Run,
    Section,
    Untouched,
)


class State(IntEnum):
    WAITING = 0
    VISIBLE = 1
    DELETED = 2
    MERGED = 3
    # Stored by an import that is not whole yet: there for nobody.
    INCOMING = 4


_VISIBLE = {"state": State.VISIBLE.value}
_WAITING = {"state": State.WAITING.value}
_DELETED = {"state": State.DELETED.value}

# With its number, so that rows can be told apart.
ERASED_TITLE = "CAST(:text AS TEXT) || ' #' || id"

_FOR_GOOD = Untouched("It is what the forum is for, and a deleted one can be restored.")


class Forum(Model):
    id = fields.BigIntField(primary_key=True)
    parent_id = fields.BigIntField(null=True)
    title = fields.TextField()
    description = fields.TextField(default="")
    rank = fields.IntField(default=0)
    # JSON lists: three of group names, and one of member ids.
    readers = fields.TextField(default='["everyone"]')
    writers = fields.TextField(default='["members"]')
    # Null: the writers, whoever they come to be.
    repliers = fields.TextField(null=True)
    moderators = fields.TextField(default="[]")
    needs_approval = fields.BooleanField(default=False)
    allows_embedding = fields.BooleanField(default=False, db_default=False)
    # Deleted, or still being imported: there for nobody.
    is_hidden = fields.BooleanField(default=False)
    import_key = fields.CharField(max_length=200, null=True, unique=True)
    client_key = fields.CharField(max_length=200, null=True)
    client_digest = fields.TextField(null=True)

    lifecycle = Lifecycle(
        erasure=DoneBy("accounts.erasure.erase"),
        export=Untouched("Its moderators are public."),
        pruning=Untouched("Only admins add one, and a deleted one's topics still name it."),
    )

    class Meta:
        table = "forum"


class Topic(Model):
    id = fields.BigIntField(primary_key=True)
    forum_id = fields.BigIntField()
    title = fields.TextField()
    # Whose words the title is. After a merge, a split or a deletion that need not be `author_id`.
    title_author_id = fields.BigIntField(null=True)
    renamed_by_id = fields.BigIntField(null=True)
    state = fields.SmallIntField()
    deleted_at = fields.BigIntField(null=True)
    # 0 or 1, as wide as the other columns of the key that lists are paged by.
    pinned = fields.BigIntField(default=0, db_default=0)
    is_locked = fields.BooleanField(default=False, db_default=False)
    merged_into_id = fields.BigIntField(null=True)
    # Raised when posts arrive by a merge, which earlier read tokens did not cover.
    revision = fields.IntField(default=0, db_default=0)

    # The rest repeats what the posts say, for lists. `sql.topics.RECOUNT` derives it.
    opening_post_id = fields.BigIntField(default=0)
    author_id = fields.BigIntField()
    created_at = fields.BigIntField()
    first_position = fields.BigIntField(default=0)
    last_position = fields.BigIntField(default=0)
    last_post_at = fields.BigIntField()
    last_author_id = fields.BigIntField()
    post_count = fields.IntField(default=0)

    lifecycle = Lifecycle(
        erasure=Run(f"UPDATE topic SET title = {ERASED_TITLE} WHERE title_author_id = :id"),
        # The member may no longer be allowed to read what a moderator made of a title.
        export=Section(
            "topics",
            f"""SELECT id AS topic_id, CASE WHEN COALESCE(renamed_by_id, :id) = :id
                OR forum_id IN :readable THEN title END AS title, created_at
            FROM topic WHERE title_author_id = :id AND state <> {State.INCOMING} ORDER BY id""",
        ),
        pruning=_FOR_GOOD,
    )

    class Meta:
        table = "topic"
        indexes = [
            PartialIndex(
                fields=["forum_id", "pinned", "last_position", "id"],
                condition=_VISIBLE,
                name="topic_in_forum",
            ),
            PartialIndex(fields=["last_position"], condition=_VISIBLE, name="topic_by_activity"),
        ]


class Post(Model):
    id = fields.BigIntField(primary_key=True)
    topic_id = fields.BigIntField(db_index=True)
    author_id = fields.BigIntField()
    # Null until it first becomes visible. Negative for an imported post.
    position = fields.BigIntField(null=True, unique=True)
    state = fields.SmallIntField()
    created_at = fields.BigIntField()
    edited_at = fields.BigIntField(null=True)
    version = fields.IntField(default=1, db_default=1)
    # Who made this version.
    editor_id = fields.BigIntField(null=True)
    deleted_at = fields.BigIntField(null=True)
    deleted_by_id = fields.BigIntField(null=True)
    deletion_reason = fields.TextField(null=True)
    # Its author cannot undo that.
    deleted_by_moderator = fields.BooleanField(default=False, db_default=False)
    client_key = fields.CharField(max_length=200, null=True)
    client_digest = fields.TextField(null=True)
    import_key = fields.CharField(max_length=200, null=True, unique=True)
    # Of its text at the source, which tells a later import whether that has changed.
    import_digest = fields.BigIntField(null=True)
    # The key of the topic that it came with, which tells whether its source has moved it since.
    import_topic_key = fields.TextField(null=True)
    # Of a comment that joined a waiting topic, in case the first one is turned down.
    spare_title = fields.TextField(null=True)
    body = fields.TextField()
    body_html = fields.TextField()

    lifecycle = Lifecycle(
        erasure=Run("""UPDATE post SET body = :text, body_html = :html, client_key = NULL,
                client_digest = NULL, deletion_reason = NULL, spare_title = NULL,
                import_digest = NULL, version = version + 1, editor_id = :id
            WHERE author_id = :id"""),
        export=Section(
            "posts",
            f"""SELECT id AS post_id, topic_id, body, created_at, edited_at,
                CASE state WHEN {State.VISIBLE} THEN 'visible' WHEN {State.WAITING} THEN 'waiting'
                    ELSE 'deleted' END AS state
            FROM post WHERE author_id = :id AND state <> {State.INCOMING} ORDER BY id""",
        ),
        pruning=_FOR_GOOD,
    )

    class Meta:
        table = "post"
        unique_together = [("author_id", "client_key")]
        indexes = [
            # New posts are counted from this index alone.
            PartialIndex(
                fields=["topic_id", "position", "author_id"],
                condition=_VISIBLE,
                name="post_in_topic",
            ),
            Index(fields=["author_id", "position"], name="post_by_author"),
            PartialIndex(fields=["id"], condition=_WAITING, name="post_waiting"),
            PartialIndex(fields=["deleted_at", "id"], condition=_DELETED, name="post_deleted"),
        ]


class PostRevision(Model):
    id = fields.BigIntField(primary_key=True)
    post_id = fields.BigIntField(db_index=True)
    editor_id = fields.BigIntField()
    replaced_at = fields.BigIntField()
    # The text from before the edit.
    body = fields.TextField()

    lifecycle = Lifecycle(
        erasure=Run(
            "DELETE FROM post_revision WHERE post_id IN (SELECT id FROM post WHERE author_id = :id)"
        ),
        export=Section(
            "revisions",
            """SELECT r.post_id, r.body, r.replaced_at
            FROM post_revision r JOIN post p ON p.id = r.post_id
            WHERE p.author_id = :id ORDER BY r.id""",
        ),
        pruning=DoneBy("posts.revising.edit_post"),
    )

    class Meta:
        table = "post_revision"
