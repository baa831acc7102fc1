"""The other systems' sites that were imported here, or are being."""

from pydantic import BaseModel, TypeAdapter

from readmark.models.sql import importing as sql
from readmark.services.base.site_settings import Registration


class ImportedSite(BaseModel):
    # From 1, in the order of their first imports.
    number: int
    # When its first import became whole. Zero until then.
    whole_at: int = 0
    # Of the newest backup whose import has begun.
    taken_at: int = 0
    # The ids of its posts that nobody sees yet, as first and last of each run.
    incoming: list[tuple[int, int]] = []
    # The rest is of the last backup that was imported whole.
    reacted_through: int = 0
    registration: Registration = Registration.OPEN
    newcomers_send_messages: bool = True
    address_rules: list[tuple[str, str]] = []
    # Of the costliest password hash that it ever brought.
    password_rounds: int = 0


_BY_KEY = TypeAdapter(dict[str, ImportedSite])


async def load() -> dict[str, ImportedSite]:
    row = await sql.ORIGINS.row(keys=[sql.SITES_KEY])
    return _BY_KEY.validate_json(row["stated"]) if row else {}


async def store(key: str, site: ImportedSite) -> None:
    """In an exclusive write."""
    sites = await load() | {key: site}
    await sql.NOTE_ORIGINS.run(rows=[(sql.SITES_KEY, 0, _BY_KEY.dump_json(sites).decode())])
