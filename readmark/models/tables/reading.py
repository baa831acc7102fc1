from enum import IntEnum

from tortoise import fields
from tortoise.models import Model

from readmark.core import clock
from readmark.models.lifecycle import (
    WITH_MARKER,
    DoneBy,
    Expires,
    Lifecycle,
    Section,
    Untouched,
)

GUEST_READS_KEPT = 7 * clock.DAY


class Marker(Model):
    # Random, because a guest has one long before there is a row.
    id = fields.BigIntField(primary_key=True, generated=False)
    is_member = fields.BooleanField(default=False)
    author_id = fields.BigIntField(null=True, db_index=True)
    # Posts up to this position are not new.
    floor = fields.BigIntField()
    # The floor in a guest's credential, which is all that is left once the row is removed.
    first_floor = fields.BigIntField()
    version = fields.BigIntField(default=0)
    previous_version = fields.BigIntField(default=0)
    seen_at = fields.BigIntField(db_index=True)
    # An import made it, and it is kept however long its member takes to log in.
    awaits_login = fields.BooleanField(default=False, db_default=False)
    # When compaction should next look at it. Null while there is nothing to gain.
    compact_at = fields.BigIntField(null=True, db_index=True)

    lifecycle = Lifecycle(
        erasure=WITH_MARKER,
        export=Untouched("The reads say what it means."),
        pruning=DoneBy("upkeep.pruning.prune"),
    )

    class Meta:
        table = "marker"


class ReadCursor(Model):
    id = fields.BigIntField(primary_key=True)
    marker_id = fields.BigIntField()
    topic_id = fields.BigIntField(db_index=True)
    # The topic has been read up to and including this position.
    position = fields.BigIntField(db_index=True)

    lifecycle = Lifecycle(
        erasure=WITH_MARKER,
        export=Section(
            "reads",
            """SELECT c.topic_id, p.id AS post_id
            FROM read_cursor c LEFT JOIN post p ON p.position = c.position
            WHERE c.marker_id = :marker_id ORDER BY c.topic_id""",
        ),
        pruning=Expires("position", None, "cursors"),
        of_markers="marker_id IN :ids",
    )

    class Meta:
        table = "read_cursor"
        unique_together = [("marker_id", "topic_id")]


class UnreadMark(Model):
    id = fields.BigIntField(primary_key=True)
    marker_id = fields.BigIntField()
    topic_id = fields.BigIntField(db_index=True)
    # Posts past this position are unread, whatever the floor and the cursor say.
    threshold = fields.BigIntField()
    # The marker's version at markUnread: it dates the mark, and tells late tokens.
    version = fields.BigIntField(db_index=True)

    lifecycle = Lifecycle(
        erasure=WITH_MARKER,
        export=Untouched("It only takes back reads."),
        pruning=Expires("version", None, "cursors"),
        of_markers="marker_id IN :ids",
    )

    class Meta:
        table = "unread_mark"
        unique_together = [("marker_id", "topic_id", "version")]


class GuestRead(Model):
    # What a guest reported through markRead, kept apart for logIn.
    id = fields.BigIntField(primary_key=True)
    marker_id = fields.BigIntField()
    topic_id = fields.BigIntField(db_index=True)
    # The posts from here to `position`. A plain token's range starts before every post.
    first_position = fields.BigIntField(db_default=-(2**63))
    position = fields.BigIntField()
    read_at = fields.BigIntField(db_index=True)

    lifecycle = Lifecycle(
        erasure=WITH_MARKER,
        export=Untouched("Members have none."),
        pruning=Expires("read_at", GUEST_READS_KEPT, "cursors"),
        of_markers="marker_id IN :ids",
    )

    class Meta:
        table = "guest_read"
        unique_together = [("marker_id", "topic_id", "position")]


class Target(IntEnum):
    AUTHOR = 1
    TOPIC = 2
    FORUM = 3


class Ignore(Model):
    id = fields.BigIntField(primary_key=True)
    marker_id = fields.BigIntField()
    kind = fields.SmallIntField()
    target_id = fields.BigIntField()
    created_at = fields.BigIntField()

    lifecycle = Lifecycle(
        erasure=WITH_MARKER,
        export=Section(
            "ignores",
            f"""SELECT CASE kind WHEN {Target.AUTHOR} THEN target_id END AS author_id,
                CASE kind WHEN {Target.TOPIC} THEN target_id END AS topic_id,
                CASE kind WHEN {Target.FORUM} THEN target_id END AS forum_id, created_at
            FROM ignored WHERE marker_id = :marker_id ORDER BY id""",
        ),
        pruning=WITH_MARKER,
        # A member's last as long as the account.
        of_markers="""marker_id IN :ids
            AND NOT EXISTS (SELECT 1 FROM member WHERE member.marker_id = ignored.marker_id)""",
    )

    class Meta:
        table = "ignored"
        unique_together = [("marker_id", "kind", "target_id")]
