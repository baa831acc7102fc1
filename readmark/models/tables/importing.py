"""What imports remember, so that a later one adds only what is new, and old links hold."""

from enum import IntEnum

from tortoise import fields
from tortoise.indexes import PartialIndex
from tortoise.models import Model

from readmark.models.lifecycle import Lifecycle, Run, Untouched


class Origin(Model):
    # Its kind, a space, and the source's key.
    key = fields.CharField(max_length=200, primary_key=True)
    # What it became here, or zero.
    target_id = fields.BigIntField()
    # JSON: what the source said last. A later backup changes only what differs from this.
    stated = fields.TextField()

    lifecycle = Lifecycle(
        erasure=Run("""DELETE FROM origin WHERE key IN (
            SELECT 'account ' || import_key FROM author WHERE id = :id
            UNION SELECT 'choices ' || import_key FROM author WHERE id = :id)"""),
        export=Untouched("It repeats what was imported."),
        pruning=Untouched("A later backup may come at any time."),
    )

    class Meta:
        table = "origin"


class LeadsTo(IntEnum):
    FORUM = 1
    TOPIC = 2
    POST = 3
    PERSON = 4
    CONVERSATION = 5
    UPLOAD = 6


class OldAddress(Model):
    id = fields.BigIntField(primary_key=True)
    # Without percent-encoding.
    path = fields.TextField()
    # Which imported site had it. They are numbered from 1, and the first wins a request.
    site = fields.IntField()
    kind = fields.SmallIntField()
    target_id = fields.BigIntField()

    lifecycle = Lifecycle(
        erasure=Run(
            f"DELETE FROM old_address WHERE kind = {LeadsTo.PERSON} AND target_id = :id",
            # A topic's other addresses may spell out its title.
            f"""DELETE FROM old_address WHERE kind = {LeadsTo.TOPIC}
                AND target_id IN (SELECT id FROM topic WHERE title_author_id = :id)
                AND rtrim(path, '0123456789') <> '/t/'""",
        ),
        export=Untouched("It repeats what was imported."),
        pruning=Untouched("Old links are followed for years."),
    )

    class Meta:
        table = "old_address"
        unique_together = [("path", "site")]
        indexes = [
            PartialIndex(
                fields=["target_id"],
                condition={"kind": kind.value},
                name=f"old_address_of_{kind.name.lower()}",
            )
            for kind in (LeadsTo.PERSON, LeadsTo.TOPIC)
        ]
