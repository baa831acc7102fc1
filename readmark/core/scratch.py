"""Temporary folders for uploads. Each is locked while in use, and a kill ends the lock."""

import asyncio
import fcntl
import os
import shutil
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir, mkdtemp

_PREFIX = "readmark-incoming-"
# A younger one that is empty may be about to be locked.
_NEW_SECONDS = 60


@asynccontextmanager
async def folder() -> AsyncIterator[Path]:
    path = Path(mkdtemp(prefix=_PREFIX))
    with _locked(path):
        try:
            yield path
        finally:
            await asyncio.to_thread(shutil.rmtree, path, ignore_errors=True)


@contextmanager
def large_folder() -> Iterator[Path]:
    """For a command. /tmp may be memory, which is why SQLite prefers /var/tmp too."""
    on_disk = "/var/tmp" if os.access("/var/tmp", os.W_OK) else gettempdir()
    place = gettempdir() if "TMPDIR" in os.environ else on_disk
    remove_abandoned(place)
    with TemporaryDirectory(prefix=_PREFIX, dir=place) as name, _locked(Path(name)):
        yield Path(name)


def remove_abandoned(place: str | None = None) -> None:
    for path in Path(place or gettempdir()).glob(f"{_PREFIX}*"):
        # It is in use, just gone, or another user's.
        with suppress(OSError):
            if any(path.iterdir()) or time.time() - path.stat().st_mtime > _NEW_SECONDS:
                with _locked(path):
                    shutil.rmtree(path)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    opened = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(opened, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(opened)
