"""One run of an import, and when it writes: out of sight now, or at the very end."""

import pickle
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import IO, Any, TypeVar

from readmark.core import clock
from readmark.core.errors import SetupError
from readmark.importers.records import Forum, Outcome, Progress, Source
from readmark.models.database import engine, transaction
from readmark.models.sql import importing as sql
from readmark.models.sql.imported_people import ImportedAuthor
from readmark.services.base import imported_sites
from readmark.services.base.imported_sites import ImportedSite
from readmark.services.base.runtime import Runtime
from readmark.services.writes.events import Imported
from readmark.services.writes.writing import SiteWrite, site_write

T = TypeVar("T")

# How many records go into one transaction.
BATCH = 2_000

# It runs in an exclusive write, and looks again at what is stored: another import may be running.
Step = Callable[["Job", T], Awaitable[None]]


@dataclass
class Job:
    runtime: Runtime
    source: Source
    progress: Progress
    site: ImportedSite
    # The steps that wait for the last transaction, so that memory does not grow with them.
    waiting: IO[bytes]
    # Those that would make it too long. Each follows in its own, or else with the next run.
    overflow: IO[bytes]
    outcome: Outcome = field(default_factory=Outcome)
    began_at: int = field(default_factory=clock.now)
    horizon: int = 0
    # For the search index.
    language: str = ""
    # The present transaction, and what it has done that anyone can see.
    work: SiteWrite = field(default_factory=SiteWrite)
    shown: Imported = field(default_factory=Imported)
    forums: dict[str, Forum] = field(default_factory=dict)
    # The name here of each group, by its key.
    groups: dict[str, str] = field(default_factory=dict)
    # The members whom this run has added, by their markers, and the markers that it has changed.
    arrivals: dict[int, ImportedAuthor] = field(default_factory=dict)
    changed_markers: set[int] = field(default_factory=set)
    # The keys of files that were refused, or that a dry run has counted.
    tried_uploads: set[str] = field(default_factory=set)
    # The topic and the position of the last post that was stored.
    last_placed: tuple[str, int] = ("", 0)
    # What the source has moved: topics to another forum, by their keys, and posts that do not go
    # along with a topic here, each with its forum there.
    moved_topics: set[str] = field(default_factory=set)
    left_behind: dict[str, str] = field(default_factory=dict)
    # The last transaction has begun.
    is_ending: bool = False
    # The keys of people who can log in, and of those who had a second factor.
    with_accounts: set[str] = field(default_factory=set)
    without_rights: set[str] = field(default_factory=set)
    reacted_through: int = 0
    password_rounds: int = 0
    _analysed_at: int = 0

    @property
    def is_history(self) -> bool:
        return self.source.site.is_history

    @property
    def is_later(self) -> bool:
        """The site's forums are in use here, so they hide nothing."""
        return bool(self.site.whole_at)

    def refuse_older(self) -> None:
        """It would bring back what has since been deleted or closed."""
        if self.source.site.taken_at < self.site.taken_at:
            raise SetupError(
                "A newer backup of this site has been imported, in whole or in part."
                " This one adds nothing."
            )

    @asynccontextmanager
    async def write(self) -> AsyncIterator[None]:
        """Exclusive, so that no merge, move or other import comes between looking and adding."""
        async with site_write(self.runtime, exclusive=True) as work:
            self.work, self.shown = work, Imported()
            self.site = (await imported_sites.load())[self.source.site.key]
            self.refuse_older()
            yield
            work.emit(self.shown)

    async def early(self, step: Step[T], batch: T) -> None:
        """Now, as long as nobody can see what it adds."""
        if not self.is_later:
            async with self.write():
                if not self.is_later:
                    await step(self, batch)
                    return
        self.last(step, batch)

    def last(self, step: Step[T], batch: T) -> None:
        pickle.dump((step, batch), self.waiting)

    def afterwards(self, step: Step[T], batch: T) -> None:
        pickle.dump((step, batch), self.overflow)

    async def take_last_steps(self) -> None:
        for step, batch in _steps_in(self.waiting):
            await step(self, batch)

    async def take_overflow(self) -> None:
        for step, batch in _steps_in(self.overflow):
            async with self.write():
                await step(self, batch)

    async def analyse_when_grown(self) -> None:
        if (added := self.outcome.added.total()) > 2 * self._analysed_at:
            self._analysed_at = added
            async with transaction():
                await sql.ANALYSE.run()


def _steps_in(file: IO[bytes]) -> Iterator[tuple[Step[Any], Any]]:
    end = file.tell()
    file.seek(0)
    while file.tell() < end:
        yield pickle.load(file)


def batches(records: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(records)
    while batch := list(islice(rest, BATCH)):
        yield batch


async def new_ids(table: str, count: int) -> Iterator[int]:
    """In an exclusive write. Rows can then refer to each other before they are stored."""
    last = await engine().last_id(table, "id")
    if count:
        await engine().set_last_id(table, "id", last + count)
    return iter(range(last + 1, last + count + 1))


async def insert(table: str, columns: str, rows: list[tuple[Any, ...]]) -> None:
    if rows:
        await engine().insert_rows(table, columns.split(), rows)
