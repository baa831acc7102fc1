from tortoise import fields
from tortoise.models import Model


class Report(Model):
    id = fields.BigIntField(primary_key=True)
    post_id = fields.BigIntField()
    reporter_id = fields.BigIntField(db_index=True)
    reason = fields.TextField()
    created_at = fields.BigIntField()
    resolved_at = fields.BigIntField(null=True, db_index=True)

    class Meta:
        table = "report"
        unique_together = [("post_id", "reporter_id")]


class AuditEntry(Model):
    id = fields.BigIntField(primary_key=True)
    actor_id = fields.BigIntField()
    action = fields.CharField(max_length=40)
    created_at = fields.BigIntField()
    # What it was done to. The entry is shown only to those who moderate the forum.
    forum_id = fields.BigIntField(null=True)
    topic_id = fields.BigIntField(null=True)
    post_id = fields.BigIntField(null=True)
    author_id = fields.BigIntField(null=True)
    detail = fields.TextField()

    class Meta:
        table = "audit_entry"
