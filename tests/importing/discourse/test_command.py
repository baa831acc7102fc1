"""The real command."""

import gzip
import shlex

from benchmarks import discourse_backup
from tests.importing.discourse import views
from tests.support.discourse import WHISPER, Backup
from tests.support.docs import code_blocks
from tests.support.processes import run_readmark


def import_backup(environment, *arguments):
    return run_readmark(environment, "import", "discourse", *arguments)


async def test_the_manuals_dry_run_stores_nothing_and_foretells_the_real_one(
    site, environment, tmp_path
):
    [commands], [report] = (code_blocks("importing-discourse.md", kind) for kind in ("sh", "text"))
    (_, _, _, name, dry_run), (*_, same_name) = map(shlex.split, commands.splitlines())
    assert name == same_name
    await site.member("ada")
    backup = Backup(invite_only="t")
    ada, bob = backup.user("ada"), backup.user("bob", moderator=True)
    backup.add("user_second_factors", user_id=bob, enabled=True)
    topic = backup.topic("Hello", ada)
    backup.like(ada, backup.post(topic, bob))
    backup.post(topic, bob, post_type=WHISPER)
    backup.conversation("Between us", [ada, bob])
    path = backup.write(tmp_path / name)

    heading, _, foretold = import_backup(environment, path, dry_run).stdout.partition("\n")
    assert "nothing was stored" in heading
    assert [await site.rows(table) for table in ("forum", "post", "author")] == [0, 0, 1]
    result = import_backup(environment, path)
    assert (result.returncode, result.stdout, foretold) == (0, report, report)
    assert "Reading the backup: 100%" in result.stderr
    assert "Storing posts: 100%" in result.stderr


async def test_a_cut_off_backup_gets_one_line_and_stores_nothing(site, environment, tmp_path):
    path = Backup().write(tmp_path / "backup.tar.gz")
    path.write_bytes(path.read_bytes()[:-4])
    result = import_backup(environment, path)
    assert result.returncode == 1
    cause = f"readmark: Nothing was imported from {path}. It is cut off. Download it again."
    assert result.stderr.splitlines()[-1] == cause
    assert await site.rows("forum") == await site.rows("author") == 0


async def test_the_benchmarks_backup_imports_whole(site, environment, tmp_path):
    path = discourse_backup.write_backup(tmp_path / "backup.sql.gz", 500, 10)
    report = import_backup(environment, path).stdout
    assert "Imported 10 members, 20 forums, 49 topics and 490 posts." in report
    await site.visitor().log_in("member1", discourse_backup.PASSWORD)


async def test_rows_that_a_real_discourse_wrote_import(site, environment, tmp_path, public_data):
    path = tmp_path / "backup.sql.gz"
    path.write_bytes(gzip.compress((public_data / "discourse" / "dump.sql").read_bytes()))
    report = import_backup(environment, path).stdout
    assert "Imported 2 members, 3 forums, 7 topics and 10 posts." in report
    assert (
        "Imported 0 members, 0 forums, 0 topics and 0 posts."
        in import_backup(environment, path).stdout
    )

    admin = await site.visitor().log_in("email", "moving-day-2026")
    member = await site.visitor().log_in("email2", "moving-day-2026")
    assert list(await views.forums(admin)) == ["Site Feedback", "Staff", "General"]
    assert list(await views.forums(member)) == ["Site Feedback", "General"]
    bodies = await views.bodies(member)
    assert bodies["Test topic from admin"][2] == "This is a normal user reply"
    assert "🗣️ **Introduce yourself**" in bodies["Welcome to Discourse! 👋"][0]
    assert list(await views.conversations(member)) == ["Greetings!"]
