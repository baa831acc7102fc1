"""What the operator is told at the end."""

from collections import Counter
from collections.abc import Iterator

from readmark.importers.discourse.source import Discourse
from readmark.importers.records import Outcome
from readmark.services.base.site_settings import Registration

_ALWAYS_NAMED = "members", "forums", "topics", "posts"
_OTHERS = "authors groups reactions uploads conversations messages ignores watches"
_REGISTRATION = {Registration.INVITATION: "by invitation", Registration.CLOSED: "closed"}


def lines(source: Discourse, outcome: Outcome, *, dry_run: bool) -> Iterator[str]:
    if dry_run:
        yield "This was a dry run, and nothing was stored. A real run would report:"
    yield f"Imported {_counts(outcome.added, *_ALWAYS_NAMED)}."
    if others := [kind for kind in _OTHERS.split() if outcome.added[kind]]:
        yield f"With them came {_counts(outcome.added, *others)}."
    if updated := +outcome.updated:
        yield f"Updated {_counts(updated, *updated)}."
    for what, count in sorted((source.left_out + outcome.passed_over).items()):
        yield f"Passed over {what}: {count:,}."
    for kind, renamed in ("member", outcome.renamed), ("group", outcome.renamed_groups):
        for old, new in renamed:
            yield f'The {kind} "{old}" is "{new}" here, where that name is taken or not allowed.'
    for name in outcome.rights_withheld:
        yield f'"{name}" had a second factor, and has no staff rights until you give them.'
    if source.site.is_login_only:
        yield "Only members read the forums, as on the site."
    if mode := outcome.registration and _REGISTRATION.get(outcome.registration):
        yield f"Registration is now {mode}, because the site {source.registration_reason}."
    if outcome.stopped_newcomers_messages:
        yield "Newcomers now start no conversations, as on the site."
    yield from source.notes


def _counts(counts: Counter[str], *kinds: str) -> str:
    *first, last = (f"{counts[kind]:,} {_noun(kind, counts[kind])}" for kind in kinds)
    return f"{', '.join(first)} and {last}" if first else last


def _noun(plural: str, count: int) -> str:
    return plural.removesuffix("es" if plural == "watches" else "s") if count == 1 else plural
