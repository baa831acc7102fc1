"""A backup is read however it was saved, and a bad one is refused with the cause."""

import gzip
import io
import tarfile

import pytest

from readmark.core import limits
from readmark.core.errors import SetupError
from readmark.importers.discourse.source import opened
from tests.support.discourse import Backup, hashed
from tests.support.local import settings_from

TEXT = "Tab\there, \\N and \\n\r\n\\.\nCOPY public.users (id) FROM stdin; ü😀\u2028"


@pytest.fixture
def backup():
    backup = Backup()
    ada = backup.user("ada")
    backup.topic("A topic", ada, TEXT)
    backup.upload(ada, "notes.txt", b"notes")
    return backup


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = content
        if isinstance(content, bytes):
            (path := tmp_path / "backup (1)").write_bytes(content)
        with opened(path, settings_from({}), lambda *_: None) as source:
            urls = source._backup.column("SELECT url FROM uploads")
            files = [upload.file.read_bytes() for url in urls if (upload := source.upload(url))]
            return [*source.people(), *source.forums(), *source.posts()], files

    return read


def link(name, target, kind):
    entry = tarfile.TarInfo(name)
    entry.type, entry.linkname = kind, target
    return entry


def test_text_comes_through_the_dump_unchanged(backup, read):
    records, _ = read(backup.sql())
    assert records[-1].text == TEXT


def test_a_backup_gives_the_same_however_it_was_saved(backup, read, tmp_path):
    sql, tar = backup.sql(), backup.tar()
    records, files = read(gzip.compress(tar))
    assert files == [b"notes"]
    with tarfile.open(fileobj=io.BytesIO(tar)) as archive:
        archive.extractall(tmp_path / "unpacked", filter="data")
    repacked = backup.tar(folder="./My backup/")
    for form in tar, gzip.compress(gzip.compress(tar)), repacked, tmp_path / "unpacked":
        assert read(form) == (records, files)
    windows = b"\xef\xbb\xbf" + sql.replace(b"\n", b"\r\n")
    for form in gzip.compress(sql), sql, windows, sql.replace(b"\nCOPY public.", b"\nCOPY "):
        assert read(form) == (records, [])


def test_the_order_of_tables_columns_and_rows_makes_no_difference(backup, read):
    backup.post(1, backup.user("bob"))
    expected = read(backup.sql())
    backup.columns = {table: names[::-1] for table, names in reversed(backup.columns.items())}
    backup.rows = {table: rows[::-1] for table, rows in backup.rows.items()}
    assert read(backup.sql()) == expected


def test_an_older_version_keeps_passwords_and_addresses_with_its_users(backup, read):
    digest, salt, algorithm = hashed(rounds=64_000)
    backup.change("user_passwords", 2, password_hash=digest, password_algorithm=algorithm)
    expected = read(backup.sql())
    backup.change("users", 1, password_hash=digest, salt=salt, email="ada@example.org")
    backup.drop("user_passwords")
    backup.drop("user_emails")
    assert read(backup.sql()) == expected


def test_a_hard_link_within_the_archive_is_the_file_that_it_names(backup, read):
    [original] = backup.files
    backup.upload(1, "copy.txt", b"stands for the same")
    copy, _ = backup.files.popitem()
    assert read(backup.tar(link(copy, original, tarfile.LNKTYPE)))[1] == [b"notes"] * 2


def test_a_backup_that_is_cut_off_anywhere_is_refused(backup, read):
    tar = backup.tar()
    used = len(tar.rstrip(b"\0"))
    for whole in (
        gzip.compress(tar),
        tar[: used + 512],
        gzip.compress(backup.sql()),
        backup.sql()[:-3],
    ):
        for end in [*range(512, len(whole), 256), len(whole) - 8]:
            with pytest.raises(SetupError, match="is cut off"):
                read(whole[:end])


