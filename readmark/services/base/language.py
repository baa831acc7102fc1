"""Which language a member is written to in."""

from collections.abc import Sequence

from readmark.core import languages
from readmark.core.languages import Words
from readmark.models.sql import visitors as sql
from readmark.services.base.site_settings import SiteSettings


def words_for(site: SiteSettings, chosen: str | None, of_browser: str | None) -> Words:
    """In the same order as the web client."""
    if site.forces_language:
        return languages.words(chosen, site.language)
    return languages.words(chosen, of_browser, site.language)


async def words_of_member(site: SiteSettings, member_id: int) -> Words:
    chosen, of_browser = await sql.LANGUAGES.row(id=member_id) or (None, None)
    return words_for(site, chosen, of_browser)


async def note_browsers(seen: Sequence[tuple[int, str]]) -> None:
    """Takes members with their client's language, for the mails that go while they are away."""
    for member_id, language in seen:
        if language:
            await sql.NOTE_LANGUAGE.run(id=member_id, language=language)
