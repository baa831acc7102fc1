"""Templates, in the site's language. They escape every value that is not marked as HTML."""

import re
from functools import cache, lru_cache, partial
from typing import Any

import jinja2
import regex
from babel import Locale, dates

from readmark.core import clock, languages, paths
from readmark.core.direction import isolated
from readmark.models.tables.people import AuthorKind
from readmark.server.pages import bodies
from readmark.services.base.site_settings import SiteSettings
from readmark.services.content import made_up

# One of these would make a whole feed unreadable.
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_INITIAL = regex.compile(r"(?<=^|\s)[\p{L}\p{N}]")


def render(template: str, site: SiteSettings, **values: Any) -> str:
    environment = _environment(languages.words(site.language).language)
    text = environment.get_template(template).render(site=site, **values)
    return _NOT_IN_XML.sub("", text) if template.endswith(".xml") else text


def timestamp(at: int) -> str:
    return clock.to_datetime(at).isoformat(timespec="seconds")


@lru_cache(1024)
def hue(name: str) -> int:
    """Of an avatar without a picture, as in web/src/ui/Person.tsx."""
    total = 7
    for letter in name:
        total = (total * 31 + ord(letter)) % 360
    return total


@lru_cache(1024)
def _initials(name: str) -> str:
    return "".join(_INITIAL.findall(name)[:2]).upper() or "?"


@lru_cache(4096)
def _day(day: int, today: int, language: str) -> str:
    """Both count days since 1970. As in the client, the present year is left out."""
    then, now = (clock.to_datetime(each * clock.DAY) for each in (day, today))
    if then.year != now.year:
        return languages.words(language).date(then.date())
    return dates.format_skeleton("MMMd", then, locale=Locale.parse(language, sep="-"))


@cache
def _environment(language: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        extensions=["jinja2.ext.i18n"],
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    words = languages.words(language)
    environment.install_gettext_translations(words.translations, newstyle=True)  # type: ignore[attr-defined]
    environment.policies["ext.i18n.trimmed"] = True
    locale = Locale.parse(language, sep="-")
    direction = "rtl" if languages.is_right_to_left(language) else "ltr"
    environment.globals.update(paths=paths, direction=direction, GUEST=AuthorKind.GUEST)
    environment.globals["is_cyrillic"] = bool(
        regex.match(r"\p{Cyrillic}", locale.language_name or "")
    )
    environment.filters.update(
        day=lambda at: _day(at // clock.DAY, clock.now() // clock.DAY, language),
        number=words.number,
        timestamp=timestamp,
        hue=hue,
        isolated=isolated,
        as_name=partial(made_up.name, words),
        as_title=partial(made_up.title, words),
        as_body=partial(bodies.prepared, words),
        initials=_initials,
    )
    return environment
