"""Measures the real server against its targets, and prints the tables as Markdown."""

import argparse
import sys
from pathlib import Path

import uvloop

from benchmarks import designs, fan_out, importing, markers, receipts, requests
from benchmarks.report import Report
from benchmarks.stage import SIZES, Stage, open_stage

PARTS = "receipts", "designs", "requests", "fan-out", "posting", "import", "pruning"


async def measure(stage: Stage, parts: list[str]) -> Report:
    report, size = Report(), stage.size
    print(f"Generating {size.posts:,} posts", file=sys.stderr)
    forum = await stage.forum(size.posts, size.members)
    other = stage.server(forum.environment)
    steps = {
        "requests": lambda: requests.measure(stage, report, forum, other),
        "fan-out": lambda: fan_out.measure(stage, report, forum, other),
        "pruning": lambda: markers.measure_pruning(stage, report, forum),
        "posting": lambda: markers.measure_posting(stage, report),
        "import": lambda: importing.measure(stage, report),
    }
    if stage.on_postgres:
        steps["receipts"] = lambda: receipts.measure(stage, report)
        steps["designs"] = lambda: designs.measure(report, forum, size.requests // 2)
    for part in parts:
        if part in steps:
            print(f"Measuring {part}", file=sys.stderr)
            await steps[part]()
    return report


async def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--size", choices=SIZES, default="full")
    parser.add_argument("--database", choices=["PostgreSQL", "SQLite"], help="default: both")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--chart", type=Path, help="write PostgreSQL's chart to this SVG file")
    options = parser.parse_args()
    for name in [options.database] if options.database else ["PostgreSQL", "SQLite"]:
        async with open_stage(SIZES[options.size], name == "PostgreSQL") as stage:
            report = await measure(stage, options.only)
        print(f"## {name}\n\n{report.text()}\n", flush=True)
        if options.chart and stage.on_postgres:
            options.chart.write_text(report.chart())


if __name__ == "__main__":
    uvloop.run(main())
