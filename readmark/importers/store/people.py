"""Authors, and markers for those who will be members. Nobody sees either before a post or an
account leads to it."""

from contextlib import suppress
from typing import Self

from readmark.core import limits
from readmark.core.errors import BadInput
from readmark.importers.records import Person
from readmark.importers.store import accounts, fitting, links, origins, uploads
from readmark.importers.store.accounts import Candidate
from readmark.importers.store.job import Job, batches, insert, new_ids
from readmark.importers.store.origins import Of
from readmark.models.sql import imported_people as sql
from readmark.models.sql.imported_people import ImportedAuthor
from readmark.models.tables.importing import LeadsTo
from readmark.models.tables.people import AuthorKind
from readmark.services.accounts import naming
from readmark.services.base import credentials
from readmark.services.content import names


class Names:
    """Gives out members' names by the rules of registration, with no statement for each."""

    def __init__(self) -> None:
        self._keys: set[str] = set()
        self._looks: set[str] = set()

    @classmethod
    async def load(cls, job: Job) -> Self:
        made = cls()
        for key, *looks in () if job.is_history else await sql.ALL_NAMES.rows():
            made._keys.add(key)
            made._looks.update(looks)
        return made

    def choose(self, person: Person, author: ImportedAuthor | None) -> str:
        """An author who is no member holds no name, and so needs no variant."""
        if author and author.kind != AuthorKind.IMPORTED:
            return author.name
        if person.account is None:
            if author and person.is_name_a_guess:
                return author.name
            return fitting.line(person.name, limits.NAME_LENGTH) or "?"
        variants = naming.variants(fitting.storable(person.name))
        while True:
            with suppress(BadInput):
                name = next(variants)
                name = names.check_member_name(name, may_be_reserved=person.account.is_admin)
                key, *looks = names.key_columns(name).values()
                if key not in self._keys and self._looks.isdisjoint(looks):
                    self._keys.add(key)
                    self._looks.update(looks)
                    return name


async def add(job: Job) -> None:
    free, done = await Names.load(job), 0
    unlisted = set(await sql.KEYS_OF_MEMBERS.column(site=job.source.site.key))
    for batch in batches(job.source.people()):
        known = await origins.authors(person.key for person in batch)
        named = [(person, free.choose(person, known.get(person.key))) for person in batch]
        async with job.write():
            await _add_authors(job, named)
        await uploads.bring(job, avatars_of(batch, known))
        if not job.is_history:
            job.with_accounts.update(person.key for person in batch if person.account)
            job.last(accounts.settle, [Candidate.of(job, *each) for each in named])
        unlisted.difference_update(person.key for person in batch)
        await job.analyse_when_grown()
        done += len(batch)
        if job.source.person_count:
            job.progress("Storing people", done, job.source.person_count)
    for keys in batches(sorted(unlisted)):
        job.last(_close_accounts, keys)


async def _close_accounts(job: Job, keys: list[str]) -> None:
    """Of those whom the source no longer lists, as if it had deactivated them. A ban stays."""
    authors, candidates = await origins.authors(keys), []
    for key, (_, stated) in (await origins.find(Of.ACCOUNT, keys)).items():
        author = authors[key]
        person = Person(key, author.name, author.joined_at, None, *stated["ban"])
        candidates.append(Candidate.of(job, person, author.name))
    await accounts.settle(job, candidates)


def avatars_of(batch: list[Person], known: dict[str, ImportedAuthor]) -> set[str]:
    """Of those who are not members yet."""
    arriving = (p for p in batch if p.key not in known or known[p.key].kind == AuthorKind.IMPORTED)
    return {p.account.avatar for p in arriving if p.account and p.account.avatar}


async def _add_authors(job: Job, named: list[tuple[Person, str]]) -> None:
    known = await origins.authors(person.key for person, _ in named)
    ids = await new_ids("author", len(named) - len(known))
    authors, markers, addresses, renamed = [], [], [], []
    for person, name in named:
        joined_at = min(person.joined_at, job.began_at)
        author = known.get(person.key)
        if author is None:
            author = ImportedAuthor(next(ids), name, AuthorKind.IMPORTED.value, joined_at, 0, None)
            authors.append((author.id, name, author.kind, joined_at, person.key))
            job.outcome.added["authors"] += person.account is None
        if author.kind == AuthorKind.IMPORTED:
            if author.name != name:
                renamed.append((author.id, name))
            if person.account and author.marker_id is None:
                floor = max(joined_at, job.horizon)
                marker = credentials.random_id(), author.id, floor, job.began_at
                markers.append((*marker, True, True, -1, 0, 0))
        if author.kind != AuthorKind.ERASED:
            addresses.append((person.addresses, LeadsTo.PERSON, author.id))
    await insert("author", "id name kind created_at import_key", authors)
    await insert(
        "marker",
        "id author_id floor seen_at is_member awaits_login first_floor version previous_version",
        markers,
    )
    await links.note(job, addresses)
    if renamed:
        job.last(_rename, renamed)


async def _rename(_: Job, renamed: list[tuple[int, str]]) -> None:
    await sql.RENAME_AUTHORS.run(rows=renamed)
