"""Times search against the last release on the same generated posts, and notifications.

It starts its own databases and leaves out HTTP. The two codes take turns, so that they meet the
same load. It needs a git clone that has the release.
"""

import argparse
import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp
from types import SimpleNamespace

from benchmarks.search_corpus import SMALL_FORUM, WORDS
from tests.support.databases import Databases
from tests.support.processes import ROOT, full_environment
from tests.support.programs import Postgres
from tests.upgrades.releases import RELEASES

TARGET = 2
# A slow call is run only so often, once it has taken this long in all.
FEWEST_RUNS, ENOUGH_MILLISECONDS = 5, 1000

COMMON, RARE = WORDS[0], WORDS[-1]
COMPARED = {
    "The commonest word": {"query": COMMON},
    "A word in 3% of posts": {"query": WORDS[99]},
    "A rare word": {"query": RARE},
    "A word that no post has": {"query": "absent"},
    "A common word and a rare one": {"query": f"{COMMON} {RARE}"},
    "Five common words": {"query": " ".join(WORDS[:5])},
    "The 50 commonest words, which no post has together": {"query": " ".join(WORDS[:50])},
    "The commonest word, by one author": {"query": COMMON, "author_id": 7},
    "The commonest word, in one of 20 forums": {"query": COMMON, "forum_id": 7},
    "The commonest word, in a forum of ten posts": {"query": COMMON, "forum_id": SMALL_FORUM},
}
TODAY_ONLY = {
    "The commonest prefix": {"query": f"{COMMON}*"},
    "The commonest prefix and a rare word": {"query": f"{COMMON}* {RARE}"},
    "The commonest prefix and a word in 3% of posts": {"query": f"{COMMON}* {WORDS[99]}"},
    "The commonest prefix and a rare one": {"query": f"{COMMON}* {RARE}*"},
    "The three commonest prefixes, by one author": {
        "query": " ".join(f"{word}*" for word in WORDS[:3]),
        "author_id": 7,
    },
    "A phrase of the two commonest words": {"query": f'"{COMMON} {WORDS[1]}"'},
    "A phrase of the ten commonest, which no post has": {"query": f'"{" ".join(WORDS[:10])}"'},
    "The second commonest word without the commonest": {"query": f"{WORDS[1]} -{COMMON}"},
    "The commonest word, newest first": {"query": COMMON, "order": "NEWEST"},
    "A rare word, newest first": {"query": RARE, "order": "NEWEST"},
    "The commonest word, among 10,000 new posts": {"query": COMMON, "only_new": True},
    "One visitor's notification count": {"counts_of": 1},
    "One visitor's first 20 notifications": {},
    "1,000 visitors' notification counts": {"counts_of": 1000},
}


def start_worker(stack, side, code, environment, size, folder):
    (folder / side).mkdir(exist_ok=True)
    command = [sys.executable, "-m", "benchmarks.search_worker", side, str(size), folder / side]
    path = {"PYTHONPATH": f"{code}{os.pathsep}{ROOT}"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    process = subprocess.Popen(command, cwd=code, env=full_environment(environment | path), **pipes)
    return stack.enter_context(process)


def measure(workers, call, runs):
    """Each worker's median."""
    times = [[] for _ in workers]
    for run in range(runs):
        if run >= FEWEST_RUNS and sum(times[0]) > ENOUGH_MILLISECONDS:
            break
        pages = []
        for worker, own in zip(workers, times, strict=True):
            print(json.dumps(call), file=worker.stdin, flush=True)
            milliseconds, ids = json.loads(worker.stdout.readline())
            own.append(milliseconds)
            pages.append(ids)
        assert pages[0] or call.get("query") != COMMON, f"Nothing was found for {call}"
        # Other forms come after the exact ones, which are all that the release finds.
        assert pages[-1][: len(pages[0])] == pages[0], f"The results differ for {call}"
    return list(map(median, times))


def compare(name, databases, size, runs, folder):
    """Returns the highest ratio."""
    with ExitStack() as stack:
        workers = [
            start_worker(stack, side, code, stack.enter_context(databases.empty()), size, folder)
            for side, code in (("released", folder / "code"), ("today", ROOT))
        ]
        for worker in workers:
            assert worker.stdout.readline(), "A database could not be filled"
        print(f"\n{name}, {size:,} posts, in milliseconds\nReleased    Today  Ratio")
        ratios = []
        for label, call in COMPARED.items():
            released, today = measure(workers, call, runs)
            ratios.append(ratio := today / released)
            verdict = "" if ratio <= TARGET else "  MISSED"
            print(f"{released:8.1f} {today:8.1f} {ratio:5.2f}x  {label}{verdict}", flush=True)
        for label, call in TODAY_ONLY.items():
            [today] = measure(workers[1:], call, runs)
            print(f"{'':8} {today:8.1f} {'':6}  {label}", flush=True)
    return max(ratios)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000, help="Posts, at least 1,000.")
    parser.add_argument("--only", choices=["sqlite", "postgres"], help="One database alone.")
    parser.add_argument("--runs", type=int, default=41, help="Of which the median counts.")
    options = parser.parse_args()
    ratios = []
    with TemporaryDirectory(prefix="readmark-") as name:
        folder = Path(name)
        folders = SimpleNamespace(mktemp=lambda _: Path(mkdtemp(dir=folder)))
        RELEASES[-1].unpack(folder / "code")
        if options.only != "postgres":
            ratios.append(compare("SQLite", Databases(folders), options.size, options.runs, folder))
        if options.only != "sqlite":
            with Postgres(shared_buffers="2GB", max_wal_size="4GB", autovacuum="off") as postgres:
                databases = Databases(folders, postgres)
                ratios.append(compare("PostgreSQL", databases, options.size, options.runs, folder))
    verdict = "met" if max(ratios) <= TARGET else "MISSED"
    print(f"\nThe highest ratio is {max(ratios):.2f}x. The target of {TARGET}x is {verdict}.")


if __name__ == "__main__":
    main()
