"""Writes schema.graphql and the first migration from the code. With --check, only compares."""

import asyncio
import sys
from pathlib import Path

from tortoise.context import TortoiseContext
from tortoise.migrations.autodetector import MigrationAutodetector

from readmark.models import database
from readmark.schema import schema

ROOT = Path(__file__).parent.parent
SCHEMA = ROOT / "schema.graphql"
FIRST_MIGRATION = ROOT / "readmark/models/migrations/0001_initial.py"


async def missing_migrations() -> list:
    with TortoiseContext() as context:
        await context.init(database.tortoise_config(Path("unused")), init_connections=False)
        return await MigrationAutodetector(context.apps, database.APPS).changes()


def main() -> None:
    printed = f"{schema}\n"
    if "--check" in sys.argv:
        if SCHEMA.read_text() != printed:
            sys.exit("schema.graphql differs from the code. Run: make generate")
        if asyncio.run(missing_migrations()):
            sys.exit("The migrations differ from the models. Run: make generate")
        return
    SCHEMA.write_text(printed)
    FIRST_MIGRATION.unlink(missing_ok=True)
    for migration in asyncio.run(missing_migrations()):
        # Tortoise leaves out generated=False, and would then take the column for another one.
        text = migration.as_string().replace(
            "IntField(primary_key=True", "IntField(generated=False, primary_key=True"
        )
        FIRST_MIGRATION.write_text(text)


if __name__ == "__main__":
    main()
