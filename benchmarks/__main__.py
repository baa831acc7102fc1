"""Measures the real server against its targets, and prints the tables as Markdown."""

import argparse
import sys
import time
from pathlib import Path

import uvloop

from benchmarks import (
    cache,
    designs,
    fair_share,
    fan_out,
    importing,
    markers,
    pages,
    receipts,
    requests,
)
from benchmarks.report import Report
from benchmarks.stage import SIZES, Forum, Stage, open_stage

PARTS = (
    "designs",
    "requests",
    "pages",
    "fan-out",
    "fair-share",
    "posting",
    "pruning",
    # Last, so that what these two store disturbs no other part.
    "receipts",
    "import",
)


async def measure(stage: Stage, forum: Forum, parts: list[str]) -> Report:
    report, size = Report(), stage.size
    other = stage.server(forum.environment)
    steps = {
        "requests": lambda: requests.measure(stage, report, forum, other),
        "pages": lambda: pages.measure(stage, report, forum),
        "fan-out": lambda: fan_out.measure(stage, report, forum, other),
        "fair-share": lambda: fair_share.measure(stage, report),
        "pruning": lambda: markers.measure_pruning(stage, report, forum),
        "posting": lambda: markers.measure_posting(stage, report),
        "import": lambda: importing.measure(stage, report),
    }
    if stage.on_postgres:
        steps["receipts"] = lambda: receipts.measure(stage, report)
        steps["designs"] = lambda: designs.measure(report, forum, size.requests // 2)
    for part in parts:
        if part in steps:
            started = time.monotonic()
            await steps[part]()
            print(f"Measured {part} in {time.monotonic() - started:.0f} s", file=sys.stderr)
    return report


async def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--size", choices=SIZES, default="full")
    parser.add_argument("--database", choices=["PostgreSQL", "SQLite"], default="PostgreSQL")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--chart", type=Path, help="write PostgreSQL's chart to this SVG file")
    parser.add_argument("--cache", type=Path, default=cache.FOLDER, help="keeps the generated data")
    options = parser.parse_args()
    print(f"Setting up {options.database}", file=sys.stderr)
    size, on_postgres = SIZES[options.size], options.database == "PostgreSQL"
    async with open_stage(size, on_postgres, options.cache) as (stage, forum):
        report = await measure(stage, forum, options.only)
    print(f"## {options.database}\n\n{report.text()}\n")
    if options.chart and on_postgres:
        options.chart.write_text(report.chart())


if __name__ == "__main__":
    uvloop.run(main())
