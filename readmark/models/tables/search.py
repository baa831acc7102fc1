from tortoise import fields
from tortoise.models import Model


class SearchEntry(Model):
    # The id of its post, whatever that post's state. `models.search_index` indexes the words.
    id = fields.BigIntField(primary_key=True, generated=False)
    words = fields.TextField()

    class Meta:
        table = "search_entry"
