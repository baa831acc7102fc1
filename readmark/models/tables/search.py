from tortoise import fields
from tortoise.models import Model

from readmark.models.lifecycle import (
    NOBODYS,
    DoneBy,
    Lifecycle,
    Untouched,
)


class SearchEntry(Model):
    # The id of its post, whatever that post's state. `models.search_index` indexes the words.
    id = fields.BigIntField(primary_key=True, generated=False)
    words = fields.TextField()

    lifecycle = Lifecycle(
        erasure=DoneBy("writes.indexing.follow"),
        export=Untouched("It repeats the posts."),
        pruning=Untouched("It stays with its post."),
    )

    class Meta:
        table = "search_entry"


class SearchState(Model):
    """Without its one row, the index is current and has English and Russian stems alone."""

    id = fields.IntField(primary_key=True, generated=False)
    # The language whose stems new entries also get, or empty.
    language = fields.TextField(default="")
    # Entries with lower ids are yet to be written anew.
    stale_below = fields.BigIntField(default=0)
    # Those may be of format 1, which has no stems, keeps no order of words and has C++ as C.
    is_upgrading = fields.BooleanField(default=False)

    lifecycle = Lifecycle(
        erasure=NOBODYS,
        export=NOBODYS,
        pruning=Untouched("It has one row."),
    )

    class Meta:
        table = "search_state"