@pytest.mark.parametrize(
    "entry",
    [
        tarfile.TarInfo("../outside"),
        tarfile.TarInfo("uploads/../../outside"),
        tarfile.TarInfo("/outside"),
        link("uploads/a", "../../outside", tarfile.SYMTYPE),
        link("uploads/a", "/outside", tarfile.SYMTYPE),
        link("uploads/a", "../outside", tarfile.LNKTYPE),
    ],
)
def test_an_entry_that_leads_outside_is_refused(backup, read, entry):
    with pytest.raises(SetupError, match=f"entry '{entry.name}' leads outside its folder"):
        read(backup.tar(entry))


def test_an_archive_that_unpacks_beyond_the_limit_is_refused(backup, read, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2**20)
    backup.add("stylesheet_cache", content="a" * 2**21)
    in_the_dump = backup.sql(), backup.tar()
    backup.drop("stylesheet_cache")
    backup.files["uploads/default/large"] = bytes(2**21)
    for content in *in_the_dump, backup.tar():
        with pytest.raises(SetupError, match="unpacks to more than 1 MB"):
            read(gzip.compress(content))


def test_a_row_beyond_the_limit_is_refused(backup, read, monkeypatch):
    monkeypatch.setattr(limits, "DUMP_LINE_LENGTH", 1000)
    backup.post(1, 1, "a" * 1000)
    with pytest.raises(SetupError, match="a row has over 1,000 characters"):
        read(backup.sql())


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda b: b.drop("category_groups"), "lacks the table category_groups"),
        (lambda b: b.drop("user_passwords"), "lacks the table user_passwords"),
        (lambda b: b.drop("posts", "hidden"), "table posts lacks the column hidden"),
        (lambda b: b.change("posts", 1, hidden="no"), r"line \d+ .* posts.hidden cannot be 'no'"),
        (lambda b: b.change("topics", 1, created_at="May"), "topics.created_at cannot be 'May'"),
        (lambda b: b.change("posts", 1, raw=None), "posts.raw is missing"),
        (lambda b: b.change("users", 1, id=-1), "users has the id of an earlier one"),
    ],
)
def test_a_dump_that_lacks_something_or_is_malformed_is_refused(backup, read, spoil, cause):
    spoil(backup)
    with pytest.raises(SetupError, match=cause):
        read(backup.sql())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"COPY public.users (id, login) FROM stdin;\n1\tada\n\\.\n", "no backup of Discourse"),
        (gzip.compress(b"INSERT INTO `phpbb_users` VALUES (1);\n"), "no backup of Discourse"),
        (tarfile.TarInfo("readme").tobuf() + bytes(1024), "holds no dump.sql.gz"),
        (b"PK\x03\x04", "a zip file"),
        (b"\x89PNG", "not text in UTF-8"),
        (gzip.compress(b"text")[:-8] + bytes(8), "is damaged"),
        (b"", "is empty"),
    ],
    ids=range(7),
)
def test_another_kind_of_file_is_refused(read, content, cause):
    with pytest.raises(SetupError, match=cause):
        read(content)


def test_rows_of_other_tables_are_never_taken_for_statements(backup, read):
    expected = read(backup.sql())
    rows = b'COPY plugin."odd-name" (a) FROM stdin;\nCOPY users (id) FROM stdin;\n7\n\\.\n'
    assert read(backup.sql() + rows) == expected


def test_files_that_a_killed_import_left_go_with_the_next(backup, read, tmp_path, monkeypatch):
    place = tmp_path / "temporary"
    (place / "readmark-incoming-left" / "1").mkdir(parents=True)
    monkeypatch.setenv("TMPDIR", str(place))
    monkeypatch.setattr("tempfile.tempdir", None)
    read(backup.tar())
    assert list(place.iterdir()) == []


def test_a_missing_file_is_named(read, tmp_path):
    with pytest.raises(SetupError, match=r"Cannot read .*none\.tar\.gz: No such file"):
        read(tmp_path / "none.tar.gz")
