"""From a write's events to what must be done outside the database. `jobs.outbox` does it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from readmark.core.settings import Settings
from readmark.services.base import mail, outbox
from readmark.services.base.outbox import Errand
from readmark.services.writes import announcing, events
from readmark.services.writes.events import Event


@dataclass(frozen=True)
class MailConfirmation(Errand):
    kind = "confirmation mail"
    member_id: int
    address: str


@dataclass(frozen=True)
class FindAccountsToReset(Errand):
    """Left for later, so that the answer's time does not tell whether the address is known."""

    kind = "reset request"
    address: str


@dataclass(frozen=True)
class MailReset(Errand):
    kind = "reset mail"
    member_id: int
    address: str


@dataclass(frozen=True)
class MailAddressNotice(Errand):
    kind = "address notice"
    member_id: int
    address: str
    successor: str | None


@dataclass(frozen=True)
class Tell(Errand):
    """Of a post or a message. It is one errand, however many will be told."""

    kind = "telling"
    post_id: int = 0
    message_id: int = 0
    # The members whom an edit newly mentions. Nobody else is told of an edit.
    only: list[int] | None = None

    def lane(self) -> str:
        return "telling"


@dataclass(frozen=True)
class RemoveFiles(Errand):
    kind = "removal of files"

    def lane(self) -> str:
        return "files"


async def follow(happened: Sequence[Event], settings: Settings) -> bool:
    """Returns whether there is anything to do."""
    errands = [errand for event in happened for errand in _errands(event, settings)]
    errands += await announcing.errands(happened)
    await outbox.add(*errands, settings=settings)
    return bool(errands)


def _errands(event: Event, settings: Settings) -> Iterable[Errand]:
    match event:
        case events.MemberJoined(member, address) | events.ConfirmationRequested(member, address):
            if address and mail.is_set_up(settings):
                yield MailConfirmation(member, address)
        case events.AddressGivenUp(member, address, successor) if mail.is_set_up(settings):
            yield MailAddressNotice(member, address, successor)
        case events.ResetRequested(address):
            yield FindAccountsToReset(address.lower())
        case events.MemberErased(had_files=True):
            yield RemoveFiles()
        case events.PostPublished(post):
            yield Tell(post_id=post.id)
        case events.MentionsAdded(post, member_ids):
            yield Tell(post_id=post.id, only=sorted(member_ids))
        case events.MessageSent(message):
            yield Tell(message_id=message.id)
