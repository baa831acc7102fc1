"""Changing the site's settings."""

from collections.abc import Mapping
from typing import Any

from readmark.core import accent, languages, limits
from readmark.core.errors import BadInput
from readmark.core.text import check_line, check_number, check_storable
from readmark.models.tables.people import Member
from readmark.services.base import mail, site_settings
from readmark.services.base.identify import refresh
from readmark.services.base.site_settings import Registration
from readmark.services.base.visitor import Sender
from readmark.services.content import audit, markdown
from readmark.services.content.permissions import admins_only
from readmark.services.uploads import addresses, branding
from readmark.services.writes import events
from readmark.services.writes.writing import exclusive_write

_LARGEST_NUMBER = 1_000
# The audit log names these, without their text.
_LONG_TEXTS = "description", "rules", "logo_url", "icon_url", "picture_hosts"


async def has_admin() -> bool:
    return await Member.exists(is_admin=True)


async def update(sender: Sender, given: Mapping[str, Any]) -> None:
    """`given` holds fields of `SiteSettings`. The others stay as they are."""
    await admins_only(await refresh(sender))
    wanted = {name: _checked(sender, name, value) for name, value in given.items()}
    rules_html = await markdown.render(wanted.get("rules", ""), sender.client.address)
    async with exclusive_write(sender, admins_only) as (work, _):
        stored = work.visitor.site
        for name, field in ("logo_url", "logoUrl"), ("icon_url", "iconUrl"):
            if name in wanted:
                known = getattr(stored, name)
                wanted[name] = await branding.address_for(work.visitor, field, wanted[name], known)
        changed = {name: value for name, value in wanted.items() if value != getattr(stored, name)}
        if not changed:
            return
        detail = "; ".join(_in_words(name, value) for name, value in changed.items())
        await audit.log(work.visitor, "updateSite", detail)
        if "rules" in changed:
            changed["rules_html"] = rules_html
        updated = stored.model_copy(update=changed)
        await branding.hold(work.visitor, stored, updated)
        await site_settings.store(updated)
        work.emit(events.SiteChanged())


def _checked(sender: Sender, name: str, value: Any) -> Any:
    match name, value:
        case "name", _:
            # Mail software decodes what follows, and the name is in each mail's headers.
            if "=?" in value:
                raise BadInput("name", "BAD_SITE_NAME", "Give a name without =? in it.")
            return check_line("name", value, limits.NAME_LENGTH)
        case "description", _:
            return check_storable("description", value, limits.DESCRIPTION_LENGTH).strip()
        case "language", _:
            return languages.check("language", value)
        case "rules", _:
            rules = check_storable("rules", value, limits.POST_LENGTH).strip()
            return addresses.without_passes(rules)
        case "picture_hosts", _:
            return branding.checked_hosts(value)
        case "accent_color", _:
            if value and not accent.COLOR.fullmatch(value.lower()):
                raise BadInput("accentColor", "BAD_COLOR", "Give a colour such as #2f55d4.")
            return value.lower()
        case _, Registration.CONFIRMED_ADDRESS if not mail.is_set_up(sender.runtime.settings):
            raise BadInput(
                "registration",
                "REGISTRATION_NEEDS_MAIL",
                "Nobody could confirm an address. Set READMARK_SMTP_URL and READMARK_PUBLIC_URL.",
            )
        case _, int():
            first, *others = name.split("_")
            check_number(first + "".join(map(str.title, others)), value, 0, _LARGEST_NUMBER)
    return value


def _in_words(name: str, value: object) -> str:
    if isinstance(value, bool):
        value = "on" if value else "off"
    elif isinstance(value, Registration):
        value = value.value
    words = name.replace("_", " ")
    return words if name in _LONG_TEXTS or value == "" else f"{words}: {value}"
