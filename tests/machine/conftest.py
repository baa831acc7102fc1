"""What makes a long run affordable. None of it changes a statement or an answer."""

import asyncio
import gc
from functools import cache, partial

import aiosqlite
import pytest

from readmark.gql import operations


@pytest.fixture(autouse=True)
def _collect_garbage_seldom():
    """It would take a fifth of the time."""
    usual = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(50_000, 10, 20)
    yield
    gc.set_threshold(*usual)
    gc.unfreeze()


@pytest.fixture(autouse=True)
def _check_each_document_once(monkeypatch):
    """Rather than again on the new site of each history."""
    monkeypatch.setattr(operations, "Documents", cache(operations.Documents))


@pytest.fixture(autouse=True)
def _run_sqlite_on_the_event_loop(monkeypatch):
    """Handing a statement to a thread costs more than most take. Tasks still take turns at each."""

    async def execute(_connection, function, *arguments, **options):
        try:
            return function(*arguments, **options)
        finally:
            await asyncio.sleep(0)

    monkeypatch.setattr(aiosqlite, "connect", partial(aiosqlite.connect, check_same_thread=False))
    monkeypatch.setattr(aiosqlite.Connection, "_execute", execute)
