import typer

from readmark.cli.base import cli, with_runtime
from readmark.jobs import schedule


@cli.command()
def prune() -> None:
    """Remove expired markers and cursors, and compact the rest. Safe beside a running server."""
    removed = with_runtime(lambda runtime: schedule.run_all_now(runtime, schedule.REST_FACTOR))
    kinds = dict.fromkeys(["markers", "cursors", "sessions", "changes", *removed])
    typer.echo("Removed " + ", ".join(_counted(removed[kind], kind) for kind in kinds) + ".")


def _counted(count: int, plural: str) -> str:
    singular = plural.removesuffix("es" if plural.endswith("ches") else "s")
    return f"{count:,} {singular if count == 1 else plural}"
