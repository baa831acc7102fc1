"""Groups. One whose name is taken gets a variant, or its forums would open to others' members."""

from collections.abc import Iterable
from itertools import chain, count

from readmark.core import limits
from readmark.core.text import name_key
from readmark.importers.store import fitting, origins
from readmark.importers.store.job import Job
from readmark.importers.store.origins import Of, Origin
from readmark.models.tables.people import Group
from readmark.services.admin.groups import MOST_GROUPS
from readmark.services.base.access import BUILT_IN_GROUPS


async def plan(job: Job) -> dict[str, Group]:
    """Fills in `job.groups`. Returns those that are to be added, by their keys."""
    wanted = list(job.source.groups())
    known = await origins.find(Of.GROUP, (group.key for group in wanted))
    here = {*BUILT_IN_GROUPS, *[group.name for group in await Group.all()]}
    taken, new = set(map(name_key, here)), {}
    job.groups = {name: name for name in BUILT_IN_GROUPS}
    for group in wanted:
        if origin := known.get(group.key):
            # One that was deleted here stays so.
            job.groups |= {group.key: origin.stated} if origin.stated in here else {}
        elif len(taken) >= MOST_GROUPS:
            job.outcome.passed_over[f"groups beyond the {MOST_GROUPS} that a site may have"] += 1
        else:
            name = _free_variant(group.name, taken)
            taken.add(name_key(name))
            job.groups[group.key] = name
            description = fitting.paragraph(group.description, limits.DESCRIPTION_LENGTH)
            new[group.key] = Group(name=name, description=description)
            job.outcome.renamed_groups += [(group.name, name)] if name != group.name else []
    job.outcome.added["groups"] += len(new)
    return new


async def add(job: Job) -> None:
    new = await plan(job)
    for group in new.values():
        await group.save(force_create=True)
    await origins.note(Of.GROUP, {key: Origin(0, group.name) for key, group in new.items()})


def names_of(job: Job, keys: Iterable[str]) -> list[str]:
    return sorted({job.groups[key] for key in keys if key in job.groups})


def _free_variant(wanted: str, taken: set[str]) -> str:
    suffixes = chain([""], (f" {number}" for number in count(2)))
    variants = (
        (fitting.line(wanted, limits.NAME_LENGTH - len(s)) or "group") + s for s in suffixes
    )
    return next(name for name in variants if name_key(name) not in taken)
