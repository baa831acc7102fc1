"""The `readmark` command, a file per subcommand."""

import sys

from readmark.cli.base import cli
from readmark.core.errors import ReadmarkError, SetupError
from readmark.core.modules import import_all


def main() -> None:
    import_all(sys.modules[__name__])
    try:
        cli(prog_name="readmark")
    except (SetupError, ReadmarkError) as error:
        sys.exit(f"readmark: {error}")
