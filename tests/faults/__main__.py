"""The long forms of the fault tests. docs/faults.md has the commands."""

import argparse
import asyncio
import json
import shutil
import sys
from pathlib import Path
from time import monotonic

from tests.faults.runs import NOTHING_WRONG, crowded_forum


async def main():
    parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
    parser.add_argument("kind", choices=["sqlite", "cluster"])
    parser.add_argument("--kills", type=int, default=0)
    parser.add_argument("--soak-minutes", type=float, default=0)
    parser.add_argument("--fill", type=Path, help="an empty file system of up to 64 MB, for SQLite")
    parser.add_argument("--pause", type=float, default=0.1, help="a visitor's mean rest, seconds")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.fill and shutil.disk_usage(options.fill).total > 64 * 2**20:
        parser.error("--fill would fill a large disk. Mount a small tmpfs for it.")
    habits = {"pause": options.pause, "seed": options.seed}
    async with crowded_forum(options.kind, options.fill, **habits) as forum:
        began, report = monotonic(), {}
        for _ in range(options.kills):
            await forum.kill_in_turn(1)
            print(f"Recovered from kill {forum.kills.total()}", file=sys.stderr)
        if options.fill:
            await forum.fill_disk(options.fill)
        if options.soak_minutes:
            report["posts and memory in MB"] = await forum.soak(60 * options.soak_minutes)
        report |= {"seconds": round(monotonic() - began), "kills": forum.kills}
        verdict = await forum.verdict()
        report |= {**forum.crowd.tally, "slowest answer": round(forum.crowd.slowest, 1), **verdict}
    for name, value in report.items():
        print(f"{name}: {json.dumps(value)}")
    return 0 if verdict == NOTHING_WRONG else 1


sys.exit(asyncio.run(main()))
