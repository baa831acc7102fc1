"""What an import does to the site's settings."""

from contextlib import suppress
from typing import Any

from readmark.core import languages, limits
from readmark.core.errors import BadInput
from readmark.importers.store import fitting
from readmark.importers.store.job import Job
from readmark.models.tables.content import Forum
from readmark.services.base import mail, site_settings
from readmark.services.base.site_settings import Registration, SiteSettings
from readmark.services.writes import events

_FROM_OPEN_TO_CLOSED = list(Registration)


async def take_language(job: Job) -> None:
    """Before any post, since search goes by it. A site that has forums keeps its own."""
    settings = await site_settings.load()
    if "language" not in settings.model_fields_set and not await Forum.exists(is_hidden=False):
        with suppress(BadInput):
            tag = languages.check("language", job.source.site.language)
            await _change(job, settings, {"language": tag})


async def plan(job: Job) -> tuple[SiteSettings, dict[str, Any]]:
    """The settings, and what is to change in them."""
    settings, source = await site_settings.load(), job.source.site
    offered = {
        # Mail software decodes what follows, and the name is in each mail's headers.
        "name": fitting.line(source.name.replace("=?", "= ?"), limits.NAME_LENGTH),
        "description": fitting.paragraph(source.description, limits.DESCRIPTION_LENGTH),
    }
    changes: dict[str, Any] = {
        name: value
        for name, value in offered.items()
        if value and name not in settings.model_fields_set and not job.site.whole_at
    }
    wanted = source.registration
    if wanted is Registration.CONFIRMED_ADDRESS and not mail.is_set_up(job.runtime.settings):
        wanted = Registration.INVITATION
    is_stricter = _FROM_OPEN_TO_CLOSED.index(wanted) > _FROM_OPEN_TO_CLOSED.index(
        settings.registration
    )
    # An admin here may have opened it since the last backup.
    if is_stricter and source.registration != job.site.registration:
        changes["registration"] = job.outcome.registration = wanted
    if job.site.newcomers_send_messages and not source.newcomers_send_messages:
        changes |= {"limits_newcomers": True, "newcomer_conversations_per_day": 0}
        job.outcome.stopped_newcomers_messages = True
    return settings, changes


async def follow(job: Job) -> None:
    await _change(job, *await plan(job))


async def _change(job: Job, settings: SiteSettings, changes: dict[str, Any]) -> None:
    if any(getattr(settings, name) != value for name, value in changes.items()):
        await site_settings.store(settings.model_copy(update=changes))
        job.work.emit(events.SiteChanged())
