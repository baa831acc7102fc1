"""Reading a dump, which needs no database."""

import codecs
from random import Random

import pytest

from readmark.core.errors import SetupError
from readmark.importers.stackexchange.staging import stage
from tests.support.dumps import answer, comment, question, user, write_dump

TEXT = "日本語, Zoë, привет & “quotes”\non two lines 🙂"
FILES = {
    "posts": [
        question(1, 0, Title=TEXT),
        answer(2, 1, 0, Body=TEXT),
        answer(3, 1, 0),
        question(4, 0),
    ],
    "comments": [comment(1, 2, 0, Text=TEXT), comment(2, 1, 0), comment(3, 4, 9)],
    "users": [user(1, TEXT), user(2, "Ann")],
}


def entries(folder):
    with stage(folder, lambda *_: None) as dump:
        return list(dump.entries())


def contents(folder):
    """Its entries, and then its authors' names."""
    with stage(folder, lambda *_: None) as dump:
        return [*dump.entries(), [row[1] for row in dump.authors(lambda _, name: name)]]


def refusal(folder):
    with pytest.raises(SetupError) as caught:
        entries(folder)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.fixture
def expected(tmp_path):
    found = contents(write_dump(tmp_path / "plain", **FILES))
    assert (len(found), found[0].title) == (8, TEXT)
    assert TEXT in found[-1]
    return found


@pytest.mark.parametrize(
    "encoding",
    [
        "utf-16",
        "UTF-16BE",
        "us-ascii",
        "iso-8859-1",
        "windows-1252",
        "koi8-r",
        "Shift_JIS",
        "euc-jp",
        "gb18030",
        "big5",
        "euc-kr",
    ],
)
def test_a_dump_in_the_encoding_that_it_declares_reads_the_same(tmp_path, expected, encoding):
    assert contents(write_dump(tmp_path, encoding=encoding, **FILES)) == expected


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_dump_with_other_line_ends_reads_the_same(tmp_path, expected, newline):
    assert contents(write_dump(tmp_path, newline=newline, **FILES)) == expected


@pytest.mark.parametrize("seed", range(5))
def test_a_dump_with_its_rows_in_another_order_reads_the_same(tmp_path, expected, seed):
    files = {name: Random(seed).sample(rows, len(rows)) for name, rows in FILES.items()}
    assert contents(write_dump(tmp_path, **files)) == expected


def test_a_byte_order_mark_a_missing_dtd_and_a_lower_case_name_do_no_harm(tmp_path, expected):
    posts = write_dump(tmp_path, **FILES) / "Posts.xml"
    content = posts.read_bytes().replace(b"<posts>", b"<!DOCTYPE posts SYSTEM 'posts.dtd'><posts>")
    posts.unlink()
    (tmp_path / "posts.xml").write_bytes(codecs.BOM_UTF8 + content)
    assert contents(tmp_path) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "UTF-16BE", "gb18030"])
def test_characters_that_xml_forbids_are_dropped_and_counted(tmp_path, encoding):
    # Long enough for references to lie across the ends of the pieces that are read.
    posts = [question(1, 0, Body="é~語~a\n" * 5_000)]
    path = write_dump(tmp_path, encoding=encoding, posts=posts) / "Posts.xml"
    content = path.read_text(encoding).replace("~", "&#x0E;&#0;&#x41;&#xFFFF;&#xD83D;&#27;")
    path.write_text(content, encoding)
    with stage(tmp_path, lambda *_: None) as dump:
        assert [entry.text for entry in dump.entries()] == ["éA語Aa\n" * 5_000]
        assert dump.passed_over == {"characters that XML forbids": 50_000}


