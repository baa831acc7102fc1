from typing import NamedTuple

from readmark.models.database import Sql


class Choices(NamedTuple):
    notifications: bool = False
    message_text: bool = False
    digest_days: int = 0


class ItemRow(NamedTuple):
    id: int
    member_id: int
    post_id: int
    message_id: int
    due_at: int | None
    mailed_at: int | None


_CHOICES = ", ".join(Choices._fields)
_REACHABLE = (
    "mail_choice c JOIN member mb ON mb.id = c.member_id AND mb.confirmed_email IS NOT NULL"
)

CHOICES = Sql(f"SELECT member_id, {_CHOICES} FROM mail_choice WHERE member_id IN :ids")

ADD_CHOICE = Sql("INSERT INTO mail_choice (member_id) VALUES (:id) ON CONFLICT DO NOTHING")

RECIPIENT = Sql(f"""
    SELECT mb.email, mb.language, mb.browser_language, {_CHOICES}
    FROM {_REACHABLE} WHERE c.member_id = :id""")

QUEUE = Sql(f"""
    INSERT INTO mail_item (member_id, post_id, message_id, due_at)
    SELECT mb.id, CAST(:post_id AS BIGINT), CAST(:message_id AS BIGINT), CAST(:due_at AS BIGINT)
    FROM {_REACHABLE} WHERE c.member_id IN :ids AND c.notifications ORDER BY mb.id
    ON CONFLICT (member_id, post_id, message_id) DO NOTHING""")


def _is_due(column: str) -> str:
    """A time past `:latest` was set by a clock that was ahead."""
    return f"({column} <= :now OR {column} > :latest)"


_DUE_ITEMS = f"SELECT member_id FROM mail_item WHERE {_is_due('due_at')}"
_DUE_DIGESTS = f"SELECT member_id FROM mail_choice WHERE {_is_due('digest_due_at')}"

WHAT_IS_DUE = Sql(f"SELECT ({_DUE_ITEMS} LIMIT 1), ({_DUE_DIGESTS} LIMIT 1)")

# The lock on a member's choices keeps two processes from each making a mail of the same items.
LOCK_DUE_MEMBERS = Sql(f"""
    SELECT member_id FROM mail_choice WHERE member_id IN ({_DUE_ITEMS} LIMIT :size)
    FOR UPDATE SKIP LOCKED""")

LOCK_DUE_DIGESTS = Sql(f"{_DUE_DIGESTS} LIMIT :size FOR UPDATE SKIP LOCKED")

ITEMS = Sql(f"SELECT {', '.join(ItemRow._fields)} FROM mail_item WHERE member_id IN :ids")

DROP_ITEMS = Sql("DELETE FROM mail_item WHERE id IN :ids")

NOTE_MAILED = Sql("UPDATE mail_item SET due_at = NULL, mailed_at = :now WHERE id IN :ids")

POSTPONE_ITEMS = Sql("""
    UPDATE mail_item SET due_at = v.until FROM ROWS(:items AS item_id, until) v
    WHERE id = v.item_id""")

SCHEDULE_DIGESTS = Sql("""
    UPDATE mail_choice
    SET digest_due_at = CAST(:now AS BIGINT) + NULLIF(digest_days, 0) * CAST(:day AS BIGINT)
    WHERE member_id IN :ids""")
