"""The order of an import.

Most of it is stored in short transactions, where nobody can see it: in hidden forums or as incoming
posts, by authors without accounts, in conversations without participants. One last transaction
shows that, and changes what can be seen already.
"""

import sqlite3
from contextlib import closing
from tempfile import TemporaryFile

from readmark.core import clock
from readmark.importers.records import Outcome, Progress, Source
from readmark.importers.store import (
    choices,
    conversations,
    forums,
    groups,
    incoming,
    people,
    posts,
    preview,
    reads,
    revisions,
    site,
)
from readmark.importers.store.job import Job, batches
from readmark.importers.store.reads import RecentPosts
from readmark.models.database import transaction
from readmark.models.sql import imported_people
from readmark.models.sql import importing as sql
from readmark.models.tables.changes import OwnEvent
from readmark.models.tables.content import Forum
from readmark.models.tables.people import Session
from readmark.services.base import imported_sites
from readmark.services.base.imported_sites import ImportedSite
from readmark.services.base.runtime import Runtime
from readmark.services.search import entries as search_entries
from readmark.services.telling import unread
from readmark.services.writes.announcing import WebhookEvent, hooks_for
from readmark.services.writes.writing import site_write


async def store(
    runtime: Runtime, source: Source, progress: Progress, *, dry_run: bool = False
) -> Outcome:
    known = (await imported_sites.load()).get(source.site.key, ImportedSite(number=0))
    # These files have no name, and so go with the process, even with a killed one.
    with (
        TemporaryFile() as waiting,
        TemporaryFile() as more,
        closing(sqlite3.connect("")) as scratch,
    ):
        job = Job(runtime, source, progress, known, waiting, more, horizon=runtime.horizon())
        job.refuse_older()
        await forums.plan(job)
        if dry_run:
            job.language = await search_entries.language()
            await site.plan(job)
            await preview.count(job, RecentPosts(scratch))
        else:
            await _store(job, RecentPosts(scratch))
    outcome = job.outcome
    # Without the zeros.
    outcome.added, outcome.updated = +outcome.added, +outcome.updated
    outcome.passed_over = +outcome.passed_over
    return outcome


async def _store(job: Job, recent: RecentPosts) -> None:
    await _enrol(job)
    async with job.write():
        await site.take_language(job)
        await forums.add(job)
    job.language = await search_entries.language()
    await people.add(job)
    await posts.add(job, recent)
    # Again, for the posts that waited for their topic to move.
    job.last(incoming.show, None)
    await conversations.add(job)
    if not job.is_history:
        await choices.add(job)
        await reads.add(job, recent)
    async with job.write():
        await _make_whole(job)
    if not job.is_history:
        await _hush_devices(job)
    await job.take_overflow()


async def _enrol(job: Job) -> None:
    source = job.source.site
    async with site_write(job.runtime, exclusive=True):
        sites = await imported_sites.load()
        job.site = sites.get(source.key) or ImportedSite(number=len(sites) + 1)
        job.refuse_older()
        # From now on, or an older backup would show what this one has stored.
        job.site.taken_at = source.taken_at
        # The first release listed no sites.
        if await Forum.exists(import_key__in=list(job.forums), is_hidden=False):
            job.site.whole_at = job.site.whole_at or clock.now()
        await imported_sites.store(source.key, job.site)


async def _make_whole(job: Job) -> None:
    source, before, job.is_ending = job.source.site, job.site, True
    await incoming.show(job)
    await groups.add(job)
    await job.take_last_steps()
    if job.is_later:
        await reads.pass_what_came_before(job)
    elif not job.is_history:
        await reads.make_history_for_others(job)
    await forums.reveal(job)
    await revisions.withdraw_left_behind(job)
    await site.follow(job)
    job.shown.last_position = await sql.LAST_POSITION.value()
    if changed := job.changed_markers - job.arrivals.keys():
        await job.work.record(changed, OwnEvent.RESET)
    if not job.is_history:
        for_all = bool(await hooks_for(WebhookEvent.BADGE_CHANGED))
        await imported_people.HUSH_BADGES.run(for_all=for_all)
    whole = ImportedSite(
        number=before.number,
        whole_at=before.whole_at or clock.now(),
        taken_at=source.taken_at,
        reacted_through=max(before.reacted_through, job.reacted_through),
        registration=source.registration,
        newcomers_send_messages=source.newcomers_send_messages,
        address_rules=list(source.address_rules),
        password_rounds=max(before.password_rounds, job.password_rounds),
    )
    await imported_sites.store(source.key, whole)


async def _hush_devices(job: Job) -> None:
    """A device would otherwise be sent its new badge, the next time that is counted."""
    sessions = Session.filter(push_endpoint__isnull=False)
    for ids in batches({session.member_id for session in await sessions}):
        counts = await unread.badges(await unread.members(job.runtime, ids))
        async with transaction():
            for member, count in counts.items():
                await sessions.filter(member_id=member.member_id).update(push_badge=count)
