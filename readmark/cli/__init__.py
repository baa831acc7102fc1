"""The `readmark` command, a file per subcommand."""

import sys

from readmark.cli.base import cli
from readmark.core.errors import ReadmarkError, SetupError, Unavailable
from readmark.core.modules import import_all
from readmark.models import database


def main() -> None:
    import_all(sys.modules[__name__])
    try:
        cli(prog_name="readmark")
    except (SetupError, ReadmarkError) as error:
        if isinstance(error, Unavailable) and error.__cause__:
            sys.exit(f"readmark: The database is not available: {database.why(error)}.")
        sys.exit(f"readmark: {error}")
