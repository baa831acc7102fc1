"""SQLite: one connection that writes, and a few that read beside it."""

import asyncio
import re
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import aiosqlite
import orjson
from filelock import AsyncFileLock
from tortoise.backends.sqlite.client import SqliteClient

from readmark.core.errors import SetupError
from readmark.models.engines.base import Engine, Mode, Row
from readmark.models.engines.pool import WAIT_SECONDS, Pool

_OLDEST_VERSION = (3, 35)
_READERS = 3
_INTERRUPT_SECONDS = 0.05
_OUTAGES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOMEM,
    sqlite3.SQLITE_PROTOCOL,
}
_WRITER_PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=FULL",
    # Erased text does not stay behind in free pages.
    "secure_delete=ON",
    # After a large transaction, the log's file shrinks to this.
    f"journal_size_limit={64 * 2**20}",
    # There are none. Were there any, a migration that rebuilds a table would empty its children.
    "foreign_keys=OFF",
)


_FUNCTIONS = {
    "GREATEST": "max",
    "LEAST": "min",
    "json_agg": "json_group_array",
    "json_build_array": "json_array",
}


def _rows(match: re.Match[str]) -> str:
    names = match[2].replace(",", " ").split()
    columns = ", ".join(f"json_extract(value, '$[{i}]') AS {name}" for i, name in enumerate(names))
    # The LIMIT keeps the planner from merging this into the outer query and parsing rows twice.
    return f"(SELECT {columns} FROM json_each({match[1]}) LIMIT -1 OFFSET 0)"


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


class SqliteEngine(Engine, SqliteClient):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.readers = Pool(_READERS, partial(self._connect, "query_only=ON"), self)
        self.writers = Pool(1, partial(self._connect, *_WRITER_PRAGMAS), self)
        self._opened: list[aiosqlite.Connection] = []

    async def create_connection(self, with_db: bool) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_VERSION:
            raise SetupError(f"SQLite 3.35 or later is needed; this is {sqlite3.sqlite_version}.")
        path = Path(self.filename)
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # SQLite gives its journal files the permissions of this one.
            path.touch(mode=0o600)
        # Two processes that switch a new file to WAL together do not wait for each other.
        async with AsyncFileLock(f"{path}.lock", mode=0o600):
            await self.writers.open(1)
        await self.readers.open(_READERS)

    async def close(self) -> None:
        await self.readers.close()
        await self.writers.close()
        # The thread of one that is still lent would keep the process from ending.
        while self._opened:
            await self._opened.pop().close()

    async def _connect(self, *pragmas: str) -> aiosqlite.Connection:
        connection = await aiosqlite.connect(
            self.filename, isolation_level=None, timeout=WAIT_SECONDS, cached_statements=512
        )
        self._opened.append(connection)
        connection.row_factory = sqlite3.Row
        for pragma in ("cache_size=-32000", "temp_store=MEMORY", *pragmas):
            await connection.execute_fetchall(f"PRAGMA {pragma}")
        return connection

    def is_open(self, connection: Any) -> bool:
        return True

    async def disconnect(self, connection: Any) -> None:
        await connection.close()

    async def recover(self, connection: Any) -> None:
        # The connection's thread works in order, so this follows whatever was cancelled.
        caught_up = asyncio.ensure_future(connection.cursor())
        while not caught_up.done():
            # Repeated, since it does nothing to a statement that has not started yet.
            await connection.interrupt()
            await asyncio.wait([caught_up], timeout=_INTERRUPT_SECONDS)
        with suppress(sqlite3.Error):
            await connection.rollback()

    def compile(self, portable: str) -> str:
        text = re.sub(r"ROWS\((:\w+) AS ([^)]+)\)", _rows, portable)
        text = re.sub(r"\bIN (:\w+)", r"IN (SELECT value FROM json_each(\1))", text)
        text = re.sub(r"\bFOR (NO KEY )?UPDATE( OF \w+)?( SKIP LOCKED)?", "", text)
        for name, own in _FUNCTIONS.items():
            text = text.replace(f"{name}(", f"{own}(")
        return text

    def placeholder(self, number: int) -> str:
        return f"?{number}"

    async def run(self, connection: Any, statement: str, values: list[Any]) -> Sequence[Row]:
        bound = [orjson.dumps(v).decode() if isinstance(v, list) else v for v in values]
        rows: Sequence[Row] = await connection.execute_fetchall(statement, bound)
        return rows

    async def execute_script(self, query: str) -> None:
        """One statement at a time, because sqlite3's own way commits the open transaction."""
        statement = ""
        for piece in query.split(";"):
            statement += f"{piece};"
            if sqlite3.complete_statement(statement):
                await self.execute_query(statement)
                statement = ""

    async def begin(self, connection: Any, mode: Mode) -> None:
        # A deferred transaction that turns to writing fails at once beside another process.
        statement = "BEGIN" if mode is Mode.SNAPSHOT else "BEGIN IMMEDIATE"
        while True:
            try:
                await connection.execute_fetchall(statement)
                return
            except sqlite3.OperationalError as error:
                if mode is not Mode.BULK or _code(error) != sqlite3.SQLITE_BUSY:
                    raise

    async def commit(self, connection: Any) -> bool:
        was_open: bool = connection.in_transaction
        await connection.commit()
        return was_open

    async def roll_back(self, connection: Any) -> None:
        await connection.rollback()

    def is_outage(self, connection: Any, error: BaseException) -> bool:
        return _code(error) in _OUTAGES

    def note_outage(self, connection: Any, error: BaseException) -> None:
        if _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            self.has_refused_write = True

    async def is_read_only(self) -> bool:
        """SQLite tells only by refusing a write."""
        return False

    async def table_names(self) -> set[str]:
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
        return {name for (name,) in await self.fetch(query, [])}

    async def insert_rows(self, table: str, columns: list[str], rows: Sequence[Row]) -> None:
        names, marks = '", "'.join(columns), ", ".join("?" * len(columns))
        await self.execute_many(f'INSERT INTO "{table}" ("{names}") VALUES ({marks})', list(rows))

    async def last_id(self, table: str, column: str) -> int:
        rows = await self.fetch("SELECT seq FROM sqlite_sequence WHERE name = ?", [table])
        return int(rows[0][0]) if rows else 0

    async def set_last_id(self, table: str, column: str, number: int) -> None:
        await self.fetch("DELETE FROM sqlite_sequence WHERE name = ?", [table])
        await self.fetch("INSERT INTO sqlite_sequence VALUES (?, ?)", [table, number])


client_class = SqliteEngine
