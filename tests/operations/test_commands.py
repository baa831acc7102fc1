import os
import re
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

from readmark import cli
from readmark.core.modules import import_all
from tests.operations.filling import contents, fill
from tests.operations.support import connected, refusal
from tests.support.docs import code_blocks
from tests.support.local import serve_locally
from tests.support.people import PASSWORD
from tests.support.processes import ROOT, Server, full_environment, run_readmark
from tests.support.programs import free_port

QUESTION = """<posts><row Id="1" PostTypeId="1" Title="Why?" Body="Because."
    CreationDate="2020-01-01T00:00:00.000" /></posts>"""


def commands(group=None, path="readmark"):
    import_all(cli)
    for name, command in (group or typer.main.get_command(cli.cli)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def run_example(script, environment, folder):
    """With `readmark` on the PATH, from this checkout."""
    launcher = folder / "readmark"
    launcher.write_text(f'#!/bin/sh\nPYTHONPATH="{ROOT}" exec "{sys.executable}" -m readmark "$@"')
    launcher.chmod(0o700)
    variables = full_environment({**environment, "PATH": f"{folder}:{os.environ['PATH']}"})
    subprocess.run(["bash", "-euc", script], env=variables, cwd=folder, check=True)


def test_the_manual_lists_every_command_and_option():
    rows = re.findall(r"^\| `(readmark .*)", (ROOT / "docs/settings.md").read_text(), re.M)
    assert len(rows) == len(list(commands()))
    for name, command in commands():
        [row] = [row for row in rows if row.startswith(name)]
        options = [option for p in command.params for option in p.opts if option.startswith("--")]
        assert [option for option in options if option not in row] == []


@pytest.mark.parametrize("command", ["create-admin Admin", "prune", "import stackexchange {dump}"])
def test_a_command_works_on_a_new_database(databases, tmp_path, command):
    (tmp_path / "Posts.xml").write_text(QUESTION)
    with databases.empty() as environment:
        result = run_readmark(environment, *command.format(dump=tmp_path).split(), stdin=PASSWORD)
    assert result.returncode == 0, result.stderr
    assert result.stdout


def test_data_files_are_private_to_their_owner(tmp_path):
    folder, usual = tmp_path / "forum", os.umask(0)
    try:
        with Server({"READMARK_DATA_DIR": str(folder)}):
            modes = {path.name: path.stat().st_mode for path in (folder, *folder.iterdir())}
    finally:
        os.umask(usual)
    assert "readmark.sqlite3-wal" in modes
    assert [name for name, mode in modes.items() if stat.S_IMODE(mode) & 0o077] == []


def test_a_wrong_setting_is_one_line():
    line = refusal(run_readmark({"READMARK_TRACKING_PERIOD": "soon"}, "serve"))
    assert "READMARK_TRACKING_PERIOD is wrong" in line


def test_an_unreachable_database_is_one_line_without_its_password():
    address = f"127.0.0.1:{free_port()}/forum"
    environment = {"READMARK_DATABASE_URL": f"postgresql://me:hunter2@{address}"}
    line = refusal(run_readmark(environment, "serve", "--port", "0"))
    assert f"Cannot open the database postgresql://{address}: " in line
    assert "hunter2" not in line


def test_a_database_that_was_never_created_is_one_line(postgres):
    line = refusal(run_readmark({"READMARK_DATABASE_URL": postgres.url("missing")}, "prune"))
    assert '"missing" does not exist' in line


def test_a_data_folder_that_is_a_file_is_one_line():
    assert __file__ in refusal(run_readmark({"READMARK_DATA_DIR": __file__}, "prune"))


async def test_the_manual_backs_up_restores_and_moves(sqlite_databases, postgres, tmp_path):
    backup, restore, restore_to_postgres, move = code_blocks("operations.md", "sh")
    with sqlite_databases.migrated() as environment:
        async with serve_locally(environment) as site:
            await fill(site)
        async with connected(environment):
            original = await contents()
        run_example(backup, environment, tmp_path)
        async with serve_locally(environment) as site:
            await site.member("Lost")
        run_example(restore, environment, tmp_path)
        Path(environment["READMARK_DATA_DIR"] + ".old").rename(tmp_path / "old")
        async with connected(environment):
            assert await contents() == original
        for script in restore_to_postgres, move:
            url = postgres.create_database()
            run_example(script, environment | {"NEW_DATABASE": url}, tmp_path)
            async with connected({"READMARK_DATABASE_URL": url}):
                assert await contents() == original
