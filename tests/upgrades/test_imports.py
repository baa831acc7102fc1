import pytest

from readmark.importers.stackexchange.source import import_dump
from readmark.importers.stackexchange.staging import stage
from readmark.models.tables.content import Post, State
from tests.support import dumps


async def test_a_newer_dump_adds_to_what_the_release_imported(upgraded, tmp_path):
    posts = [dumps.question(1, 0), dumps.question(2, 5)]
    dumps.write_dump(tmp_path, posts=posts, comments=[dumps.comment(1, 1, 1)])
    with stage(tmp_path, lambda *_: None) as dump:
        outcome = await import_dump(upgraded.runtime, dump, "Other", None, lambda *_: None)
    assert (outcome.added, outcome.forum_titles) == ({"topics": 1, "posts": 1}, ["Old"])
    assert outcome.passed_over == {"posts that were imported before": 2}


async def test_nothing_of_that_dump_shows_until_it_is_whole(upgraded, tmp_path):
    def interrupt(*_):
        raise InterruptedError

    shown = await Post.filter(state=State.VISIBLE).count()
    dumps.write_dump(tmp_path, posts=[dumps.question(1, 0), dumps.question(2, 5)])
    with stage(tmp_path, lambda *_: None) as dump, pytest.raises(InterruptedError):
        await import_dump(upgraded.runtime, dump, "Other", None, interrupt)
    assert await Post.filter(state=State.VISIBLE).count() == shown
    assert await Post.filter(state=State.INCOMING).count() == 1
