"""A whole dump, checked and put in order in a temporary file, before anything of it is stored."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from readmark.core.errors import SetupError
from readmark.importers.records import Progress
from readmark.importers.stackexchange import rows
from readmark.importers.stackexchange.rows import Row


class Kind(IntEnum):
    QUESTION = 1
    ANSWER = 2
    COMMENT = 3


class Entry(NamedTuple):
    kind: int
    id: int
    created_at: int
    edited_at: int | None
    user_id: int | None
    # The name on the row, which is all that is left of a deleted user.
    signature: str
    title: str
    text: str
    question_id: int
    question_created_at: int
    # Its time, but never before what it answers: a merge brings answers older than their question.
    placed_at: int


_TAG_WIKI_TYPES = 3, 4, 5
# A question and an answer that nobody wrote, in every recent dump.
_PLANTED_IDS = 1_000_000_001, 1_000_000_010

_TABLES = """
    PRAGMA journal_mode = OFF;
    PRAGMA temp_store = FILE;
    CREATE TABLE post (
        id INTEGER PRIMARY KEY, kind, parent_id INTEGER, created_at, edited_at,
        user_id INTEGER, signature, title, text);
    CREATE TABLE comment (
        id INTEGER PRIMARY KEY, parent_id INTEGER, created_at, user_id INTEGER, signature, text);
    CREATE TABLE user (id INTEGER PRIMARY KEY, name);
    CREATE TABLE place (
        question_created_at, question_id INTEGER, placed_at, kind, id INTEGER,
        PRIMARY KEY (question_created_at, question_id, placed_at, kind, id)) WITHOUT ROWID"""

_ARRANGE = f"""
    CREATE TABLE placed_post (id INTEGER PRIMARY KEY, kind, question_created_at, question_id, at);
    INSERT INTO placed_post
        SELECT p.id, p.kind, q.created_at, q.id, max(p.created_at, q.created_at)
        FROM post p CROSS JOIN post q ON q.id = p.parent_id AND q.kind = {Kind.QUESTION};
    INSERT INTO place
        SELECT question_created_at, question_id, at, kind, id FROM placed_post
        UNION ALL
        SELECT p.question_created_at, p.question_id, max(c.created_at, p.at), {Kind.COMMENT}, c.id
        FROM comment c CROSS JOIN placed_post p ON p.id = c.parent_id
        ORDER BY 1, 2, 3, 4, 5"""

_ENTRIES = f"""
    SELECT place.kind, place.id, coalesce(p.created_at, c.created_at), p.edited_at,
        coalesce(p.user_id, c.user_id), coalesce(p.signature, c.signature), coalesce(p.title, ''),
        coalesce(p.text, c.text), question_id, question_created_at, placed_at
    FROM place
    LEFT JOIN post p ON place.kind <> {Kind.COMMENT} AND p.id = place.id
    LEFT JOIN comment c ON place.kind = {Kind.COMMENT} AND c.id = place.id
    ORDER BY question_created_at, question_id, placed_at, place.kind, place.id"""

# SQLite takes the other columns from the row with the earliest time.
_AUTHORS = """
    SELECT w.user_id, name_of(w.user_id, coalesce(nullif(u.name, ''), w.signature)),
        coalesce(u.name, '') <> '', min(w.created_at)
    FROM (
        SELECT user_id, signature, created_at FROM post WHERE id IN (SELECT id FROM placed_post)
        UNION ALL
        SELECT user_id, signature, created_at FROM comment
        WHERE parent_id IN (SELECT id FROM placed_post)) w
    LEFT JOIN user u ON u.id = w.user_id
    GROUP BY w.user_id, CASE WHEN w.user_id IS NULL THEN name_of(NULL, w.signature) END"""

_COUNT = """SELECT (SELECT count(*) FROM post), (SELECT count(*) FROM placed_post),
    (SELECT count(*) FROM comment), (SELECT count(*) FROM place)"""


class Dump:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.size = 0
        # How many rows, by what they are and why they are left out.
        self.passed_over: Counter[str] = Counter()
        self.missing_files: list[str] = []
        self.unread_files: list[str] = []

    def entries(self) -> Iterator[Entry]:
        """Topic by topic from the oldest, each in the order in which it is read."""
        return map(Entry._make, self._database.execute(_ENTRIES))

    def authors(
        self, name_of: Callable[[int | None, str], str]
    ) -> Iterator[tuple[int | None, str, bool, int]]:
        """Each one's id and name, whether Users.xml has that, and when they first wrote."""
        self._database.create_function("name_of", 2, name_of)
        return self._database.execute(_AUTHORS)

    def questions(self) -> Iterator[tuple[int, int]]:
        """The id and time of each, oldest first."""
        return self._database.execute(
            f"SELECT question_id, question_created_at FROM place WHERE kind = {Kind.QUESTION}"
            " ORDER BY question_created_at, question_id"
        )

    def load(self, folder: Path, progress: Progress) -> None:
        self._database.executescript(_TABLES)
        files = {path.name.lower(): path for path in sorted(folder.iterdir())}
        if "posts.xml" not in files:
            raise SetupError(f"{folder} has no Posts.xml. Give the folder of an unpacked dump.")
        readers = {"Posts": self._add_post, "Comments": self._add_comment, "Users": self._add_user}
        for name, add in readers.items():
            if path := files.pop(f"{name.lower()}.xml", None):
                self.passed_over["characters that XML forbids"] += _read(path, add, progress)
            else:
                self.missing_files.append(f"{name}.xml")
        self.unread_files = [path.name for name, path in files.items() if name.endswith(".xml")]
        self._database.executescript(_ARRANGE)
        posts, placed_posts, comments, self.size = self._database.execute(_COUNT).fetchone()
        if not self.size:
            raise SetupError(f"The Posts.xml in {folder} holds no question. Nothing was imported.")
        self.passed_over += {
            "answers whose question is not in the dump": posts - placed_posts,
            "comments on a post that is missing or passed over": (
                comments - (self.size - placed_posts)
            ),
        }

    def _add_post(self, row: Row) -> None:
        post_id, kind = row.number("Id"), row.number("PostTypeId")
        if post_id in _PLANTED_IDS:
            self.passed_over["made-up posts that Stack Exchange plants in its dumps"] += 1
        elif kind in _TAG_WIKI_TYPES:
            self.passed_over["tag wikis, which are no part of any topic"] += 1
        elif kind not in (Kind.QUESTION, Kind.ANSWER):
            self.passed_over["posts that are neither questions nor answers"] += 1
        elif row.has("DeletionDate"):
            self.passed_over["posts that were deleted on the site"] += 1
        else:
            self._insert(
                row,
                "post",
                post_id,
                kind,
                post_id if kind == Kind.QUESTION else row.number("ParentId"),
                row.moment("CreationDate"),
                row.moment("LastEditDate") if row.has("LastEditDate") else None,
                row.number("OwnerUserId") if row.has("OwnerUserId") else None,
                row.text("OwnerDisplayName"),
                row.required("Title") if kind == Kind.QUESTION else "",
                row.text("Body"),
            )

    def _add_comment(self, row: Row) -> None:
        self._insert(
            row,
            "comment",
            row.number("Id"),
            row.number("PostId"),
            row.moment("CreationDate"),
            row.number("UserId") if row.has("UserId") else None,
            row.text("UserDisplayName"),
            row.text("Text"),
        )

    def _add_user(self, row: Row) -> None:
        self._insert(row, "user", row.number("Id"), row.text("DisplayName"))

    def _insert(self, row: Row, table: str, *values: object) -> None:
        marks = ", ".join("?" * len(values))
        try:
            self._database.execute(f"INSERT INTO {table} VALUES ({marks})", values)
        except sqlite3.IntegrityError:
            earlier = self._database.execute(f"SELECT * FROM {table} WHERE id = ?", values[:1])
            if earlier.fetchone() != values:
                raise row.error(f"an earlier row has the Id {values[0]} too, and differs") from None
            self.passed_over["rows that repeat an earlier one"] += 1


def _read(path: Path, add: Callable[[Row], None], progress: Progress) -> int:
    """Returns how many characters were dropped."""
    step, size = f"Reading {path.name}", path.stat().st_size
    with path.open("rb") as file:
        legible = rows.Legible(file)
        for number, row in enumerate(rows.read(path, legible)):
            add(row)
            if number % 1000 == 999:
                progress(step, file.tell(), size)
    progress(step, size, size)
    return legible.dropped


@contextmanager
def stage(folder: Path, progress: Progress) -> Iterator[Dump]:
    # With no name, it is a temporary file that goes with the process, even with a killed one.
    with closing(sqlite3.connect("")) as database:
        dump = Dump(database)
        try:
            dump.load(folder, progress)
        except NotADirectoryError:
            raise SetupError(f"{folder} is a file. Give the folder of an unpacked dump.") from None
        except OSError as error:
            raise SetupError(f"Cannot read {error.filename or folder}: {error.strerror}.") from None
        except sqlite3.OperationalError as error:
            advice = "Set TMPDIR to a folder with as much free space as the dump takes."
            raise SetupError(f"Cannot write a temporary file: {error}. {advice}") from None
        yield dump
