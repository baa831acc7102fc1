"""A reader's posts, sorted by what is left to do for each, and rendered where that is needed."""

import zlib
from collections.abc import AsyncIterator
from typing import NamedTuple

from readmark.core import limits
from readmark.importers.records import Post, Topic
from readmark.importers.store import fitting, origins, rendering, revisions
from readmark.importers.store.job import Job, batches
from readmark.importers.store.reads import RecentPosts
from readmark.importers.store.rendering import Raw, Text
from readmark.models.sql.importing import ImportedPost
from readmark.models.sql.pages import HIGHEST

CAME_BEFORE = "posts that were imported before"
WITHOUT_TEXT = "posts without text"


class Draft(NamedTuple):
    """A post that is missing, was edited at its source, or has new reactions."""

    post: Post
    # Its time, but never before that of the post above it.
    placed_at: int
    # The position of the nearest post above it that was stored before.
    after: int
    digest: int
    needs_text: bool
    is_missing: bool
    # It can be new to someone.
    is_recent: bool

    @property
    def opens_topic(self) -> bool:
        return self.post.key == self.post.topic.key


Batch = list[tuple[Draft, Text | None]]


def title_of(topic: Topic) -> str:
    return fitting.line(topic.title, limits.TITLE_LENGTH) or "…"


def needs_text(job: Job, post: Post, digest: int, stored: ImportedPost | None) -> bool:
    """It is missing, or was changed at its source and neither edited nor deleted here."""
    if stored is None:
        return True
    if stored.was_changed_here:
        return False
    # Dumps of history may come in any order.
    is_edited = (post.edited_at or 0) > (stored.edited_at or 0)
    return is_edited if job.is_history or post.lacks_files else digest != stored.digest


async def rendered(job: Job, recent: RecentPosts) -> AsyncIterator[Batch]:
    """It shows the progress of each batch once the caller is done with it."""
    done, source = 0, job.source
    made = rendering.in_order(source.to_markdown, job.language, _due(job, recent))
    async for (size, drafts), texts in made:
        own = iter(texts)
        batch = [(draft, next(own) if draft.needs_text else None) for draft in drafts]
        kept = [(draft, text) for draft, text in batch if text is None or text.body]
        job.outcome.passed_over[WITHOUT_TEXT] += len(batch) - len(kept)
        if kept:
            yield kept
        done += size
        job.progress("Storing posts", done, max(done, source.post_count))


async def _due(
    job: Job, recent: RecentPosts
) -> AsyncIterator[tuple[tuple[int, list[Draft]], list[Raw]]]:
    topic_key, placed_at, after, is_left_out = None, 0, 0, False
    for posts in batches(job.source.posts()):
        known = await origins.posts(post.key for post in posts)
        await revisions.look_for(job, posts, known)
        drafts, raw = [], list[Raw]()
        for post in posts:
            topic, stored = post.topic, known.get(post.key)
            if topic.key != topic_key:
                topic_key, placed_at, after = topic.key, -HIGHEST, -HIGHEST
                is_left_out = post.is_withdrawn or topic.forum not in job.forums
            if is_left_out or post.is_withdrawn:
                continue
            placed_at = max(placed_at, post.created_at)
            after = max(after, stored.position) if stored else after
            if is_recent := not job.is_history and max(placed_at, after) > job.horizon:
                recent.add(post)
            digest = zlib.crc32(ascii(post.text).encode()) if not job.is_history else 0
            is_due = needs_text(job, post, digest, stored)
            if is_due:
                raw.append((post.text, title_of(topic) if post.key == topic.key else ""))
            else:
                job.outcome.passed_over[CAME_BEFORE] += 1
            if post.reactions:
                post = _with_new_reactions(job, post, stored)
            if is_due or post.reactions:
                drafts.append(Draft(post, placed_at, after, digest, is_due, not stored, is_recent))
        yield (len(posts), drafts), raw


def _with_new_reactions(job: Job, post: Post, stored: ImportedPost | None) -> Post:
    """An older one that is missing was taken back here."""
    job.reacted_through = max(job.reacted_through, *(each.created_at for each in post.reactions))
    if stored is None:
        return post
    since = job.site.reacted_through
    return post._replace(reactions=[each for each in post.reactions if each.created_at > since])
