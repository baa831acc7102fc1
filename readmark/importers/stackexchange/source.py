"""A dump as the store's records: one forum of history, whose authors cannot log in."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from readmark.core import limits
from readmark.importers.records import Forum, Outcome, Person, Post, Progress, Site, Source, Topic
from readmark.importers.stackexchange import bodies
from readmark.importers.stackexchange.staging import Dump, Entry, Kind
from readmark.importers.store import fitting, run
from readmark.models.sql import importing as sql
from readmark.services.base.access import EVERYONE, MEMBERS
from readmark.services.base.runtime import Runtime

_QUESTIONS_AT_ONCE = 2_000


async def import_dump(
    runtime: Runtime, dump: Dump, title: str, host: str | None, progress: Progress
) -> Outcome:
    return await run.store(runtime, _Source(dump, await _site_key(dump), title, host), progress)


class _Source(Source):
    def __init__(self, dump: Dump, key: str, title: str, host: str | None) -> None:
        self._dump, self._title, self._host = dump, title, host
        self.site = Site(key, is_history=True)
        self.post_count = dump.size
        self.to_markdown = partial(_to_markdown, host)

    def people(self) -> Iterator[Person]:
        for user_id, name, is_listed, first_at in self._dump.authors(_name_of):
            key = self._author_key(user_id, name)
            yield Person(key, name, first_at, is_name_a_guess=not is_listed)

    def forums(self) -> Iterator[Forum]:
        description = (
            f"Imported from the data dump of {self._host or 'a Stack Exchange site'}. Its posts"
            " were written there by the users named on them, and are licensed under CC BY-SA"
            " (https://stackoverflow.com/help/licensing). They were converted to Markdown."
        )
        yield Forum(self.site.key, self._title, [EVERYONE], [MEMBERS], description=description)

    def posts(self) -> Iterator[Post]:
        for number, entry in enumerate(self._dump.entries()):
            key = _post_key(entry.id, entry.created_at, entry.kind)
            if entry.kind == Kind.QUESTION:
                topic = Topic(key, self.site.key, _title_of(entry))
            name = _name_of(None, entry.signature) if entry.user_id is None else ""
            author = self._author_key(entry.user_id, name)
            yield Post(key, topic, number, author, entry.created_at, entry, entry.edited_at)

    def _author_key(self, user_id: int | None, name: str) -> str:
        """Many users share a name, so a name stands in only where the user's id is gone."""
        return f"{self.site.key}:" + (f"name:{name}" if user_id is None else f"user:{user_id}")


async def _site_key(dump: Dump) -> str:
    """By any question that was imported before, since a newer dump may lack some."""
    questions = dump.questions()
    while keys := [_post_key(*question) for question in islice(questions, _QUESTIONS_AT_ONCE)]:
        if author_key := await sql.AUTHOR_KEYS_OF_POSTS.value(keys=keys):
            return ":".join(author_key.split(":")[:3])
    return "se:{}:{}".format(*next(dump.questions()))


def _post_key(post_id: int, created_at: int, kind: int = Kind.QUESTION) -> str:
    """A dump does not name its site. But no two sites gave one id in the same millisecond."""
    return f"se:{'comment' if kind == Kind.COMMENT else 'post'}:{post_id}:{created_at}"


def _title_of(entry: Entry) -> str:
    return fitting.line(entry.title, limits.TITLE_LENGTH) or f"Question {entry.id}"


def _name_of(user_id: int | None, name: str) -> str:
    unnamed = "Unknown" if user_id is None else f"user{user_id}"
    return fitting.line(name, limits.NAME_LENGTH) or unnamed


def _to_markdown(host: str | None, entry: Entry) -> str:
    if entry.kind == Kind.COMMENT:
        return bodies.from_comment(entry.text, host)
    body = bodies.from_html(entry.text, host)
    if entry.kind == Kind.QUESTION:
        body = body if body.strip() else bodies.from_text(_title_of(entry))
        if host:
            body += f"\n\n*From [{host}](https://{host}/q/{entry.id}), under CC BY-SA.*"
    return body
