"""The open database. This is the one module that knows which kind it is."""

import re
import sqlite3
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from operator import itemgetter
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import asyncpg
import orjson
from tortoise.backends.base.executor import EXECUTOR_CACHE
from tortoise.context import TortoiseContext
from tortoise.exceptions import BaseORMException

from readmark.core.errors import SetupError, Unavailable
from readmark.core.settings import Settings
from readmark.models import tables
from readmark.models.engines.base import Engine, Mode, Row
from readmark.models.engines.postgres import PostgresEngine
from readmark.models.engines.sqlite import SqliteEngine

__all__ = ["APPS", "Mode", "Row", "Sql", "connect", "engine", "locate", "transaction"]

APPS: dict[str, Any] = {
    "readmark": {"models": tables.MODULES, "migrations": "readmark.models.migrations"}
}

DRIVER_ERRORS = sqlite3.Error, asyncpg.PostgresError, asyncpg.InterfaceError, BaseORMException

_PARAMETER = re.compile(r"(?<![:\w]):([a-z]\w*)")

# Takes the value of one placeholder from the named parameters.
_Source = Callable[[dict[str, Any]], Any]

_engine: Engine | None = None


def engine() -> Engine:
    assert _engine is not None, "no database is open"
    return _engine


def transaction(mode: Mode = Mode.SHARED) -> AbstractAsyncContextManager[object]:
    """Every write needs one. Services use `services.writes.writing`, which also logs changes."""
    return engine().transaction(mode)


class Sql:
    """A statement with `:named` parameters, written once for both databases.

    It is PostgreSQL's SQL, as far as SQLite shares it, and these:

    - `x IN :ids` takes a list.
    - `ROWS(:pairs AS a, b) v` is a table made from a list of tuples of whole numbers.
    - `GREATEST` and `LEAST`, which must not be given NULL; `json_agg` and `json_build_array`,
      which return text.
    - `FOR UPDATE`, which SQLite, with its one writer, does not need.

    Where that is not enough, `sqlite` gives SQLite's own spelling. An empty one is not run.
    """

    def __init__(self, text: str, *, sqlite: str | None = None) -> None:
        self._text = text
        self._sqlite_text = text if sqlite is None else sqlite
        self._compiled: dict[type[Engine], tuple[str, list[_Source]]] = {}

    def bind(self, parameters: dict[str, Any]) -> tuple[str, list[Any]]:
        current = engine()
        text, sources = self._compiled.get(type(current)) or self._compile(current)
        return text, [source(parameters) for source in sources]

    async def rows(self, **parameters: Any) -> Sequence[Row]:
        text, values = self.bind(parameters)
        return await engine().fetch(text, values) if text else []

    async def row(self, **parameters: Any) -> Row | None:
        rows = await self.rows(**parameters)
        return rows[0] if rows else None

    async def column(self, **parameters: Any) -> list[Any]:
        return [row[0] for row in await self.rows(**parameters)]

    async def value(self, **parameters: Any) -> Any:
        row = await self.row(**parameters)
        return None if row is None else row[0]

    async def run(self, **parameters: Any) -> None:
        await self.rows(**parameters)

    def _compile(self, current: Engine) -> tuple[str, list[_Source]]:
        own = self._text if isinstance(current, PostgresEngine) else self._sqlite_text
        text = current.compile(own)
        names = list(dict.fromkeys(_PARAMETER.findall(text)))
        text = _PARAMETER.sub(lambda found: current.placeholder(names.index(found[1]) + 1), text)
        sources = list(map(_source, names))
        self._compiled[type(current)] = text, sources
        return text, sources


def _source(name: str) -> _Source:
    """`pairs__0` asks for one column of a list of tuples, and `pairs__0__text` for it as text."""
    name, *parts = name.split("__")
    if not parts:
        return itemgetter(name)
    pick = itemgetter(int(parts[0]))
    if len(parts) == 1:
        return lambda given: list(map(pick, given[name]))
    # asyncpg takes several times as long to encode a list of numbers.
    return lambda given: f"{{{orjson.dumps(list(map(pick, given[name])))[1:-1].decode()}}}"


def locate(settings: Settings) -> str | Path:
    """A PostgreSQL address, or the path of the SQLite file."""
    return settings.database_url or settings.data_dir.expanduser() / "readmark.sqlite3"


def tortoise_config(location: str | Path) -> dict[str, Any]:
    if isinstance(location, Path):
        module, credentials = "sqlite", {"file_path": str(location)}
    else:
        module, credentials = "postgres", {"url": location}
    default = {"engine": f"readmark.models.engines.{module}", "credentials": credentials}
    return {"connections": {"default": default}, "apps": APPS}


@asynccontextmanager
async def connect(location: str | Path) -> AsyncIterator[None]:
    """Open the database for the whole process, without migrating it."""
    global _engine
    # It holds statements in the dialect of whichever database was open before.
    EXECUTOR_CACHE.clear()
    context = TortoiseContext()
    with context:
        await context.init(tortoise_config(location), _enable_global_fallback=True)
    try:
        client: Any = context.db()
        await _open(client, location)
        _engine = client
        yield
    finally:
        _engine = None
        await context.close_connections()


@asynccontextmanager
async def connect_beside(location: str | Path) -> AsyncIterator[Engine]:
    """A second database, which models and `Sql` do not reach."""
    second: Engine
    if isinstance(location, Path):
        second = SqliteEngine(file_path=str(location), connection_name="second")
    else:
        second = PostgresEngine(location, connection_name="second")
    try:
        await _open(second, location)
        yield second
    finally:
        await second.close()


async def _open(client: Engine, location: str | Path) -> None:
    try:
        await client.create_connection(with_db=True)
    except (*DRIVER_ERRORS, OSError, ValueError) as error:
        raise SetupError(f"Cannot open the database {describe(location)}: {why(error)}.") from None


def why(error: BaseException) -> str:
    """The driver's own words, for the operator at a terminal."""
    while isinstance(error, Unavailable) and error.__cause__:
        error = error.__cause__
    return str(error).partition("\n")[0].rstrip(".") or "it did not answer in time"


def describe(location: str | Path) -> str:
    """The location without its user and password."""
    if isinstance(location, Path):
        return str(location)
    parts = urlsplit(location)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