def test_the_posts_that_are_planted_in_a_dump_are_passed_over_and_counted(tmp_path):
    planted = [question(1_000_000_001, 1), answer(1_000_000_010, 1_000_000_001, 2)]
    with stage(write_dump(tmp_path, posts=[question(1, 0), *planted]), lambda *_: None) as dump:
        assert [entry.id for entry in dump.entries()] == [1]
        assert dump.passed_over == {"made-up posts that Stack Exchange plants in its dumps": 2}


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("doctype", "title", "content"),
    [
        (f'[<!ENTITY e0 "ha">{LAUGHS}]', "&e9;", ""),
        ('[<!ENTITY e "harmless">]', "&e;", ""),
        ('[<!ENTITY e SYSTEM "FOLDER/private.txt">]', "a", "&e;"),
        ('[<!ENTITY % e SYSTEM "FOLDER/posts.dtd"> %e;]', "&leak;", ""),
        ('SYSTEM "FOLDER/posts.dtd"', "a &leak;", ""),
    ],
    ids=["nested", "internal", "external", "parameter", "from the DTD"],
)
def test_entities_are_refused(tmp_path, doctype, title, content):
    (tmp_path / "private.txt").write_text("classified")
    (tmp_path / "posts.dtd").write_text('<!ENTITY leak "classified">')
    (tmp_path / "Posts.xml").write_text(
        f"<!DOCTYPE posts {doctype.replace('FOLDER', tmp_path.as_uri())}>\n<posts>\n"
        f'<row Id="1" PostTypeId="1" CreationDate="2012-01-01" Title="{title}">{content}</row>'
        "</posts>"
    )
    message = refusal(tmp_path).removeprefix(str(tmp_path))
    assert message.startswith("/Posts.xml, line ")
    assert "entit" in message.lower()
    assert "classified" not in message


@pytest.mark.parametrize(
    ("damage", "line"),
    [
        (lambda content: content[: content.index(b"comment 2")], 4),
        (lambda content: content.removesuffix(b"</comments>\n"), 6),
        (lambda content: content.replace(b"comment 2", b"a < b"), 4),
        (lambda content: content.replace(b"comment 3", b"\xff"), 5),
        (lambda content: content.replace(b"comment 3", b"&#x;"), 5),
        (lambda content: content.replace(b"utf-8", b"nonsense"), 1),
        (lambda content: content.replace(b"comments>", b"votes>"), 2),
        (lambda content: content.replace(b'<row Id="2"', b'<note Id="2"'), 4),
        (lambda content: b"", 1),
    ],
)
def test_a_cut_off_or_malformed_file_is_refused_with_its_name_and_line(tmp_path, damage, line):
    path = write_dump(tmp_path, **FILES) / "Comments.xml"
    path.write_bytes(damage(path.read_bytes()))
    assert refusal(tmp_path).startswith(f"{path}, line {line}: ")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (question(2, 0, Id=None), "has no Id"),
        (question(2, 0, Id="two"), "Id is 'two'"),
        (question(2, 0, OwnerUserId=10**30), "OwnerUserId is"),
        (question(2, 0, Title=" "), "has no Title"),
        (question(2, 0, CreationDate="01/02/2012"), "CreationDate is '01/02/2012'"),
        (question(2, 0, CreationDate="9999-01-01"), "between 1970 and 2099"),
        (question(2, 0, Body="a" * 500_001), "Body is longer than 500,000"),
        (answer(2, None, 0), "has no ParentId"),
        (question(1, 5), "an earlier row has the Id 1"),
    ],
)
def test_a_bad_row_is_refused_with_its_line_and_the_cause(tmp_path, row, cause):
    message = refusal(write_dump(tmp_path, posts=[question(1, 0), row]))
    assert message.startswith(f"{tmp_path / 'Posts.xml'}, line 4: ")
    assert cause in message


def test_the_line_is_right_far_into_a_file(tmp_path):
    path = write_dump(tmp_path, posts=[question(1, 0), question(2, 0, Id=None)]) / "Posts.xml"
    path.write_text(path.read_text().replace("<posts>", "<posts>" + "\n" * 70_000))
    assert "Posts.xml, line 70004: " in refusal(tmp_path)


def test_what_is_no_dump_is_refused_with_the_cause(tmp_path):
    assert "No such file or directory" in refusal(tmp_path / "absent")
    assert "has no Posts.xml" in refusal(tmp_path)
    assert "holds no question" in refusal(write_dump(tmp_path, posts=[answer(2, 1, 0)]))
    assert "is a file" in refusal(tmp_path / "Posts.xml")
