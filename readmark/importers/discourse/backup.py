"""A whole backup, checked and held in temporary files, before anything of it is stored."""

import re
import shutil
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

from readmark.core import scratch
from readmark.core.errors import SetupError
from readmark.importers.discourse import archive, tables
from readmark.importers.discourse.archive import Refused
from readmark.importers.discourse.dump import NULL, Block, Dump

# The part of an upload's path that its address has too, on the site's disk and on S3.
_FILE_KEY = re.compile(r"(?:^|/)(original/\d+X/.+|\d+/[0-9a-f]{16}\.\w+)$")
_ADVICE = "Set TMPDIR to a folder with as much free space as the unpacked backup takes."


def _file_key(path: str) -> str | None:
    found = _FILE_KEY.search(path)
    return ascii(found[1]) if found else None


class Backup:
    """Discourse's tables under their own names. One that the backup lacks is empty."""

    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        self._database, self._folder, self._file_count = database, folder, 0
        self._found: dict[str, list[str]] = {}
        # How many, by what they are.
        self.left_out: Counter[str] = Counter()
        database.row_factory = sqlite3.Row
        database.executescript("""
            PRAGMA journal_mode = OFF;
            PRAGMA temp_store = FILE;
            CREATE TABLE file (key TEXT PRIMARY KEY, number)""")
        for name, table in tables.TABLES.items():
            columns = (
                f'"{column.name}" {"" if column.read is not int else "INTEGER"}'
                + " PRIMARY KEY" * (column.name == "id")
                for column in table.columns
            )
            database.execute(f'CREATE TABLE "{name}" ({", ".join(columns)})')

    def rows(self, query: str, *values: object) -> Iterator[sqlite3.Row]:
        return self._database.execute(query, values)

    def column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(query, *values)]

    def pairs(self, query: str, *values: object) -> dict[Any, Any]:
        return {row[0]: row[1] for row in self.rows(query, *values)}

    def value(self, query: str, *values: object) -> Any:
        return next((row[0] for row in self.rows(query, *values)), None)

    def run(self, script: str) -> None:
        self._database.executescript(script)

    def setting(self, *names: str) -> str | None:
        """None for a default. Earlier names of the same setting follow the first."""
        found = (self.value("SELECT value FROM site_settings WHERE name = ?", n) for n in names)
        return next((value for value in found if value is not None), None)

    def is_on(self, *names: str) -> bool:
        return self.setting(*names) in ("t", "true")

    def is_off(self, *names: str) -> bool:
        return self.setting(*names) in ("f", "false")

    def has_table(self, name: str) -> bool:
        return name in self._found

    def file(self, url: str) -> Path | None:
        number = self.value("SELECT number FROM file WHERE key = ?", _file_key(url))
        return self._folder / str(number) if number else None

    def take_file(self, name: str, content: IO[bytes]) -> None:
        if key := _file_key(name):
            self._file_count += 1
            with (self._folder / str(self._file_count)).open("wb") as file:
                shutil.copyfileobj(content, file)
            self.rows("INSERT OR REPLACE INTO file VALUES (?, ?)", key, self._file_count)

    def take_link(self, name: str, target: str) -> None:
        keys = _file_key(name), _file_key(target)
        self.rows("INSERT OR IGNORE INTO file SELECT ?, number FROM file WHERE key = ?", *keys)

    def take_dump(self, sql: IO[bytes]) -> None:
        dump = Dump(sql)
        for block in dump.blocks():
            if block.table in tables.TABLES:
                self._found[block.table] = block.columns
                if not self._missing_columns(block.table):
                    self._load(dump, block)
            elif what := tables.LEFT_OUT.get(block.table):
                self.left_out[what] += sum(1 for _ in block.lines)
        self._check_complete(dump)

    def _load(self, dump: Dump, block: Block) -> None:
        wanted = [c for c in tables.TABLES[block.table].columns if c.name in block.columns]
        places = [(block.columns.index(c.name), c.read, c.is_nullable) for c in wanted]
        never_null = [place for place, _, is_nullable in places if not is_nullable]
        width = len(block.columns)

        def converted() -> Iterator[list[int | str | None]]:
            for line in block.lines:
                values = line.split("\t")
                if len(values) != width:
                    cause = f"has {len(values)} values for {width} columns"
                    raise dump.error(f"a row of {block.table} {cause}")
                try:
                    if NULL in [values[place] for place in never_null]:
                        raise ValueError
                    yield [None if (v := values[n]) == NULL else read(v) for n, read, _ in places]
                except ValueError:
                    raise dump.error(_unreadable(block, wanted, values)) from None

        names, marks = ", ".join(f'"{c.name}"' for c in wanted), ", ".join("?" * len(wanted))
        try:
            insert = f'INSERT INTO "{block.table}" ({names}) VALUES ({marks})'
            self._database.executemany(insert, converted())
        except sqlite3.IntegrityError:
            raise dump.error(f"a row of {block.table} has the id of an earlier one") from None
        except OverflowError:
            raise dump.error(f"a row of {block.table} has a number that is too large") from None

    def _missing_columns(self, name: str) -> list[str]:
        columns = tables.TABLES[name].columns
        return [c.name for c in columns if c.is_required and c.name not in self._found[name]]

    def _check_complete(self, dump: Dump) -> None:
        required = {name for name, table in tables.TABLES.items() if table.is_required}
        if len(required - self._found.keys()) > len(required) / 2:
            raise Refused("It is no backup of Discourse: it lacks the rows of Discourse's tables.")
        required |= dump.declared_tables & tables.TABLES.keys()
        # Discourse has moved both out of `users`.
        for column, table in ("email", "user_emails"), ("password_hash", "user_passwords"):
            if column not in self._found.get("users", [column]):
                required.add(table)
        if missing := sorted(required - self._found.keys()):
            raise Refused(f"It lacks the table {' and '.join(missing)}.")
        for name, columns in self._found.items():
            missing = self._missing_columns(name)
            if name == "users" and "password_hash" in columns and "salt" not in columns:
                missing.append("salt")
            if missing:
                raise Refused(f"Its table {name} lacks the column {' and '.join(missing)}.")
        if not self.value("SELECT count(*) FROM users"):
            raise Refused("Its table users is empty.")


def _unreadable(block: Block, wanted: list[tables.Column], values: list[str]) -> str:
    for column in wanted:
        value = values[block.columns.index(column.name)]
        try:
            if value != NULL:
                column.read(value)
            elif not column.is_nullable:
                return f"{block.table}.{column.name} is missing"
        except ValueError:
            break
    return f"{block.table}.{column.name} cannot be {value[:40]!r}"


@contextmanager
def opened(path: Path, progress: Callable[[int, int], None]) -> Iterator[Backup]:
    try:
        with (
            closing(sqlite3.connect("", check_same_thread=False)) as database,
            scratch.large_folder() as folder,
        ):
            backup = Backup(database, folder)
            _fill(backup, path, progress)
            yield backup
    except sqlite3.OperationalError as error:
        raise SetupError(f"Cannot write a temporary file: {error}. {_ADVICE}") from None


def _fill(backup: Backup, path: Path, progress: Callable[[int, int], None]) -> None:
    try:
        archive.read(path, backup, progress)
    except Refused as cause:
        raise SetupError(f"Nothing was imported from {path}. {cause}") from None
    except OSError as error:
        if error.filename:
            raise SetupError(f"Cannot read {error.filename}: {error.strerror}.") from None
        raise SetupError(f"Cannot unpack {path}: {error.strerror}. {_ADVICE}") from None
