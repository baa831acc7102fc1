"""Brings readmark/locales up to date with the code. --check only lists what is wrong there.

A language tag as an argument starts that language's catalogue.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from babel import Locale
from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from readmark.core.languages import CATALOGUES

_SOURCES = [
    ("static/**", "ignore"),
    ("**.py", "python"),
    *((f"**.{suffix}", "jinja2") for suffix in ("html", "xml", "jinja")),
]
# Jinja's extractor would pass over a template that it cannot parse.
_OPTIONS = {"**": {"trimmed": "true", "newstyle_gettext": "true", "silent": "false"}}
# A lone % would fail when it is filled in, and a template takes a translation as HTML.
_PLACEHOLDER = re.compile(r"%%|%\(\w+\)[sd]|%|<[^>]*>?")


def extract(folder: Path = CATALOGUES.parent) -> Catalog:
    used = Catalog()
    found = extract_from_dir(
        folder, _SOURCES, _OPTIONS, comment_tags=["Translators:"], strip_comment_tags=True
    )
    for file, _, text, comments, context in found:
        used.add(text, locations=[(file, None)], auto_comments=comments, context=context)
    return used


def read(file: Path) -> Catalog:
    with file.open("rb") as source:
        return read_po(source, abort_invalid=True)


def problems(catalogue: Catalog, used: Catalog) -> Iterator[str]:
    wanted = {message.id for message in used if message.id}
    present = {message.id: message for message in catalogue if message.id}
    yield from (f"missing: {text!r}" for text in wanted - set(present))
    for text, message in present.items():
        forms = _forms(message.string)
        if text not in wanted:
            yield f"no longer used: {text!r}"
        elif message.fuzzy or not all(forms):
            yield f"not translated: {text!r}"
        elif any(_placeholders(form) != _placeholders(_forms(text)[-1]) for form in forms):
            yield f"other placeholders: {text!r}"


def update(file: Path, used: Catalog) -> None:
    if file.exists():
        catalogue = read(file)
    else:
        locale = Locale.parse(file.stem, sep="-")
        catalogue = Catalog(locale, project="readmark", header_comment="", fuzzy=False)
    catalogue.update(used, update_creation_date=False)
    with file.open("wb") as target:
        write_po(target, catalogue, width=100, ignore_obsolete=True, include_lineno=False)


def _forms(text: object) -> tuple[str, ...]:
    return tuple(text) if isinstance(text, tuple | list) else (text or "",)


def _placeholders(text: str) -> set[str]:
    return set(_PLACEHOLDER.findall(text)) - {"%%"}


def main() -> None:
    used = extract()
    started = [CATALOGUES / f"{tag}.po" for tag in sys.argv[1:] if tag != "--check"]
    files = sorted({*CATALOGUES.glob("*.po"), *started})
    if "--check" not in sys.argv:
        for file in files:
            update(file, used)
    elif wrong := [f"{file.name}: {each}" for file in files for each in problems(read(file), used)]:
        sys.exit("\n".join([*wrong, "Run make generate, and translate what it adds."]))


if __name__ == "__main__":
    main()
