"""Safe changes to the columns of a SQLite table."""

from typing import Any

from tortoise.indexes import Index
from tortoise.migrations.constraints import UniqueConstraint
from tortoise.migrations.schema_editor import SqliteSchemaEditor


class KeepingSqliteEditor(SqliteSchemaEditor):
    """To alter or remove a column, Tortoise rebuilds its table from the columns alone.

    This puts back the table's indexes, unique constraints, triggers and last id.
    """

    client: Any

    async def _remake_table(
        self,
        model: Any,
        create_field: Any = None,
        delete_field: Any = None,
        alter_fields: Any = None,
    ) -> None:
        table, key = model._meta.db_table, model._meta.db_pk_column
        last_id = await self.client.last_id(table, key)
        triggers = await self.client.fetch(
            "SELECT sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ?", [table]
        )
        indexes = await self._indexes(table)
        # Otherwise SQLite checks other tables' triggers at the moment when this one is missing.
        await self.client.execute_script("PRAGMA legacy_alter_table=ON")
        await super()._remake_table(model, create_field, delete_field, alter_fields)
        await self.client.execute_script("PRAGMA legacy_alter_table=OFF")

        for statement, is_unique, columns in indexes:
            if delete_field and _column(delete_field) in columns:
                continue
            if is_unique and len(columns) == 1 and "WHERE" not in (statement or ""):
                continue  # The column's own definition says whether it is unique.
            if statement:
                await self.client.execute_script(statement)
            else:
                await self.add_constraint(model, UniqueConstraint(fields=columns))
        for old, new in alter_fields or ():
            if old.index != new.index:
                change = self.add_index if new.index else self.remove_index
                await change(model, Index(fields=(_column(new),)))
        for (statement,) in triggers:
            await self.client.execute_script(statement)
        if last_id:
            await self.client.set_last_id(table, key, last_id)

    async def _indexes(self, table: str) -> list[tuple[str | None, bool, tuple[str, ...]]]:
        """Each with its statement, which one that is part of the table's definition lacks."""
        listed = await self.client.fetch(
            """SELECT name, sql, "unique" FROM pragma_index_list(?) JOIN sqlite_master USING (name)
            WHERE origin <> 'pk'""",
            [table],
        )
        columns = "SELECT name FROM pragma_index_info(?) ORDER BY seqno"
        return [
            (
                statement,
                is_unique,
                tuple(row[0] for row in await self.client.fetch(columns, [name])),
            )
            for name, statement, is_unique in listed
        ]


def _column(field: Any) -> str:
    return str(field.source_field or field.model_field_name)
