"""What admins have set for the whole site. A visitor has them as `site`, at no further statement.

They are cached with the forum tree, under the layout version. A new one needs no migration.
"""

from enum import Enum

from pydantic import BaseModel, ConfigDict

from readmark.core import word_forms
from readmark.core.languages import ENGLISH
from readmark.models.database import Sql
from readmark.models.sql.search import SET_LANGUAGE
from readmark.models.tables.site import Site

DEFAULT_NAME = "readmark"

_STORED = Sql("SELECT settings FROM site WHERE id = 1")


class Registration(Enum):
    OPEN = "open"
    CONFIRMED_ADDRESS = "confirmed address"
    INVITATION = "invitation"
    CLOSED = "closed"


class SiteSettings(BaseModel):
    """The defaults are a new site's."""

    model_config = ConfigDict(frozen=True)

    name: str = DEFAULT_NAME
    description: str = ""
    language: str = ENGLISH
    forces_language: bool = False
    accent_color: str = ""
    rules: str = ""
    rules_html: str = ""
    logo_url: str = ""
    icon_url: str = ""
    picture_hosts: tuple[str, ...] = ()
    guests_upload: bool = False
    registration: Registration = Registration.OPEN
    guests_always_write: bool = False
    limits_newcomers: bool = True
    newcomer_days: int = 7
    newcomer_conversations_per_day: int = 5
    newcomer_links_per_post: int = 2
    # Set by imports. Each is a run of positions that holds only what a first import brought.
    imported_runs: tuple[tuple[int, int], ...] = ()

    def past_imports(self, floor: int) -> int:
        """For the floor in a guest's credential, which an import could not raise."""
        for after, through in self.imported_runs:
            floor = through if after <= floor < through else floor
        return floor

    @property
    def lets_guests_write(self) -> bool:
        """Or whoever may not register would write as a guest instead."""
        return self.registration is Registration.OPEN or self.guests_always_write


async def load() -> SiteSettings:
    """For jobs, which have no visitor."""
    return SiteSettings.model_validate_json(await _STORED.value() or "{}")


async def store(settings: SiteSettings) -> None:
    await Site.all().update(settings=settings.model_dump_json(exclude_unset=True))
    # If its stems differ, this starts a rebuild of the search index.
    await SET_LANGUAGE.run(language=word_forms.added_language(settings.language))
