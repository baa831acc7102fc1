from enum import IntEnum

from tortoise import fields
from tortoise.models import Model

from readmark.core import clock
from readmark.models.lifecycle import (
    NOBODYS,
    DoneBy,
    Expires,
    Lifecycle,
    Run,
    Section,
    Untouched,
)

SESSION_LIFE = 90 * clock.DAY


class AuthorKind(IntEnum):
    GUEST = 0
    MEMBER = 1
    IMPORTED = 2
    ERASED = 3


class Author(Model):
    id = fields.BigIntField(primary_key=True)
    name = fields.TextField()
    kind = fields.SmallIntField()
    # The `look_folded` of a name that a guest chose, which gives way when a member takes it.
    guest_key = fields.CharField(max_length=800, null=True, db_index=True)
    created_at = fields.BigIntField()
    # Not banned once this has passed. A ban without end holds the largest number.
    banned_until = fields.BigIntField(default=0, db_default=0)
    ban_reason = fields.TextField(null=True)
    import_key = fields.CharField(max_length=200, null=True, unique=True)

    lifecycle = Lifecycle(
        erasure=DoneBy("accounts.erasure.erase"),
        export=DoneBy("accounts.export.export"),
        pruning=Untouched("A guest gets one only by posting, and those posts bear its name."),
    )

    class Meta:
        table = "author"


class Member(Model):
    # The id of the member's author.
    id = fields.BigIntField(primary_key=True, generated=False)
    name_key = fields.CharField(max_length=800, unique=True)
    # `core.name_keys.Looks`. Not unique: members who registered before them may share one.
    look_as_typed = fields.CharField(max_length=200, null=True, db_index=True)
    look_folded = fields.CharField(max_length=200, null=True, db_index=True)
    # Null where nobody can log in with a password.
    password_hash = fields.TextField(null=True)
    # It outlives the marker's row, so that ignores do.
    marker_id = fields.BigIntField(unique=True)
    is_admin = fields.BooleanField(default=False, db_default=False)
    about = fields.TextField(default="", db_default="")
    email = fields.TextField(null=True)
    # The address in lower case, once it is confirmed. Not unique, or a refusal would reveal it.
    confirmed_email = fields.CharField(max_length=800, null=True, db_index=True)
    # It replaces the confirmed address once it is confirmed itself.
    pending_email = fields.TextField(null=True)
    # They registered when writing took a confirmed address.
    needs_address = fields.BooleanField(default=False, db_default=False)
    # Since when allowReadReceipts has been on. Null while it is off.
    receipts_since = fields.BigIntField(null=True)
    # The one that they chose, and the one that their browser last asked for.
    language = fields.TextField(null=True)
    browser_language = fields.TextField(null=True)

    lifecycle = Lifecycle(
        erasure=Run("DELETE FROM member WHERE id = :id"),
        export=DoneBy("accounts.export.export"),
        pruning=Untouched("An account stays until its member erases it."),
    )

    class Meta:
        table = "member"

    @property
    def unconfirmed_email(self) -> str | None:
        return self.pending_email if self.confirmed_email else self.email


class Session(Model):
    id = fields.BigIntField(primary_key=True, generated=False)
    member_id = fields.BigIntField(db_index=True)
    secret_hash = fields.CharField(max_length=64)
    user_agent = fields.TextField()
    created_at = fields.BigIntField()
    used_at = fields.BigIntField(db_index=True)
    # Its device's Web Push subscription, and the badge that was last sent there.
    push_endpoint = fields.CharField(max_length=2000, null=True, db_index=True)
    push_key = fields.TextField(null=True)
    push_auth = fields.TextField(null=True)
    push_badge = fields.BigIntField(null=True)
    # When the member last proved to a host or a provider who they are.
    signed_in_at = fields.BigIntField(null=True)

    lifecycle = Lifecycle(
        erasure=Run("DELETE FROM session WHERE member_id = :id"),
        export=Section(
            "sessions",
            """SELECT user_agent, created_at, used_at, push_endpoint FROM session
            WHERE member_id = :id ORDER BY created_at""",
        ),
        pruning=Expires("used_at", SESSION_LIFE, "sessions"),
    )

    class Meta:
        table = "session"


class Purpose(IntEnum):
    CONFIRM_EMAIL = 1
    RESET_PASSWORD = 2


class AccountLink(Model):
    secret_hash = fields.CharField(max_length=64, primary_key=True)
    member_id = fields.BigIntField(db_index=True)
    purpose = fields.SmallIntField()
    expires_at = fields.BigIntField()

    lifecycle = Lifecycle(
        erasure=Run("DELETE FROM account_link WHERE member_id = :id"),
        export=Untouched("It holds only the hash of a secret."),
        pruning=Expires("expires_at", 0, "links"),
    )

    class Meta:
        table = "account_link"
        indexes = [("expires_at",)]


class DoneRequest(Model):
    # See `services.accounts.repeats`.
    key = fields.CharField(max_length=64, primary_key=True)
    member_id = fields.BigIntField()
    # The marker of the guest that it gave, or zero.
    guest_id = fields.BigIntField()
    expires_at = fields.BigIntField(db_index=True)

    lifecycle = Lifecycle(
        erasure=Run("DELETE FROM done_request WHERE member_id = :id"),
        export=Untouched("It holds only the hash of a secret."),
        pruning=Expires("expires_at", 0, "links"),
    )

    class Meta:
        table = "done_request"


class Group(Model):
    name = fields.CharField(max_length=40, primary_key=True)
    description = fields.TextField()

    lifecycle = Lifecycle(
        erasure=NOBODYS,
        export=NOBODYS,
        pruning=Untouched("Only admins add one, up to a limit."),
    )

    class Meta:
        table = "member_group"


class Membership(Model):
    id = fields.BigIntField(primary_key=True)
    member_id = fields.BigIntField()
    # A custom group, or "staff".
    group_name = fields.CharField(max_length=40, db_index=True)

    lifecycle = Lifecycle(
        erasure=Run("DELETE FROM membership WHERE member_id = :id"),
        export=Section(
            "groups", "SELECT group_name AS name FROM membership WHERE member_id = :id ORDER BY id"
        ),
        pruning=Untouched("It stays until an admin ends it."),
    )

    class Meta:
        table = "membership"
        unique_together = [("member_id", "group_name")]
