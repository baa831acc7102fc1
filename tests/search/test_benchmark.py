"""Runs the search benchmark at a tiny size, only to keep it working. No figure is judged."""

import subprocess
import sys

from benchmarks.search import COMPARED
from tests.support.processes import ROOT


def test_it_compares_each_query_with_the_release(postgres):
    command = [sys.executable, "-m", "benchmarks.search", "--size", "1000", "--runs", "1"]
    run = subprocess.run([*command, "--only", "postgres"], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert all(f"x  {label}" in run.stdout for label in COMPARED)
