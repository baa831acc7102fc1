"""Imports generated dumps and backups with the real command, and with the released one."""

import os
import time
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil

from benchmarks.discourse_backup import POSTS_PER_TOPIC, TOPICS_PER_MESSAGE, write_backup
from benchmarks.report import Report
from benchmarks.stage import Stage
from tests.support import dumps
from tests.support.processes import COMMAND, ROOT, full_environment
from tests.upgrades.releases import RELEASES, run_with

# A question, two answers and seven comments, which is near the mix of a real site.
ROWS_PER_TOPIC = 10
POSTS_PER_MEMBER = 50


class Cost(NamedTuple):
    posts: int
    seconds: float
    cpu_seconds: float
    megabytes: float

    @property
    def per_second(self) -> float:
        return self.posts / self.seconds


def generate(folder: Path, rows: int) -> Path:
    random, topics = Random(1), rows // ROWS_PER_TOPIC
    users = max(1, rows // 10)

    def text(words):
        return " ".join(f"word{int(50_000 ** random.random())}" for _ in range(words))

    def written():
        link = f'<a href="https://example.org/{random.randrange(1000)}">{text(3)}</a>'
        body = (
            f"<p>{text(60)} <em>{text(2)}</em> {link}</p>\n\n<blockquote><p>{text(30)}</p>"
            f"</blockquote>\n\n<ul><li>{text(15)}</li><li>{text(15)}</li></ul>\n<p>{text(50)}</p>"
        )
        return {"Body": body, "OwnerUserId": random.randrange(users)}

    # Answers and comments come long after their question, so no file is in the order of topics.
    def posts():
        for topic in range(topics):
            yield dumps.question(topic, topic, Title=text(8), **written())
        for number in range(topics, 3 * topics):
            yield dumps.answer(number, random.randrange(topics), number, **written())

    def comments():
        for number in range(3 * topics, rows):
            on, by = random.randrange(3 * topics), random.randrange(users)
            yield dumps.comment(number, on, number, Text=text(30), UserId=by)

    names = (dumps.user(number, f"Sample {number}") for number in range(users))
    return dumps.write_dump(folder, posts=posts(), comments=comments(), users=names)


def run_import(stage: Stage, system: str, path: Path, posts: int, code: Path = ROOT) -> Cost:
    """Into a new database, whose tables are made beforehand. Its workers count too."""
    with stage.databases.empty() as environment, TemporaryFile("w+") as output:
        assert run_with(code, environment, "-m", "readmark", "prune").returncode == 0
        began, used, memory = time.perf_counter(), sum(os.times()[2:4]), 0
        process = psutil.Popen(
            [*COMMAND, "import", system, str(path)],
            env=full_environment(environment | {"PYTHONPATH": str(code)}),
            cwd=code,
            stdout=output,
            stderr=output,
        )
        # The system's own peak would include this process's memory from before the exec.
        while process.poll() is None:
            time.sleep(0.1)
            with suppress(psutil.NoSuchProcess):
                family = process, *process.children()
                memory = max(memory, sum(each.memory_info().rss for each in family))
        seconds, cpu = time.perf_counter() - began, sum(os.times()[2:4]) - used
        output.seek(0)
        said = output.read()
    assert "Storing posts: 100%" in said and f" {posts:,} posts" in said, said
    return Cost(posts, seconds, cpu, memory / 2**20)


def import_backup(stage: Stage, rows: int) -> Cost:
    """Its private messages take their time, and are not counted as posts."""
    path = stage.mktemp("backup") / "forum.sql.gz"
    write_backup(path, rows, members=rows // POSTS_PER_MEMBER)
    messages = rows // POSTS_PER_TOPIC // TOPICS_PER_MESSAGE * POSTS_PER_TOPIC
    cost = run_import(stage, "discourse", path, rows - messages)
    path.unlink()
    return cost


async def measure(stage: Stage, report: Report) -> None:
    rows, dump_rows = stage.size.backup_rows, stage.size.dump_rows
    dump, code = generate(stage.mktemp("dump"), dump_rows), stage.mktemp("released")
    RELEASES[0].unpack(code)
    released = run_import(stage, "stackexchange", dump, dump_rows, code)
    today = run_import(stage, "stackexchange", dump, dump_rows)
    small, large = import_backup(stage, rows // 10), import_backup(stage, rows)

    base = "the released Stack Exchange importer"
    for what, cost, limit in (
        (f"a Discourse backup of {rows:,} posts", large, 0.33),
        (f"a Stack Exchange dump of {dump_rows:,} posts", today, 0.67),
    ):
        compared = f"Importing {what}: time a post against {base}"
        report.ratio(compared, 1000 / cost.per_second, 1000 / released.per_second, limit)
    what = f"Importing a backup of {rows:,} posts against {rows // 10:,}"
    report.ratio(f"{what}: time", large.seconds, small.seconds, 12, "s")
    report.ratio(f"{what}: memory", large.megabytes, small.megabytes, 1.5, "MB")
    report.notes.append(
        f"The backup, with {rows // POSTS_PER_MEMBER:,} members, took {large.seconds:.0f} s and"
        f" {large.cpu_seconds:.0f} s of the command's CPU: {large.per_second:,.0f} posts a second."
        f" The dump was imported at {today.per_second:,.0f}, and by {base} at"
        f" {released.per_second:,.0f}."
    )
