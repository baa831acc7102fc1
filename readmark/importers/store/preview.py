"""A dry run: it counts what an import would add, and writes nothing."""

from readmark.importers.store import (
    accounts,
    choices,
    conversations,
    drafts,
    forums,
    groups,
    links,
    origins,
    people,
    uploads,
)
from readmark.importers.store.job import Job, batches
from readmark.importers.store.origins import Of
from readmark.importers.store.reads import RecentPosts
from readmark.models.tables.people import AuthorKind


async def count(job: Job, recent: RecentPosts) -> None:
    await groups.plan(job)
    job.outcome.added["forums"] += len(await forums.plan(job))
    job.outcome.forum_titles = list(map(forums.title_of, job.forums.values()))
    await _count_people(job)
    await _count_posts(job, recent)
    await _count_messages(job)
    async for stated in choices.changes(job):
        before = await choices.last_stated(stated)
        for key, own in stated.items():
            for name, keys in own.items():
                new = {*keys}.difference(before[key].get(name, ()))
                job.outcome.added[choices.KINDS[name].noun] += len(new)


async def _count_people(job: Job) -> None:
    names = await people.Names.load(job)
    for batch in batches(job.source.people()):
        known = await origins.authors(person.key for person in batch)
        for person in batch:
            author = known.get(person.key)
            if person.account:
                job.with_accounts.add(person.key)
            if person.account is None:
                job.outcome.added["authors"] += author is None
            elif author is None or author.kind == AuthorKind.IMPORTED:
                name = names.choose(person, author)
                accounts.report(job, accounts.Candidate.of(job, person, name))
        await uploads.count(job, people.avatars_of(batch, known))


async def _count_posts(job: Job, recent: RecentPosts) -> None:
    added, last_topic = job.outcome.added, None
    async for batch in drafts.rendered(job, recent):
        known = await origins.posts(draft.post.key for draft, _ in batch)
        homes = await origins.homes(job, {draft.post.topic.key for draft, _ in batch})
        for (post, *_), text in batch:
            added["reactions"] += len(post.reactions)
            if post.key in known:
                job.outcome.updated["posts"] += text is not None
                continue
            added["posts"] += 1
            added["topics"] += post.topic.key != last_topic and post.topic.key not in homes
            last_topic = post.topic.key
        await uploads.count(job, links.paths_in(text for _, text in batch if text))


async def _count_messages(job: Job) -> None:
    async for _, new in conversations.rendered(job):
        keys = {message.conversation.key for message, _ in new}
        known = await origins.find(Of.CONVERSATION, keys)
        job.outcome.added.update(messages=len(new), conversations=len(keys) - len(known))
        await uploads.count(job, links.paths_in(text for _, text in new))
