"""A post's HTML with the words that web/src/ui/postHtml.ts adds to it."""

import html
import re

from babel import Locale, units

from readmark.core.languages import Words
from readmark.server.pages.directions import with_directions
from readmark.services.content import made_up

# As `services/uploads/showing.py` writes them.
_DOWNLOAD = re.compile(r'<a class="download" data-bytes="(\d+)".*?</a>', re.DOTALL)
_STAND_IN = re.compile(r'(<\w+ class="(picture-link|missing-upload)"(?: \w+="[^"]*")*>)([^<]*)')


def prepared(words: Words, shown: str) -> str:
    def label(found: re.Match[str]) -> str:
        text = html.unescape(found[3])
        if found[2] == "picture-link":
            text = words.gettext("Image: %(description)s", description=text)
        else:
            text = words.gettext("%(name)s (not available)", name=text or words.gettext("A file"))
        return found[1] + html.escape(text)

    body = _STAND_IN.sub(label, made_up.body_html(words, shown))
    body = _DOWNLOAD.sub(lambda link: f"{link[0]} ({_size(int(link[1]), words.language)})", body)
    return with_directions(body)


def _size(count: int, language: str) -> str:
    locale = Locale.parse(language, sep="-")
    if count < 1e3:
        return units.format_unit(count, "digital-byte", locale=locale)
    value, unit = (count / 1e3, "kilobyte") if count < 1e6 else (count / 1e6, "megabyte")
    rounded = round(value, 2 if value < 10 else 0)
    return units.format_unit(rounded, f"digital-{unit}", "short", locale=locale)
