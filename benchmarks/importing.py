"""Imports a generated dump, and one ten times as large, with the real command."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import NamedTuple

import psutil

from benchmarks.report import Report
from benchmarks.stage import Stage
from tests.support import dumps
from tests.support.processes import COMMAND, ROOT, full_environment

# A question, two answers and seven comments, which is near the mix of a real site.
ROWS_PER_TOPIC = 10


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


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


def run_import(stage: Stage, rows: int) -> Cost:
    folder = generate(stage.mktemp("dump"), rows)
    with stage.databases.migrated() as environment:
        began, cpu, memory = time.perf_counter(), 0.0, 0
        process = psutil.Popen(
            [*COMMAND, "import", "stackexchange", str(folder)],
            env=full_environment(environment),
            cwd=ROOT,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        # The system's own peak would include this process's memory from before the exec.
        while process.poll() is None:
            time.sleep(0.02)
            with suppress(psutil.NoSuchProcess):
                memory = max(memory, process.memory_info().rss)
                cpu = sum(process.cpu_times()[:2])
        seconds = time.perf_counter() - began
        output, _ = process.communicate()
    assert f" and {rows:,} posts into" in output, output
    return Cost(seconds, cpu, memory / 2**20)


async def measure(stage: Stage, report: Report) -> None:
    rows = stage.size.import_rows
    small, large = run_import(stage, rows), run_import(stage, 10 * rows)
    what = f"Importing {10 * rows:,} posts against {rows:,}"
    report.ratio(f"{what}: time", large.seconds, small.seconds, 12, "s")
    report.ratio(f"{what}: memory", large.megabytes, small.megabytes, 2, "MB")
    report.notes.append(
        f"The larger import stored {10 * rows / large.seconds:,.0f} posts a second. The command"
        f" used {large.cpu_seconds:.1f} s of CPU, against {small.cpu_seconds:.1f} s."
    )
