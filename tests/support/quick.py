"""`--quick`, for the inner loop: the tests that need nothing but this process and SQLite."""

import sys
import traceback

import pytest

_SERVERS = {"postgres", "own_postgres", "redis", "chromium"}
# These need a build, play long histories, crowds or time-outs, or move whole databases.
_LONG = (
    "tests/browser/",
    "tests/clients/",
    "tests/conversations/test_machine.py",
    "tests/faults/",
    "tests/importing/",
    "tests/live/test_costs.py",
    "tests/machine/",
    "tests/moderation/test_permissions.py::test_a_mutation_is_refused",
    "tests/moderation/test_revoked_rights.py",
    "tests/operations/",
    "tests/outside/",
    "tests/package/",
    "tests/rules/test_costs.py",
    "tests/rules/test_retention.py",
    "tests/search/test_rebuilding.py::test_a_copy",
    "tests/server/test_connections.py",
    "tests/sso/test_provider.py",
    "tests/test_benchmarks.py",
    "tests/upgrades/",
)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help=__doc__)


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=list(filter(_is_slow, items)))
        items[:] = [item for item in items if not _is_slow(item)]


def pytest_collection_finish(session):
    if session.config.getoption("quick"):
        sys.addaudithook(_skip_at_another_program)


def _is_slow(item):
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return (
        item.nodeid.startswith(_LONG)
        or not _SERVERS.isdisjoint(item.fixturenames)
        or any(isinstance(value, str) and value == "postgres" for value in parameters)
    )


def _skip_at_another_program(event, _arguments):
    if event != "subprocess.Popen":
        return
    callers = (frame.f_globals["__name__"] for frame, _ in traceback.walk_stack(sys._getframe(1)))
    # The application may start a process of its own.
    if next(name for name in callers if name != "subprocess").startswith(("tests", "benchmarks")):
        pytest.skip("It starts another program")
