"""What earlier runs stored, found by the source's keys."""

from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

import orjson

from readmark.importers.store.job import Job
from readmark.models.sql import imported_people
from readmark.models.sql import importing as sql
from readmark.models.sql.imported_people import ImportedAuthor
from readmark.models.sql.importing import Home, ImportedPost
from readmark.models.tables.content import Forum


class Of(StrEnum):
    GROUP = "group"
    ACCOUNT = "account"
    CHOICES = "choices"
    FORUM = "forum"
    TOPIC = "topic"
    WITHDRAWAL = "withdrawal"
    CONVERSATION = "conversation"
    MESSAGE = "message"
    UPLOAD = "upload"


class Origin(NamedTuple):
    target_id: int
    stated: Any = None


async def find(kind: Of, keys: Iterable[str]) -> dict[str, Origin]:
    asked = [f"{kind} {key}" for key in set(keys)]
    rows = await sql.ORIGINS.rows(keys=asked) if asked else ()
    return {key[len(kind) + 1 :]: Origin(id_, orjson.loads(stated)) for key, id_, stated in rows}


async def note(kind: Of, origins: Mapping[str, Origin]) -> None:
    if origins:
        await sql.NOTE_ORIGINS.run(
            rows=[
                (f"{kind} {key}", target_id, orjson.dumps(stated).decode())
                for key, (target_id, stated) in origins.items()
            ]
        )


async def forget(kind: Of, key: str) -> None:
    await sql.FORGET_ORIGIN.run(key=f"{kind} {key}")


async def authors(keys: Iterable[str]) -> dict[str, ImportedAuthor]:
    rows = await imported_people.AUTHORS.rows(keys=list(set(keys)))
    return {row[0]: ImportedAuthor._make(row[1:]) for row in rows}


async def posts(keys: Iterable[str]) -> dict[str, ImportedPost]:
    return {row[0]: ImportedPost._make(row[1:]) for row in await sql.POSTS.rows(keys=list(keys))}


async def forum_ids(keys: Iterable[str]) -> dict[str, int]:
    """Without those that were deleted here."""
    return dict(await Forum.filter(import_key__in=set(keys)).values_list("import_key", "id"))


async def homes(job: Job, keys: Collection[str]) -> dict[str, Home]:
    """Where topics' posts go, wherever moderators have moved or merged them.

    History follows its opening post. A living forum's moderators make new topics of old posts, so
    there the post would lead to the topic that it has left.
    """
    if job.is_history:
        ids = {key: post.topic_id for key, post in (await posts(keys)).items()}
    else:
        ids = {key: origin.target_id for key, origin in (await find(Of.TOPIC, keys)).items()}
    found: dict[str, Home] = {}
    while ids:
        by_id = await homes_by_id(ids.values())
        found |= {key: by_id[id_] for key, id_ in ids.items()}
        ids = {key: into for key in ids if (into := found[key].merged_into_id)}
    return found


async def homes_by_id(ids: Iterable[int]) -> dict[int, Home]:
    return {row[0]: Home._make(row) for row in await sql.HOMES.rows(ids=list(set(ids)))}
