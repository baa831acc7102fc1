"""What members ignore and watch. Only what they have changed at the source is changed here."""

from collections.abc import AsyncIterator, Collection, Iterator
from typing import NamedTuple

from readmark.core import limits
from readmark.importers.records import Account
from readmark.importers.store import origins
from readmark.importers.store.job import Job, batches
from readmark.importers.store.origins import Of, Origin
from readmark.models.sql import imported_people as sql
from readmark.models.sql.imported_people import ChoiceTable
from readmark.models.tables.reading import Target


class _Kind(NamedTuple):
    table: ChoiceTable
    target: Target
    # As `Outcome` counts it.
    noun: str


# By the field of `Account`.
KINDS = {
    "ignored_forums": _Kind(sql.ignores(Target.FORUM), Target.FORUM, "ignores"),
    "ignored_people": _Kind(sql.ignores(Target.AUTHOR), Target.AUTHOR, "ignores"),
    "ignored_topics": _Kind(sql.ignores(Target.TOPIC), Target.TOPIC, "ignores"),
    "watched_forums": _Kind(sql.FORUM_WATCHES, Target.FORUM, "watches"),
    "watched_topics": _Kind(sql.TOPIC_WATCHES, Target.TOPIC, "watches"),
}

# Keys, by kind.
_Chosen = dict[str, list[str]]


async def add(job: Job) -> None:
    async for changed in changes(job):
        await job.early(_store, changed)


async def changes(job: Job) -> AsyncIterator[dict[str, _Chosen]]:
    """By person, of those whose choices differ from the last backup's."""
    for batch in batches(person for person in job.source.people() if person.account):
        stated = {p.key: dict(_chosen(p.key, p.account)) for p in batch if p.account}
        before = await last_stated(stated)
        if changed := {key: own for key, own in stated.items() if own != before[key]}:
            yield changed


async def last_stated(keys: Collection[str]) -> dict[str, _Chosen]:
    known = await origins.find(Of.CHOICES, keys)
    return {key: known[key].stated if key in known else {} for key in keys}


def _chosen(own_key: str, account: Account) -> Iterator[tuple[str, list[str]]]:
    for name in KINDS:
        if keys := sorted({*getattr(account, name)} - {own_key}):
            yield name, keys


async def _store(job: Job, stated: dict[str, _Chosen]) -> None:
    people = {key: it for key, it in (await origins.authors(stated)).items() if it.marker_id}
    before = await last_stated(people)
    markers = [person.marker_id for person in people.values()]
    ignores = {row[0]: row[1] for row in await sql.COUNT_IGNORES.rows(ids=markers)}
    brought: dict[str, _Chosen] = {key: {} for key in people}
    for name, (table, target, noun) in KINDS.items():
        named = (key for own in (*stated.values(), *before.values()) for key in own.get(name, ()))
        ids = await _ids_of(job, target, set(named))
        added, removed = [], []
        for key, person in people.items():
            owner = person.marker_id if noun == "ignores" else person.id
            # What has not been imported yet may be with a later backup.
            was, now = set(before[key].get(name, ())), ids.keys() & stated[key].get(name, ())
            new = sorted(now - was)
            if noun == "ignores":
                room = max(0, limits.IGNORES - ignores.get(owner, 0))
                job.outcome.passed_over[_TOO_MANY] += len(new[room:])
                new, ignores[owner] = new[:room], ignores.get(owner, 0) + len(new)
            added += [(owner, ids[each]) for each in new]
            removed += [(owner, ids[each]) for each in was - now if each in ids]
            brought[key] |= {name: sorted(now)} if now else {}
            if now != was:
                job.changed_markers.add(person.marker_id or 0)
        await table.remove.run(rows=removed)
        # A watch is from the start, so that its unread posts are notifications.
        time = job.began_at if noun == "ignores" else 0
        job.outcome.added[noun] += len(await table.add.rows(rows=added, time=time))
    await origins.note(Of.CHOICES, {key: Origin(0, own) for key, own in brought.items()})


_TOO_MANY = f"ignores beyond the {limits.IGNORES:,} that a member may have"


async def _ids_of(job: Job, target: Target, keys: Collection[str]) -> dict[str, int]:
    match target:
        case Target.AUTHOR:
            return {key: author.id for key, author in (await origins.authors(keys)).items()}
        case Target.FORUM:
            return await origins.forum_ids(keys)
        case Target.TOPIC:
            return {key: home.topic_id for key, home in (await origins.homes(job, keys)).items()}
