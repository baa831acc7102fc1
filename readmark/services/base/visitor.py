"""Who is asking, and how things stood when they asked."""

from dataclasses import dataclass, fields
from operator import attrgetter
from typing import NamedTuple

from readmark.core.errors import Forbidden, Unauthenticated
from readmark.models.sql.authors import AuthorRow
from readmark.services.base.access import Access
from readmark.services.base.credentials import Credential, GuestCredential, KeyCredential
from readmark.services.base.rate_limits import Action
from readmark.services.base.runtime import Runtime
from readmark.services.base.site_settings import SiteSettings


class Client(NamedTuple):
    address: str = ""
    user_agent: str = ""
    # See `core.languages.of_browser`.
    language: str = ""


@dataclass(slots=True, eq=False)
class Identity:
    """Compared by identity, so that what is loaded for one moment serves no other."""

    runtime: Runtime
    client: Client
    # None for a crawler, whose marker id is 0.
    credential: Credential | None
    marker_id: int
    has_row: bool
    author: AuthorRow | None
    member_id: int | None

    @property
    def is_tracked(self) -> bool:
        return self.credential is not None

    @property
    def author_id(self) -> int:
        """Zero for a guest who has not posted."""
        return self.author.id if self.author else 0

    @property
    def key(self) -> KeyCredential | None:
        return self.credential if isinstance(self.credential, KeyCredential) else None

    @property
    def own_id(self) -> int | None:
        """The member's id for what is theirs alone, such as conversations. An API key has none."""
        return None if self.key else self.member_id

    @property
    def budget(self) -> tuple[object, str]:
        """Whose limits are used up, and which address's. An API key has both to itself."""
        if key := self.key:
            return f"key {key.key_id}", f"key {key.key_id}"
        return self.marker_id, self.client.address

    def refuse_key(self) -> None:
        if self.key:
            raise Forbidden(
                "NOT_WITH_API_KEY", "An API key cannot do this. The member must log in."
            )

    def require_in_person(self) -> int:
        """`require_member` for what is theirs alone."""
        self.refuse_key()
        return self.require_member()

    def require_tracked(self) -> None:
        if self.credential is None:
            raise Unauthenticated(
                "NO_CREDENTIAL", "Call startVisit first, and send its token as a bearer token."
            )

    def require_member(self) -> int:
        if self.member_id is None:
            raise Forbidden("MEMBERS_ONLY", "Only members can do this. Log in or register first.")
        return self.member_id

    async def spend(self, action: Action) -> None:
        await self.runtime.limiter.spend(action, *self.budget)


@dataclass(slots=True, eq=False)
class Sender(Identity):
    """Who sent a mutation. It has no rights, so none can be checked before the write's lock."""

    # Moderators edit and delete at any rate.
    has_unlimited_edits: bool


@dataclass(slots=True, eq=False)
class Visitor(Identity):
    """Who is asking, with their rights at one moment."""

    # The site's counter and the marker's version.
    counter: int
    version: int
    # When the stored activity was last brought up to date.
    seen_at: int
    access: Access
    is_banned: bool
    # They registered when that took a confirmed address, and have none.
    lacks_address: bool = False

    @property
    def site(self) -> SiteSettings:
        return self.access.tree.site

    @property
    def first_floor(self) -> int:
        """The floor for as long as the marker has no row."""
        guest = self.credential
        if isinstance(guest, GuestCredential):
            return self.site.past_imports(guest.floor)
        return self.counter

    def at(self, counter: int) -> "Visitor":
        """The same visitor later, if nothing of theirs has changed. `replace` is much slower."""
        later = Visitor(*_values_of(self))
        later.counter = counter
        return later

    def require_moderator(self) -> list[int]:
        """Returns the forums that they moderate."""
        if not (self.access.moderated or self.access.is_staff):
            raise Forbidden("MODERATORS_ONLY", "Only moderators can do this. Log in as one.")
        return list(self.access.moderated)

    def require_staff(self) -> None:
        if not self.access.is_staff:
            raise Forbidden("STAFF_ONLY", "Only staff can do this. Log in as a member of staff.")

    def require_admin(self) -> None:
        if not self.access.is_admin:
            raise Forbidden("ADMINS_ONLY", "Only admins can do this. Log in as an admin.")

    def as_sender(self) -> Sender:
        """Every write takes one, so a read-only key makes none."""
        if self.key and self.key.is_read_only:
            raise Forbidden("READ_ONLY_API_KEY", "This API key only reads. Use another to write.")
        return Sender(
            self.runtime,
            self.client,
            self.credential,
            self.marker_id,
            self.has_row,
            self.author,
            self.member_id,
            has_unlimited_edits=bool(self.access.moderated),
        )


_values_of = attrgetter(*(field.name for field in fields(Visitor)))
