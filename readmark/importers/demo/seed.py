"""The demo's forums and their past."""

import secrets
from random import Random
from typing import NamedTuple

from readmark.core import clock
from readmark.importers.demo import languages, people, showcase, words
from readmark.models.sql import topics
from readmark.models.sql.posts import PostRow
from readmark.models.tables.content import Forum, Post, Topic
from readmark.models.tables.people import Author, Member
from readmark.services.accounts import passwords
from readmark.services.admin import forums
from readmark.services.base.runtime import Runtime
from readmark.services.base.visitor import Sender
from readmark.services.posts import publishing
from readmark.services.posts.publishing import Draft
from readmark.services.writes.writing import site_write

_ADMIN = "Demo Admin"
_TOPICS_PER_FORUM = 4
_MOST_REPLIES = 6
# Enough for one topic to need a second page.
_REPLIES_IN_LONG_TOPIC = 30
_HISTORY = 14 * clock.DAY


class AdminLogin(NamedTuple):
    name: str
    password: str


def forum_key(title: str) -> str:
    return f"demo:{title}"


async def populate(runtime: Runtime) -> AdminLogin:
    """Generates the forum unless it is there. The admin gets a new password at every call."""
    password = secrets.token_urlsafe(12)
    password_hash = await passwords.make_hash(password)
    # One transaction, so that an interrupted start leaves no half demo.
    async with site_write(runtime, exclusive=True):
        is_first_start = not await Author.exists(import_key__startswith="demo:")
        admin = await people.account(_ADMIN, is_admin=True)
        await Member.filter(id=admin.id).update(password_hash=password_hash)
        if is_first_start:
            await _generate(runtime)
    return AdminLogin((await Author.get(id=admin.id)).name, password)


async def _generate(runtime: Runtime) -> None:
    admin = await people.sign_in(runtime, _ADMIN, is_admin=True)
    start_id = await _add_forum(admin, None, "Start here", words.NOTICE)
    subjects = {}
    for section in words.SECTIONS:
        parent_id = await _add_forum(admin, None, section.title, section.description)
        for subject in section.subjects:
            forum_id = await _add_forum(admin, parent_id, subject.title, subject.description)
            subjects[forum_id] = subject
    welcome = await publishing.create_topic(
        admin, start_id, words.WELCOME_TITLE, Draft(words.WELCOME)
    )
    await Topic.filter(id=welcome.topic_id).update(pinned=1)
    authors = [await people.sign_in(runtime, name) for name in words.NAMES]
    shown = await showcase.add(admin, start_id, authors)
    shown += await languages.add(start_id, authors)
    await _backdate([welcome, *await _converse(authors, subjects), *shown])


async def _add_forum(admin: Sender, parent_id: int | None, title: str, description: str) -> int:
    fields = forums.ForumFields(title, description, writers=["everyone"])
    forum_id = await forums.create_forum(admin, parent_id, fields)
    await Forum.filter(id=forum_id).update(import_key=forum_key(title))
    return forum_id


async def _converse(authors: list[Sender], subjects: dict[int, words.Subject]) -> list[PostRow]:
    random = Random(1)
    forum_ids = list(subjects) * _TOPICS_PER_FORUM
    turns = [n for n in range(len(forum_ids)) for _ in range(random.randint(1, _MOST_REPLIES))]
    turns += [0] * _REPLIES_IN_LONG_TOPIC
    random.shuffle(turns)
    topic_ids: dict[int, int] = {}
    posts = []
    for number in turns:
        author, forum_id = random.choice(authors), forum_ids[number]
        if number in topic_ids:
            draft = Draft(words.reply(subjects[forum_id], random))
            post = await publishing.create_post(author, topic_ids[number], draft)
        else:
            title, body = words.topic(subjects[forum_id], random)
            post = await publishing.create_topic(author, forum_id, title, Draft(body))
            topic_ids[number] = post.topic_id
        posts.append(post)
    return posts


async def _backdate(posts: list[PostRow]) -> None:
    random, now = Random(1), clock.now()
    moments = sorted(now - random.randrange(_HISTORY) for _ in posts)
    for post, moment in zip(posts, moments, strict=True):
        await Post.filter(id=post.id).update(created_at=moment)
    await Author.filter(import_key__startswith="demo:").update(created_at=now - _HISTORY)
    await topics.RECOUNT.run(ids=list({post.topic_id for post in posts}))
