"""Runs the benchmark at a tiny size, only to keep it working. No figure is judged."""

import subprocess
import sys

import pytest

from tests.support.processes import ROOT


@pytest.mark.parametrize(("database", "rows"), [("SQLite", 16), ("PostgreSQL", 26)])
def test_the_benchmark_measures_every_target(database, rows, request, tmp_path):
    if database == "PostgreSQL":
        request.getfixturevalue("cluster_environment")  # Skips where a program is missing.
    chart = tmp_path / "chart.svg"
    options = ["--size", "tiny", "--database", database, "--chart", chart, "--cache", tmp_path]
    run = subprocess.run(
        [sys.executable, "-m", "benchmarks", *options], cwd=ROOT, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert run.stdout.count("| met |") + run.stdout.count("| **missed** |") == rows
    assert chart.exists() == (database == "PostgreSQL")
