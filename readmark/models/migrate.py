"""Brings a database to the layout that this release expects."""

from typing import Any

from tortoise.migrations.executor import MigrationExecutor

from readmark.models import database


async def migrate() -> None:
    client: Any = database.engine()
    executor = MigrationExecutor(client, database.APPS)
    async with client.migration_lock(), database.transaction():
        # Tortoise would read this table before it exists, which aborts a PostgreSQL transaction.
        await executor.recorder.ensure_schema(executor._schema_editor(atomic=False))
        await executor.migrate()
