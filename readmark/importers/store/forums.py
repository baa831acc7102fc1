"""Forums, which are hidden until the import is whole, and never more open than they were."""

from typing import Any

import orjson

from readmark.core import limits
from readmark.core.errors import SetupError
from readmark.importers import records
from readmark.importers.store import fitting, groups, links, origins
from readmark.importers.store.job import Job
from readmark.importers.store.origins import Of, Origin
from readmark.models.tables.content import Forum
from readmark.models.tables.importing import LeadsTo
from readmark.models.tables.people import AuthorKind
from readmark.services.base.access import EVERYONE, MEMBERS, load_tree


async def plan(job: Job) -> list[records.Forum]:
    """Those that never came. History's come only with a topic, as do those deleted here."""
    job.forums = {forum.key: forum for forum in job.source.forums()}
    for forum in job.forums.values():
        _lineage(job, forum)
    known = {*await origins.find(Of.FORUM, job.forums), *await origins.forum_ids(job.forums)}
    new = [forum for forum in job.forums.values() if forum.key not in known]
    if new and not job.is_history:
        await _require_room(len(new))
    return [] if job.is_history else new


async def add(job: Job) -> None:
    for forum in await plan(job):
        await id_of(job, forum.key)


async def id_of(job: Job, key: str) -> int:
    """In a write. It adds the forum and those above it, where they are missing."""
    id_: Any = None
    for forum in _lineage(job, job.forums[key]):
        row = await Forum.get_or_none(import_key=forum.key)
        if row is None:
            await _require_room(1)
            last = await Forum.filter(parent_id=id_).order_by("-rank").first()
            row = await Forum.create(
                parent_id=id_,
                title=title_of(forum),
                description=fitting.paragraph(forum.description, limits.DESCRIPTION_LENGTH),
                rank=last.rank + 1 if last else 0,
                is_hidden=True,
                import_key=forum.key,
            )
            job.outcome.added["forums"] += 1
        id_ = row.id
    await links.note(job, [(job.forums[key].addresses, LeadsTo.FORUM, id_)])
    return int(id_)


def title_of(forum: records.Forum) -> str:
    return fitting.line(forum.title, limits.TITLE_LENGTH) or "…"


async def reveal(job: Job) -> None:
    """After the groups and the members, which their rights name."""
    known = await origins.find(Of.FORUM, job.forums)
    for row in await Forum.filter(import_key__in=list(job.forums)).order_by("id"):
        forum = job.forums[str(row.import_key)]
        job.outcome.forum_titles.append(row.title)
        stated = await _rights(job, forum)
        before = known[forum.key].stated if forum.key in known else stated
        if row.is_hidden or stated != before:
            rights = stated if row.is_hidden else _followed(row, before, stated)
            columns = {name: _stored(value) for name, value in rights.items()}
            await Forum.filter(id=row.id).update(is_hidden=False, **columns)
            await origins.note(Of.FORUM, {forum.key: Origin(row.id, stated)})
            job.outcome.updated["forums"] += not row.is_hidden
            job.shown.forum_ids.add(row.id)
        await links.note(job, [(forum.addresses, LeadsTo.FORUM, row.id)])


async def is_as_closed(job: Job, forum_id: int, key: str) -> bool:
    """Whether the source's forum admits everyone who can read this one, moderators aside."""
    tree = await load_tree()
    own = [tree.forums[id_].readers for id_ in tree.lineage.get(forum_id, ())]
    for forum in _lineage(job, job.forums[key]):
        wanted = (await _rights(job, forum))["readers"]
        if not any(_in_both(readers, wanted) == readers for readers in own):
            return False
    return True


async def _rights(job: Job, forum: records.Forum) -> dict[str, Any]:
    def admitted(keys: Any) -> list[str]:
        names = groups.names_of(job, keys)
        return _in_both(names, [MEMBERS]) if job.source.site.is_login_only else names

    people = await origins.authors({*forum.moderators} - job.without_rights)
    moderators = sorted(each.id for each in people.values() if each.kind == AuthorKind.MEMBER)
    # Nothing says who could read the forum above it.
    is_orphan = forum.parent is not None and forum.parent not in job.forums
    return {
        "readers": [] if is_orphan else admitted(forum.readers),
        "writers": admitted(forum.writers),
        "repliers": None if forum.repliers is None else admitted(forum.repliers),
        "moderators": moderators[: limits.PAGE_SIZE],
        "needs_approval": forum.needs_approval,
    }


def _followed(row: Forum, before: dict[str, Any], stated: dict[str, Any]) -> dict[str, Any]:
    """Where both the source and an admin here have changed a right, the stricter holds."""
    here = {name: orjson.loads(getattr(row, name) or "null") for name in _GROUP_LISTS}
    rights = {"needs_approval": row.needs_approval, **here}
    for name in _GROUP_LISTS:
        if _groups(stated, name) != _groups(before, name):
            is_untouched = _groups(here, name) == _groups(before, name)
            both = _in_both(_groups(here, name), _groups(stated, name))
            rights[name] = _groups(stated, name) if is_untouched else both
    if stated["needs_approval"] != before["needs_approval"]:
        rights["needs_approval"] = stated["needs_approval"]
    was, now = set(before["moderators"]), set(stated["moderators"])
    rights["moderators"] = sorted(set(orjson.loads(row.moderators)) - (was - now) | (now - was))
    return rights


_GROUP_LISTS = "readers", "writers", "repliers"


def _groups(rights: dict[str, Any], name: str) -> list[str]:
    return list(rights["writers"] if rights[name] is None else rights[name])


def _in_both(some: list[str], others: list[str]) -> list[str]:
    """Groups that admit nobody whom either list keeps out."""
    for wide in EVERYONE, MEMBERS:
        if wide in some or wide in others:
            return some if wide in others else others
    return sorted({*some} & {*others})


def _stored(value: object) -> object:
    return orjson.dumps(value).decode() if isinstance(value, list) else value


def _lineage(job: Job, forum: records.Forum) -> list[records.Forum]:
    """From the top down."""
    found = [forum]
    while parent := job.forums.get(found[0].parent or ""):
        found.insert(0, parent)
        if len(found) > limits.FORUM_DEPTH:
            raise SetupError(
                f'The forum "{title_of(forum)}" lies more than {limits.FORUM_DEPTH} deep, or below'
                " itself. Nothing was imported."
            )
    return found


async def _require_room(count: int) -> None:
    if await Forum.filter(is_hidden=False).count() + count > limits.FORUMS:
        raise SetupError(f"A site has at most {limits.FORUMS:,} forums. Delete some first.")
