"""Reading a long conversation in one call, against designs with a receipt row for each message."""

import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

import asyncpg

from benchmarks.report import Report, table
from benchmarks.stage import Stage
from readmark.core import clock
from tests.conversations.support import allow, inbox, start, status, unread
from tests.support.people import Site
from tests.support.processes import Server

_BATCH = 500
# The server's timers run a statement now and then, so the quietest of these counts.
_TRIES = 3


class Cost(NamedTuple):
    statements: int
    # Written or returned.
    rows: int
    milliseconds: float


async def measure(stage: Stage, report: Report) -> None:
    """On PostgreSQL only, which does the counting. BEGIN and COMMIT count too."""
    count = stage.size.messages
    environment = stage.stack.enter_context(stage.databases.migrated())
    database = await asyncpg.connect(environment["READMARK_DATABASE_URL"])
    stage.stack.push_async_callback(database.close)
    await database.execute("CREATE EXTENSION IF NOT EXISTS pg_stat_statements")
    with Server(environment) as server:
        async with Site(server.url) as site:
            sender, reader = await site.member("Sender"), await site.member("Reader")
            await allow(reader)
            one, many = [
                min([await _mark_read(database, sender, reader, length) for _ in range(_TRIES)])
                for length in (1, count)
            ]
    singly, batched = [await _update_rows(database, count, size) for size in (1, _BATCH)]
    for unit in "statements", "rows":
        ours, theirs = getattr(many, unit), getattr(singly, unit)
        fewer = 100 * (1 - ours / theirs)
        report.targets.append(
            (
                f"Reading {count:,} messages: fewer {unit} than one update a message",
                "≥ 99.99%",
                f"{fewer:.3f}% ({ours} / {theirs:,})",
                fewer >= 99.99,
            )
        )
    costs = {
        "`markRead`, 1 message": one,
        f"`markRead`, {count:,} messages": many,
        "One update a message": singly,
        f"Updates in batches of {_BATCH}": batched,
    }
    report.notes += table(
        ["Reading", "Statements", "Rows", "Milliseconds"],
        [(name, *(f"{figure:,.0f}" for figure in cost)) for name, cost in costs.items()],
    )


async def _mark_read(database: asyncpg.Connection, sender, reader, length: int) -> Cost:
    """The whole request, with a receipt that the sender can see."""
    first = await start(sender, reader)
    await database.execute(
        """
        WITH copies AS (
            INSERT INTO message (conversation_id, position, author_id, body, body_html)
            SELECT conversation_id, position + later, author_id, body, body_html
            FROM message, generate_series(1, $2 - 1) later WHERE position = $1)
        UPDATE conversation SET last_position = last_position + $2 - 1 WHERE last_position = $1
        """,
        first.at,
        length,
    )
    await database.execute("ANALYZE message")
    [latest, *_] = await inbox(reader, "unreadCount lastMessage { readToken }")
    assert latest["unreadCount"] == length
    cost = await _cost_of(database, lambda: reader.mark_read(latest["lastMessage"]["readToken"]))
    assert (await unread(reader, first.conversation), await status(sender, first)) == (0, "READ")
    return cost


async def _update_rows(database: asyncpg.Connection, count: int, size: int) -> Cost:
    """Bare SQL in one transaction, pipelined: the most that such a design could hope for."""
    await database.execute("CREATE TABLE naive_receipt (id BIGINT PRIMARY KEY, read_at BIGINT)")
    await database.execute("INSERT INTO naive_receipt SELECT generate_series(1, $1::int)", count)
    update = "UPDATE naive_receipt SET read_at = $1 WHERE id BETWEEN $2 AND $3"
    spans = [(clock.now(), low, low + size - 1) for low in range(1, count + 1, size)]
    cost = await _cost_of(database, lambda: database.executemany(update, spans))
    await database.execute("DROP TABLE naive_receipt")
    return cost


async def _cost_of(database: asyncpg.Connection, work: Callable[[], Awaitable[object]]) -> Cost:
    await database.execute("SELECT pg_stat_statements_reset()")
    began = time.perf_counter()
    await work()
    elapsed = 1000 * (time.perf_counter() - began)
    statements, rows = await database.fetchrow("""
        SELECT sum(calls), sum(rows) FROM pg_stat_statements s JOIN pg_database d ON d.oid = s.dbid
        WHERE d.datname = current_database() AND query !~ 'pg_stat_statements'""")
    return Cost(int(statements), int(rows), elapsed)
