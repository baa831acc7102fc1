"""What the source's moderators did since its last backup: withdrawals, moves, pins and locks.

Each is done once, so that a moderator here who undoes it has the last word.

A topic moves here as it did there, but no post changes its topic. So a move at the source can leave
a post behind: one that was moved alone, or one that was merged or split out of its topic here. It
stays, unless more people can read it here than there. Then it is withdrawn.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from readmark.core import clock
from readmark.importers import records
from readmark.importers.store import forums, origins
from readmark.importers.store.job import Job
from readmark.importers.store.origins import Of, Origin
from readmark.models.sql import importing as sql
from readmark.models.sql import topics
from readmark.models.sql.importing import ImportedPost
from readmark.models.tables.content import Topic


def stated_of(topic: records.Topic) -> list[Any]:
    return [topic.forum, topic.is_pinned, topic.is_locked]


async def look_for(
    job: Job, posts: Sequence[records.Post], known: Mapping[str, ImportedPost]
) -> None:
    """Plans the steps for the last transaction."""
    if job.is_history or not known:
        return
    gone = [post for post in posts if post.is_withdrawn and post.key in known]
    done = await origins.find(Of.WITHDRAWAL, (post.key for post in gone))
    if due := {post.key: post.key == post.topic.key for post in gone if post.key not in done}:
        job.last(_withdraw, due)
        job.outcome.updated["posts"] += len(due)

    standing = [post for post in posts if not post.is_withdrawn]
    stored = await origins.find(Of.TOPIC, (post.topic.key for post in standing))
    opened = [p.topic for p in standing if p.key == p.topic.key and p.key in stored]
    if changed := [topic for topic in opened if stored[topic.key].stated != stated_of(topic)]:
        job.last(_follow, changed)
        job.outcome.updated["topics"] += len(changed)
    job.moved_topics.update(t.key for t in changed if t.forum != stored[t.key].stated[0])

    for post in (each for each in standing if each.key in known):
        here, key = known[post.key], post.topic.key
        was_moved_alone = here.topic_key != key
        has_lost_its_topic = key in job.moved_topics and here.topic_id != stored[key].target_id
        if was_moved_alone or has_lost_its_topic:
            job.left_behind[post.key] = post.topic.forum


async def withdraw_left_behind(job: Job) -> None:
    """Once topics and rights are as they will be."""
    done = await origins.find(Of.WITHDRAWAL, job.left_behind)
    posts = await origins.posts(job.left_behind.keys() - done)
    homes = await origins.homes_by_id(post.topic_id for post in posts.values())
    # For each post, its forum here and its forum there.
    places = {key: (homes[p.topic_id].forum_id, job.left_behind[key]) for key, p in posts.items()}
    too_open = {
        (here, there)
        for here, there in set(places.values())
        if there not in job.forums or not await forums.is_as_closed(job, here, there)
    }
    if due := {key: False for key, place in places.items() if place in too_open}:
        await _withdraw(job, due)
        job.outcome.updated["posts"] += len(due)


async def _withdraw(job: Job, opens_topic: dict[str, bool]) -> None:
    """Takes posts' keys. They are deleted as by a moderator, who can restore them."""
    own = await origins.find(Of.TOPIC, (key for key, opens in opens_topic.items() if opens))
    whole = await Topic.filter(id__in=[it.target_id for it in own.values()], merged_into_id=None)
    # Replies go with their topic, and come back with it.
    going = {topic.id for topic in whole}
    ids = [p.id for p in (await origins.posts(opens_topic)).values() if p.topic_id not in going]
    ids += [topic.opening_post_id for topic in whole]
    now = clock.now()
    touched = list(set(await sql.WITHDRAW_POSTS.column(ids=ids, now=now)))
    headless = await sql.WITHDRAW_TOPICS.column(ids=touched, post_ids=ids, now=now)
    # A topic that was split off or merged here has others' posts, and stays.
    spared = list(set(headless) - going)
    await topics.REOPEN.run(ids=spared, now=now)
    await topics.RECOUNT.run(ids=touched)
    job.shown.post_ids.update(await sql.POSTS_IN_TOPICS.column(ids=spared))
    homes = await origins.homes_by_id(touched)
    job.shown.topics.update((home.forum_id, home.topic_id) for home in homes.values())
    await origins.note(Of.WITHDRAWAL, dict.fromkeys(opens_topic, Origin(0)))


async def _follow(job: Job, changed: list[records.Topic]) -> None:
    stored = await origins.find(Of.TOPIC, (topic.key for topic in changed))
    for topic in changed:
        topic_id, (forum, was_pinned, was_locked) = stored[topic.key]
        row = await Topic.get(id=topic_id)
        if topic.is_pinned != was_pinned:
            row.pinned = int(topic.is_pinned)
        if topic.is_locked != was_locked:
            row.is_locked = topic.is_locked
        was_moved = topic.forum != forum and topic.forum in job.forums
        if row.merged_into_id is None:
            job.shown.topics.add((row.forum_id, row.id))
            if was_moved:
                await _move(job, row, forum, topic.forum)
            await row.save(update_fields=["forum_id", "pinned", "is_locked"])
        elif was_moved and await _is_merged_too_openly(job, topic):
            # Its stored posts are left behind, and its new ones start a topic of their own.
            await origins.forget(Of.TOPIC, topic.key)
            continue
        await origins.note(Of.TOPIC, {topic.key: Origin(topic_id, stated_of(topic))})


async def _is_merged_too_openly(job: Job, topic: records.Topic) -> bool:
    [home] = (await origins.homes(job, [topic.key])).values()
    return not await forums.is_as_closed(job, home.forum_id, topic.forum)


async def _move(job: Job, row: Topic, from_key: str, to_key: str) -> None:
    """One that was moved here too stays, unless more people could then read it than there."""
    was_moved_here = (await origins.forum_ids([from_key])).get(from_key) != row.forum_id
    if was_moved_here and await forums.is_as_closed(job, row.forum_id, to_key):
        return
    job.shown.forum_ids.add(row.forum_id)
    row.forum_id = await forums.id_of(job, to_key)
    job.shown.forum_ids.add(row.forum_id)
    job.shown.topics.add((row.forum_id, row.id))
    job.shown.post_ids.update(await sql.POSTS_IN_TOPICS.column(ids=[row.id]))
