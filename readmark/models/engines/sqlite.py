"""SQLite: one connection that writes, and a few that read beside it."""

import asyncio
import re
import sqlite3
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, suppress
from pathlib import Path
from typing import Any

import aiosqlite
import orjson
from filelock import AsyncFileLock
from tortoise.backends.sqlite.client import SqliteClient

from readmark.core.errors import SetupError
from readmark.models.engines.base import WAIT_SECONDS, Engine, Mode, Row

_OLDEST_VERSION = (3, 35)
_READERS = 3
_OUTAGES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOMEM,
}


def _rows(match: re.Match[str]) -> str:
    names = match[2].replace(",", " ").split()
    columns = ", ".join(f"json_extract(value, '$[{i}]') AS {name}" for i, name in enumerate(names))
    # The LIMIT keeps the planner from merging this into the outer query and parsing rows twice.
    return f"(SELECT {columns} FROM json_each({match[1]}) LIMIT -1 OFFSET 0)"


class SqliteEngine(Engine, SqliteClient):
    async def create_connection(self, with_db: bool) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_VERSION:
            raise SetupError(f"SQLite 3.35 or later is needed; this is {sqlite3.sqlite_version}.")
        self._opened: list[aiosqlite.Connection] = []
        path = Path(self.filename)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # SQLite gives its journal files the permissions of this one.
        path.touch(mode=0o600)
        self._writers: asyncio.LifoQueue[aiosqlite.Connection] = asyncio.LifoQueue()
        self._readers: asyncio.LifoQueue[aiosqlite.Connection] = asyncio.LifoQueue()
        # Two processes that switch a new file to WAL together do not wait for each other.
        async with self.migration_lock():
            self.writer = await self._open(
                "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=FAST"
            )
        self._writers.put_nowait(self.writer)
        for _ in range(_READERS):
            self._readers.put_nowait(await self._open("query_only=ON"))

    async def _open(self, *pragmas: str) -> aiosqlite.Connection:
        connection = await aiosqlite.connect(
            self.filename, isolation_level=None, timeout=WAIT_SECONDS, cached_statements=512
        )
        self._opened.append(connection)
        connection.row_factory = sqlite3.Row
        for pragma in ("cache_size=-32000", "temp_store=MEMORY", *pragmas):
            await connection.execute_fetchall(f"PRAGMA {pragma}")
        return connection

    async def close(self) -> None:
        for connection in reversed(getattr(self, "_opened", [])):
            await connection.close()
        self._opened = []

    def compile(self, portable: str) -> str:
        text = re.sub(r"ROWS\((:\w+) AS ([^)]+)\)", _rows, portable)
        text = re.sub(r"\bIN (:\w+)", r"IN (SELECT value FROM json_each(\1))", text)
        text = re.sub(r"\bFOR (NO KEY )?UPDATE( OF \w+)?( SKIP LOCKED)?", "", text)
        for name, own in ("GREATEST", "max"), ("LEAST", "min"), ("json_agg", "json_group_array"):
            text = text.replace(f"{name}(", f"{own}(")
        return text

    def placeholder(self, number: int) -> str:
        return f"?{number}"

    async def run(self, connection: Any, statement: str, values: list[Any]) -> Sequence[Row]:
        bound = [orjson.dumps(v).decode() if isinstance(v, list) else v for v in values]
        rows: Sequence[Row] = await connection.execute_fetchall(statement, bound)
        return rows

    async def execute_many(self, query: str, values: list[list[Any]]) -> None:
        async with self.transaction(Mode.SHARED), self.acquire_connection() as connection:
            await connection.executemany(query, values)

    async def execute_script(self, query: str) -> None:
        """One statement at a time, because sqlite3's own way commits the open transaction."""
        statement = ""
        for piece in query.split(";"):
            statement += f"{piece};"
            if sqlite3.complete_statement(statement):
                await self.execute_query(statement)
                statement = ""

    async def borrow(self, writing: bool) -> Any:
        async with asyncio.timeout(WAIT_SECONDS):
            return await (self._writers if writing else self._readers).get()

    async def give_back(self, connection: Any) -> None:
        (self._writers if connection is self.writer else self._readers).put_nowait(connection)

    async def begin(self, connection: Any, mode: Mode) -> None:
        # A deferred transaction that turns to writing fails at once beside another process.
        await connection.execute_fetchall("BEGIN" if mode is Mode.SNAPSHOT else "BEGIN IMMEDIATE")

    async def commit(self, connection: Any) -> None:
        await connection.commit()

    async def roll_back(self, connection: Any) -> None:
        # The connection's thread works in order, so this follows whatever was cancelled.
        with suppress(sqlite3.Error):
            await connection.rollback()

    def is_outage(self, error: BaseException) -> bool:
        return getattr(error, "sqlite_errorcode", 0) & 0xFF in _OUTAGES

    def migration_lock(self) -> AbstractAsyncContextManager[object]:
        return AsyncFileLock(f"{self.filename}.lock", mode=0o600)


client_class = SqliteEngine
