from tortoise import fields
from tortoise.models import Model


class Participant(Model):
    id = fields.BigIntField(primary_key=True)
    conversation_id = fields.BigIntField()
    member_id = fields.BigIntField(db_index=True)
    left_at = fields.BigIntField(null=True)

    class Meta:
        table = "participant"
        unique_together = [("conversation_id", "member_id")]
