"""A backup, as the records that the store takes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from readmark.core.sign_on import SignOnSettings
from readmark.importers import records
from readmark.importers.discourse import backup as backups
from readmark.importers.discourse import bodies, normalizations, people, reading, site
from readmark.importers.discourse.categories import Categories
from readmark.importers.discourse.messages import Messages
from readmark.importers.discourse.topics import Topics
from readmark.importers.discourse.uploads import Uploads
from readmark.importers.discourse.writing_rules import WritingRules


class Discourse(records.Source):
    def __init__(
        self, backup: backups.Backup, sign_on: SignOnSettings, progress: records.Progress
    ) -> None:
        show = partial(progress, "Putting it in order")
        self._backup, self._keys = backup, site.Keys.for_backup(backup)
        show(0, 3)
        people.arrange(backup)
        self._uploads = Uploads(backup, self._keys)
        show(1, 3)
        self._topics = Topics(backup, self._keys, self._uploads)
        show(2, 3)
        reading.arrange(backup)
        self._people = people.People(backup, self._keys, self._topics, self._uploads, sign_on)
        rules = WritingRules(backup)
        self._categories = Categories(backup, self._keys, self._topics, rules)
        self._messages = Messages(backup, self._keys, self._topics)
        address_rules, not_applied = normalizations.read(backup)
        self.site = site.site(backup, self._keys)._replace(
            newcomers_send_messages=rules.newcomers_send_messages, address_rules=address_rules
        )
        self.post_count, self.message_count = self._topics.post_count, self._messages.count
        self.person_count = self._people.count
        self.to_markdown = partial(bodies.to_markdown, site.base_url(backup))
        # For the report.
        self.left_out = +backup.left_out
        self.notes = [*self._categories.notes, *rules.notes(), *self._people.notes(), *not_applied]
        self.registration_reason = site.registration(backup)[1]
        show(3, 3)

    def groups(self) -> Iterable[records.Group]:
        return self._categories.groups

    def people(self) -> Iterable[records.Person]:
        return self._people

    def forums(self) -> Iterable[records.Forum]:
        return self._categories.forums

    def posts(self) -> Iterable[records.Post]:
        return self._topics.posts()

    def messages(self) -> Iterable[records.Message]:
        return self._messages

    def reads(self, since: int) -> Iterable[records.Read]:
        return reading.reads(self._backup, self._keys, since)

    def upload(self, address: str) -> records.Upload | None:
        return self._uploads.upload(address)


@contextmanager
def opened(path: Path, sign_on: SignOnSettings, progress: records.Progress) -> Iterator[Discourse]:
    with backups.opened(path, partial(progress, "Reading the backup")) as backup:
        yield Discourse(backup, sign_on, progress)
