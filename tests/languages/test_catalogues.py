"""The server's own words, in readmark/locales."""

from datetime import date

import pytest
from babel.messages import Catalog

from readmark.core import languages
from readmark.core.direction import direction_of, isolated
from scripts import catalogues


def test_every_string_is_translated_in_every_catalogue_and_none_is_left_over():
    used, files = catalogues.extract(), sorted(languages.CATALOGUES.glob("*.po"))
    assert {"ru", "zh-Hans"} <= {file.stem for file in files}
    for file in files:
        assert list(catalogues.problems(catalogues.read(file), used)) == []


def test_the_check_finds_each_kind_of_fault_in_code_and_templates(tmp_path):
    (tmp_path / "a.py").write_text(
        'w.gettext("New"); w.gettext("Empty"); w.gettext("Guessed"); w.gettext("Hi %(name)s")\n'
        'w.ngettext("%(num)s cat", "%(num)s cats", 1); w.gettext("Half"); w.gettext("Good")'
    )
    (tmp_path / "a.html").write_text('{% trans %}In a\n  page{% endtrans %}{{ _("Plain") }}')
    catalogue = Catalog("ru")
    translated = {"Empty": "", "Hi %(name)s": "%(имя)s", "Half": "50%", "Plain": "<b>", "Old": "x"}
    for text, translation in {**translated, "Good": "100%%"}.items():
        catalogue.add(text, translation)
    catalogue.add("Guessed", "x", flags=["fuzzy"])
    catalogue.add(("%(num)s cat", "%(num)s cats"), ("кот", "%(num)s кота", "%(num)s котов"))
    assert sorted(catalogues.problems(catalogue, catalogues.extract(tmp_path))) == [
        "missing: 'In a page'",
        "missing: 'New'",
        "no longer used: 'Old'",
        "not translated: 'Empty'",
        "not translated: 'Guessed'",
        "other placeholders: 'Half'",
        "other placeholders: 'Hi %(name)s'",
        "other placeholders: 'Plain'",
        "other placeholders: ('%(num)s cat', '%(num)s cats')",
    ]


def test_plurals_and_dates_go_by_the_language():
    def counted(tag, *counts):
        words = languages.words(tag)
        return [words.ngettext("%(num)s new post", "%(num)s new posts", n) for n in counts]

    assert counted("ru-RU", 1, 2, 5, 11, 21) == [
        "1 новое сообщение",
        "2 новых сообщения",
        "5 новых сообщений",
        "11 новых сообщений",
        "21 новое сообщение",
    ]
    assert counted("zh-CN", 1, 2) == ["1 个新帖子", "2 个新帖子"]
    assert counted("de", 1, 2) == ["1 new post", "2 new posts"]
    day = date(2024, 3, 8)
    dates = [" ".join(languages.words(tag).date(day).split()) for tag in ("en", "ru", "zh")]
    assert dates == ["Mar 8, 2024", "8 мар. 2024 г.", "2024年3月8日"]


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("ru-RU,ru;q=0.9,en;q=0.8", "ru"),
        ("de, en;q=0.4, zh-CN ; q=0.7", "zh"),
        ("RU, en", "ru"),
        ("zh-TW,zh;q=0.9,en-US;q=0.8,en;q=0.7", "zh"),
        ("zh-Hant-HK, ru;q=0.9", "zh"),
        ("en, zh-TW;q=0.9", "en"),
        ("ru;q=0, de", "de"),
        ("*", ""),
        ("ru;q=nan, ../ru, \x00", ""),
    ],
)
def test_a_browser_gets_its_favourite_among_the_catalogues(header, language):
    assert languages.of_browser(header) == language


def test_only_text_that_could_turn_its_neighbours_is_isolated():
    assert [direction_of(text) for text in ("1. שלום a", "a שלום", "12")] == ["rtl", "ltr", "ltr"]
    assert isolated("Аня 你好") == "Аня 你好"
    assert isolated("a\u2069\u202eb") == "\u2068a\u202eb\u2069"
