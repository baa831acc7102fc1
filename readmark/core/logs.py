"""Logs as JSON lines on standard error, with nothing in them that a visitor sent.

The message of an exception can quote anything: a row, a header, a password. So an exception is
logged as its type, its code and where it was raised.
"""

import errno
import logging
import re
import sys
import traceback
from collections.abc import Iterator
from datetime import UTC, datetime

import orjson

from readmark.core.settings import Settings

# What the database drivers say about an error that comes from the schema, not from the data.
_SAFE_DETAILS = "sqlite_errorname", "sqlstate", "table_name", "column_name", "constraint_name"


def set_up(settings: Settings) -> None:
    """Call it once in each process of a server."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    # Below this level, libraries log statements with their values.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    log = logging.getLogger("readmark")
    log.setLevel(settings.log_level.upper())
    logging.captureWarnings(True)
    sys.excepthook = lambda _kind, error, _trace: log.critical("The server failed", exc_info=error)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": _message(record).encode(errors="replace").decode(),
        }
        if record.exc_info and record.exc_info[1]:
            line["errors"] = [
                {"type": _describe(error), "stack": _stack(error)}
                for error in _with_causes(record.exc_info[1], set())
            ]
        return orjson.dumps(line).decode()


def _message(record: logging.LogRecord) -> str:
    if record.name.partition(".")[0] != "readmark":
        # Libraries put values in arguments, in brackets and quotes, and on further lines.
        return re.split(r"""[\n(<'"]""", str(_harmless(record.msg)), maxsplit=1)[0].strip()
    if record.args and isinstance(record.args, tuple):
        return str(record.msg) % tuple(map(_harmless, record.args))
    return record.getMessage()


def _harmless(value: object) -> object:
    return _describe(value) if isinstance(value, BaseException) else value


def _describe(error: BaseException) -> str:
    kind = type(error)
    name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")
    details = [getattr(error, detail, None) for detail in _SAFE_DETAILS]
    if isinstance(error, OSError):
        details.append(errno.errorcode.get(error.errno or 0))
    return " ".join([name, *(str(detail) for detail in details if detail)])


def _stack(error: BaseException) -> list[str]:
    return [
        f"{frame.f_code.co_filename}:{line} in {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]


def _with_causes(error: BaseException | None, seen: set[int]) -> Iterator[BaseException]:
    if error is None or id(error) in seen:
        return
    seen.add(id(error))
    yield error
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for cause in *members, error.__cause__ or error.__context__:
        yield from _with_causes(cause, seen)
