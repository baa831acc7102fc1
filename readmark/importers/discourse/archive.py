"""Opens a backup by what it holds, whatever a browser has unpacked of it or named it."""

import gzip
import io
import posixpath
import tarfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Protocol

from readmark.core import limits
from readmark.core.errors import SetupError

_GZIP = b"\x1f\x8b"
_PIECE = 2**20
_DUMP_NAMES = "dump.sql.gz", "dump.sql"
_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip file",
    b"PGDMP": "a dump in PostgreSQL's custom format",
    b"\xff\xfe": "text in UTF-16",
    b"\xfe\xff": "text in UTF-16",
}


class Refused(SetupError):
    """What is wrong with a backup, as a sentence about "it"."""


class Receiver(Protocol):
    def take_dump(self, sql: IO[bytes]) -> None: ...

    def take_file(self, name: str, content: IO[bytes]) -> None: ...

    def take_link(self, name: str, target: str) -> None: ...


def read(path: Path, receiver: Receiver, progress: Callable[[int, int], None]) -> None:
    """Nothing is ever written under a name that the archive gives."""
    try:
        _Reading(path, receiver, progress).run()
    except EOFError:
        raise _cut_off() from None
    except (gzip.BadGzipFile, zlib.error, tarfile.TarError) as error:
        if "unexpected end" in str(error):
            raise _cut_off() from None
        raise Refused(f"It is damaged ({error}). Download it again.") from None


def _cut_off() -> Refused:
    return Refused("It is cut off. Download it again.")


class _Counted(io.RawIOBase):
    def __init__(self, source: IO[bytes] | gzip.GzipFile, tell: Callable[[int], None]) -> None:
        self._source, self._tell, self.count = source, tell, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._source.read(len(buffer))
        buffer[: len(data)] = data
        self.count += len(data)
        self._tell(self.count)
        return len(data)


class _Reading:
    def __init__(self, path: Path, receiver: Receiver, progress: Callable[[int, int], None]):
        self._path, self._receiver, self._progress = path, receiver, progress
        self._size = sum(file.stat().st_size for file in self._files())
        self._most = max(limits.UNPACKED_BYTES, limits.UNPACKED_RATIO * self._size)
        self._done = self._dumps = 0

    def run(self) -> None:
        if not self._size:
            raise Refused("It is empty.")
        for path in self._files():
            with path.open("rb") as file:
                content: io.BufferedReader = io.BufferedReader(_Counted(file, self._show), _PIECE)
                if path == self._path:
                    self._take_whole(self._unpacked(content))
                else:
                    self._take(path.relative_to(self._path).as_posix(), content)
                self._done += file.tell()
        if not self._dumps:
            raise Refused("It holds no dump.sql.gz, so it is no backup of Discourse.")
        self._progress(self._size, self._size)

    def _files(self) -> Iterator[Path]:
        if not self._path.is_dir():
            yield self._path
            return
        for path in self._path.rglob("*"):
            if not path.resolve().is_relative_to(self._path.resolve()):
                raise _outside(str(path.relative_to(self._path)))
            if path.is_file():
                yield path

    def _show(self, count: int) -> None:
        self._progress(min(self._done + count, self._size - 1), self._size)

    def _check_size(self, count: int) -> None:
        if count > self._most:
            raise Refused(
                f"It unpacks to more than {self._most // 2**20:,} MB. The limit is"
                f" {limits.UNPACKED_RATIO} times its own size, or"
                f" {limits.UNPACKED_BYTES // 2**20:,} MB if that is more."
            )

    def _unpacked(self, content: io.BufferedReader) -> io.BufferedReader:
        # A web server may have compressed it once more.
        for _ in range(2):
            if content.peek().startswith(_GZIP):
                unpacked = _Counted(gzip.GzipFile(fileobj=content), self._check_size)
                content = io.BufferedReader(unpacked, _PIECE)
        return content

    def _take_whole(self, content: io.BufferedReader) -> None:
        start = content.peek()
        for mark, what in _OTHER_FORMATS.items():
            if start.startswith(mark):
                raise Refused(f"It is {what}. Give the .tar.gz or .sql.gz that Discourse made.")
        if start[257:262] == b"ustar":
            self._take_tar(content)
        else:
            self._take_dump(content)

    def _take_tar(self, content: io.BufferedReader) -> None:
        declared = 0
        with tarfile.open(fileobj=content, mode="r|", bufsize=2**16) as tar:
            while entry := tar.next():
                # It would remember every entry.
                tar.members.clear()  # type: ignore[attr-defined]
                name = _inside(entry.name, entry.name)
                self._check_size(declared := declared + entry.size)
                if entry.islnk() or entry.issym():
                    # Discourse stores files with the same content as hard links.
                    start = posixpath.dirname(name) if entry.issym() else ""
                    target = _inside(posixpath.join(start, entry.linkname), entry.name)
                    self._receiver.take_link(name, target)
                elif entry.isfile() and (file := tar.extractfile(entry)):
                    self._take(name, io.BufferedReader(_Counted(file, self._check_size), 2**16))
            # tarfile takes a cut or a damaged header for the end, which is really a run of zeros.
            zeros = 0
            while rest := tar.fileobj.read(_PIECE):
                if rest.strip(b"\0"):
                    raise tarfile.ReadError("an entry cannot be read")
                zeros += len(rest)
            if not zeros:
                raise _cut_off()

    def _take(self, name: str, content: io.BufferedReader) -> None:
        if posixpath.basename(name) in _DUMP_NAMES and "uploads/" not in name:
            self._take_dump(self._unpacked(content))
        else:
            self._receiver.take_file(name, content)

    def _take_dump(self, sql: IO[bytes]) -> None:
        self._dumps += 1
        if self._dumps > 1:
            raise Refused("It holds more than one dump. Give a single backup.")
        self._receiver.take_dump(sql)


def _inside(path: str, entry: str) -> str:
    normal = posixpath.normpath(path)
    if normal.startswith("/") or normal.split("/")[0] == "..":
        raise _outside(entry)
    return normal


def _outside(entry: str) -> Refused:
    return Refused(f"Its entry {entry!r} leads outside its folder.")
