"""The real command, and the real server on what it imported."""

import shlex
import signal
import subprocess

import pytest

from tests.support.docs import code_blocks
from tests.support.dumps import answer, comment, question, user, write_dump
from tests.support.people import Flags, Site
from tests.support.processes import COMMAND, ROOT, Server, full_environment, run_readmark

PAGE = """query($id: ID!, $after: String) { forum(id: $id) { topics(first: 100, after: $after) {
    nodes { id postCount isNew } pageInfo { hasNextPage endCursor } } } }"""


def import_dump(environment, *arguments):
    return run_readmark(environment, "import", "stackexchange", *arguments)


async def all_topics(person):
    [forum] = (await person.query("{ forums { id } }"))["forums"]
    found, info = [], {"hasNextPage": True, "endCursor": None}
    while info["hasNextPage"]:
        page = (await person.query(PAGE, id=forum["id"], after=info["endCursor"]))["forum"]
        found += page["topics"]["nodes"]
        info = page["topics"]["pageInfo"]
    return found


async def check_the_main_job(environment, topic_count, post_count):
    with Server(environment) as server:
        async with Site(server.url) as site:
            guest, writer = await site.guest(), await site.member("Ann")
            topics = await all_topics(guest)
            assert (len(topics), sum(t["postCount"] for t in topics)) == (topic_count, post_count)
            assert not any(topic["isNew"] for topic in topics)
            assert await guest.new_topics() == []

            topic = topics[-1]["id"]
            async with await guest.subscribe(transport="websocket") as stream:
                await stream.next()
                reply = await writer.reply(topic)
                assert (await stream.next())["topics"] == [
                    {"id": topic, "isNew": True, "isFresh": False, "newPostCount": 1}
                ]
            assert await guest.flags(topic) == Flags(1, fresh=False)
            await guest.read(reply)
            assert await guest.flags(topic) == Flags(0)
            assert await guest.new_topics() == []


async def test_a_real_dump_becomes_a_forum_with_exact_flags(databases, public_data):
    folder = public_data / "stackexchange-history-meta"
    with databases.empty() as environment:
        assert "Imported 556 topics and 5,105 posts" in import_dump(environment, folder).stdout
        assert "Imported 0 topics and 0 posts" in import_dump(environment, folder).stdout
        await check_the_main_job(environment, 556, 5105)


async def test_the_manuals_example_imports_and_says_what_it_passed_over(databases, tmp_path):
    [command], [report] = code_blocks("importing.md", "sh"), code_blocks("importing.md", "text")
    _, _, _, name, *options = shlex.split(command)
    folder = write_dump(
        tmp_path / name,
        posts=[
            *[question(1, 0), answer(2, 1, 1), answer(2, 1, 1), question(3, 2), answer(4, 99, 3)],
            *[question(5, 4, PostTypeId=5), question(6, 4, PostTypeId=6)],
            question(7, 5, DeletionDate="2013-01-01"),
        ],
        comments=[comment(1, 2, 5), comment(2, 4, 5), comment(3, 5, 5)],
        users=[user(1, "Sam")],
        votes=[],
    )
    with databases.empty() as environment:
        result = import_dump(environment, folder, *options)
        assert (result.returncode, result.stdout) == (0, report)
        assert "Storing posts: 100%" in result.stderr
        await check_the_main_job(environment, 2, 4)


async def test_a_cut_off_file_gets_one_line_and_stores_nothing(site, environment, tmp_path):
    write_dump(tmp_path, posts=[question(1, 0)], comments=[comment(1, 1, 1), comment(2, 1, 1)])
    path = tmp_path / "Comments.xml"
    path.write_bytes(path.read_bytes()[:-30])
    result = import_dump(environment, tmp_path)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith(f"readmark: {path}, line 4: the file is cut")
    assert "Traceback" not in result.stderr
    assert await site.rows("forum") == await site.rows("post") == 0


@pytest.mark.parametrize("option", ["--site", "--title"])
def test_a_wrong_option_is_named(tmp_path, option):
    result = import_dump({"READMARK_DATA_DIR": str(tmp_path)}, tmp_path, option, " ")
    assert result.returncode == 1
    assert option in result.stderr


def stop_midway(environment, folder, signal_number):
    with subprocess.Popen(
        [*COMMAND, "import", "stackexchange", folder],
        env=full_environment(environment),
        cwd=ROOT,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        assert any(line.startswith("Storing") for line in process.stderr)
        process.send_signal(signal_number)
        assert "Traceback" not in process.stderr.read()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
async def test_a_stopped_import_goes_on_beside_a_running_server(
    site, environment, tmp_path, number
):
    posts = [question(n, n) if n % 10 == 0 else answer(n, n - n % 10, n) for n in range(1500)]
    stop_midway(environment, write_dump(tmp_path, posts=posts), number)
    guest = await site.guest()
    is_shown = bool((await guest.query("{ forums { id } }"))["forums"])
    assert not is_shown or await site.rows("post") == 1500
    assert "There is no Comments.xml" in import_dump(environment, tmp_path).stdout
    assert [topic["postCount"] for topic in await all_topics(guest)] == [10] * 150
