"""The rows in pg_dump's plain format. Its statements are never run."""

import io
import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import IO, NamedTuple

from readmark.core import limits
from readmark.importers.discourse.archive import Refused

NULL = r"\N"

_TABLE = r'(?:"?public"?\.)?"?(.+?)"?'
_COPY = re.compile(rf"COPY {_TABLE} \((.*)\) FROM stdin;")
_CREATE = re.compile(rf"CREATE TABLE {_TABLE} \(")
_ESCAPES = {r"\n": "\n", r"\r": "\r", r"\t": "\t", r"\b": "\b", r"\f": "\f", r"\v": "\v"}
_EPOCH, _MICROSECOND = datetime(1970, 1, 1), timedelta(microseconds=1)


class Block(NamedTuple):
    table: str
    columns: list[str]
    lines: Iterator[str]


class Dump:
    def __init__(self, sql: IO[bytes]) -> None:
        # A line end within a value is escaped, so any kind ends a row.
        file = io.TextIOWrapper(sql, "utf-8-sig")
        self._lines = iter(partial(file.readline, limits.DUMP_LINE_LENGTH), "")
        self.line_number = 0
        self.declared_tables: set[str] = set()

    def blocks(self) -> Iterator[Block]:
        lacks_its_end = False
        try:
            for line in self._lines:
                self.line_number += 1
                if found := _COPY.match(line):
                    columns = [name.strip(' "') for name in found[2].split(",")]
                    yield Block(found[1], columns, rows := self._rows(found[1]))
                    for _ in rows:
                        pass
                elif found := _CREATE.match(line):
                    self.declared_tables.add(found[1])
                elif line.startswith("-- Dumped by pg_dump"):
                    lacks_its_end = True
                elif line.startswith("-- PostgreSQL database dump complete"):
                    lacks_its_end = False
        except UnicodeDecodeError:
            raise self._not_text() from None
        if lacks_its_end:
            raise Refused("Its dump is cut off. Download it again.")

    def _rows(self, table: str) -> Iterator[str]:
        try:
            for line in self._lines:
                self.line_number += 1
                if line == "\\.\n" or line == "\\.":
                    return
                if line[-1] == "\n":
                    yield line[:-1]
                elif len(line) == limits.DUMP_LINE_LENGTH:
                    raise self.error(f"a row has over {limits.DUMP_LINE_LENGTH:,} characters")
        except UnicodeDecodeError:
            raise self._not_text() from None
        raise Refused(f"Its dump is cut off in the table {table}. Download it again.")

    def error(self, cause: str) -> Refused:
        return Refused(f"In line {self.line_number:,} of its dump, {cause}.")

    def _not_text(self) -> Refused:
        where = f" after line {self.line_number:,}" * bool(self.line_number)
        return Refused(f"It is not text in UTF-8{where}, so it is damaged or not from Discourse.")


Reader = Callable[[str], int | str]


def text(value: str) -> str:
    if "\\" not in value:
        return value
    # PostgreSQL's text holds no NUL, so that can stand in for a backslash.
    value = value.replace("\\\\", "\0")
    for escape, character in _ESCAPES.items():
        value = value.replace(escape, character)
    return value.replace("\0", "\\")


def flag(value: str) -> int:
    return ("f", "t").index(value)


def moment(value: str) -> int:
    """Rails stores UTC. A suspension "for ever" may end beyond the year 9999."""
    try:
        time = datetime.fromisoformat(value)
    except ValueError:
        if not re.match(r"infinity|\d{5,}-", value):
            raise
        time = datetime.max
    if time.tzinfo:
        time = time.replace(tzinfo=None) - (time.utcoffset() or timedelta())
    return (time - _EPOCH) // _MICROSECOND
