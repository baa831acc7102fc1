"""Old addresses: noting them, and putting today's in their place in a body."""

import html
import re
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import unquote

from readmark.core import paths
from readmark.importers.store import fitting
from readmark.importers.store.job import Job
from readmark.importers.store.rendering import LOCAL_LINK, Text
from readmark.models.sql import importing as sql
from readmark.models.sql.importing import Destination
from readmark.models.tables.importing import LeadsTo
from readmark.services.content import old_addresses

# PostgreSQL cannot index much more.
_LONGEST_PATH = 500

_IN_MARKDOWN = re.compile(r"(\[@(?:\\.|[^]\\\n]){1,200})?\]\((/[^\s)]*)(\)?)")
_MENTION = re.compile(r'<a href="(/[^"]*)"[^>]*>(@[^<]*)</a>')


async def note(job: Job, known: Iterable[tuple[Sequence[str], LeadsTo, int]]) -> None:
    """Takes each thing's addresses, its kind and its id."""
    rows = {
        path: (path, job.site.number, kind.value, id_)
        for own, kind, id_ in known
        for path in map(plain, own)
        if len(path) <= _LONGEST_PATH
    }
    if rows:
        await sql.NOTE_ADDRESSES.run(rows=list(rows.values()))


def paths_in(texts: Iterable[Text]) -> set[str]:
    found = (link for t in texts if t.has_local_links for link in LOCAL_LINK.finditer(t.html))
    return {plain(html.unescape(link[2])) for link in found}


async def destinations(job: Job, wanted: Iterable[str]) -> dict[str, Destination]:
    asked = list(wanted)
    rows = await sql.DESTINATIONS.rows(paths=asked, site=job.site.number) if asked else ()
    return {row[0]: Destination._make(row[1:]) for row in rows}


def resolved(text: Text, known: Mapping[str, Destination]) -> tuple[str, str, set[int]]:
    """Its body, its HTML and its uploads. A link to what is yet to come is left to the redirect."""
    if not text.has_local_links:
        return text.body, text.html, set()
    # What looks like a link in code is none.
    linked, uploads = paths_in([text]), set()

    def in_markdown(link: re.Match[str]) -> str:
        words, path, end = link[1] or "", plain(link[2]), link[3]
        to = known.get(path)
        if path in linked and words and end and (to is None or to.kind == LeadsTo.PERSON):
            return f"@{to.name}" if to else words[1:]
        address = _address_of(to) if path in linked else None
        return f"{words}]({address}{end}" if address else link[0]

    def mention(link: re.Match[str]) -> str:
        to = known.get(plain(html.unescape(link[1])))
        if to is None or to.kind != LeadsTo.PERSON:
            return link[0] if to else link[2]
        name = html.escape(f"@{to.name}", quote=False)
        return (
            f'<a class="mention" href="{paths.person(to.id)}">{name}</a>' if to.marker_id else name
        )

    def in_html(link: re.Match[str]) -> str:
        to = known.get(plain(html.unescape(link[2])))
        if to and to.kind == LeadsTo.UPLOAD:
            uploads.add(to.id)
        return f'{link[1]}="{address}"' if (address := _address_of(to)) else link[0]

    made = LOCAL_LINK.sub(in_html, _MENTION.sub(mention, text.html))
    return _IN_MARKDOWN.sub(in_markdown, text.body), made, uploads


def _address_of(to: Destination | None) -> str | None:
    # A conversation's id is not for a post's readers.
    if to is None or to.kind == LeadsTo.CONVERSATION:
        return None
    return old_addresses.page_of(to.kind, to.id, to.topic_id or 0)


def plain(path: str) -> str:
    return fitting.storable(unquote(path))
