from readmark.importers.stackexchange.source import import_dump
from readmark.importers.stackexchange.staging import stage
from tests.support import dumps


async def test_a_newer_dump_adds_to_what_the_release_imported(upgraded, tmp_path):
    posts = [dumps.question(1, 0), dumps.question(2, 5)]
    dumps.write_dump(tmp_path, posts=posts, comments=[dumps.comment(1, 1, 1)])
    with stage(tmp_path, lambda *_: None) as dump:
        outcome = await import_dump(upgraded.runtime, dump, "Other", None, lambda *_: None)
    assert (outcome.added, outcome.forum_titles) == ({"topics": 1, "posts": 1}, ["Old"])
    assert outcome.passed_over == {"posts that were imported before": 2}
