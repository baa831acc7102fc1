import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from readmark.cli.base import cli, with_runtime
from readmark.core import limits
from readmark.core.errors import SetupError, Unavailable
from readmark.core.settings import load_settings
from readmark.core.text import check_line

if TYPE_CHECKING:
    from readmark.importers.records import Outcome, Progress
    from readmark.importers.stackexchange.staging import Dump

_HOST = re.compile(r"([a-z0-9-]{1,63}\.){1,4}(com|net)")
_GO_ON = "Run the same command again to go on. A new forum stays hidden until it is whole."
_WITHOUT = {
    "Comments.xml": "no comments were imported",
    "Users.xml": "authors are named by their number, such as user12",
}

importers = typer.Typer(help="Import another system's dump.", no_args_is_help=True)
cli.add_typer(importers, name="import")


@importers.command()
def stackexchange(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The unpacked dump.")],
    title: Annotated[
        str | None, typer.Option(help="For a new forum. Left out: the folder's name.")
    ] = None,
    site: Annotated[
        str | None,
        typer.Option(
            help="The site's host, such as history.stackexchange.com, for links to the original"
            " questions. Left out: the folder's name, if that is a host."
        ),
    ] = None,
) -> None:
    """Import a Stack Exchange data dump as one forum. A second run adds only what is missing."""
    # Imported here, so that a server does not carry the XML and HTML libraries.
    from readmark.importers.stackexchange.source import import_dump
    from readmark.importers.stackexchange.staging import stage

    name = folder.resolve().name
    forum_title = check_line("--title", name if title is None else title, limits.TITLE_LENGTH)
    host = re.sub(r"^https?://|/$", "", (name if site is None else site).lower())
    if site is not None and not _HOST.fullmatch(host):
        raise SetupError("--site is wrong: write a host such as history.stackexchange.com.")

    known_host, settings = host if _HOST.fullmatch(host) else None, load_settings()
    with _resumable(), _progress() as progress, stage(folder, progress) as dump:
        outcome = with_runtime(
            lambda runtime: import_dump(runtime, dump, forum_title, known_host, progress), settings
        )
    typer.echo("\n".join(_report(dump, outcome)))


@importers.command()
def discourse(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The .tar.gz or .sql.gz.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Report what would come, and store nothing.")
    ] = False,
) -> None:
    """Import a Discourse backup, with its members' passwords and what they have read."""
    from readmark.importers.discourse import report
    from readmark.importers.discourse.source import opened
    from readmark.importers.store.run import store

    settings = load_settings()
    with _resumable(), _progress() as progress, opened(file, settings, progress) as source:
        outcome = with_runtime(
            lambda runtime: store(runtime, source, progress, dry_run=dry_run), settings
        )
    typer.echo("\n".join(report.lines(source, outcome, dry_run=dry_run)))


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except Unavailable:
        raise SetupError(f"The database is full or not available. {_GO_ON}") from None
    except KeyboardInterrupt:
        raise SetupError(f"The import was interrupted. {_GO_ON}") from None


@contextmanager
def _progress() -> Iterator["Progress"]:
    """Bars on a terminal, and a line for each tenth anywhere else."""
    from rich.console import Console
    from rich.progress import Progress as Bars

    console = Console(stderr=True)
    bars, tasks = Bars(console=console), {}
    tenths: dict[str, int] = {}

    def draw(step: str, done: int, total: int) -> None:
        if step not in tasks:
            tasks[step] = bars.add_task(step, total=total)
        bars.update(tasks[step], completed=done)

    def print_line(step: str, done: int, total: int) -> None:
        if tenths.get(step) != (tenth := 10 * done // total):
            tenths[step] = tenth
            typer.echo(f"{step}: {100 * done // total}%", err=True)

    if console.is_terminal:
        with bars:
            yield draw
    else:
        yield print_line


def _report(dump: "Dump", outcome: "Outcome") -> Iterator[str]:
    where = "".join(f' into the forum "{title}"' for title in outcome.forum_titles)
    topics, posts = outcome.added["topics"], outcome.added["posts"]
    yield f"Imported {_count(topics, 'topic')} and {_count(posts, 'post')}{where}."
    if updated := outcome.updated["posts"]:
        yield f"Updated {_count(updated, 'post')} that had been edited on the site."
    passed_over = dump.passed_over + outcome.passed_over
    for what, count in sorted(passed_over.items()):
        yield f"Passed over {what}: {count:,}."
    if dump.unread_files:
        yield f"Passed over files that hold nothing a forum shows: {', '.join(dump.unread_files)}."
    for name in dump.missing_files:
        yield f"There is no {name}, so {_WITHOUT[name]}."


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
