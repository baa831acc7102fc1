"""Wake-ups through Redis. Without them events would still come, but seconds late."""

import asyncio
import logging
import signal
from contextlib import AsyncExitStack

import pytest

from readmark.live import bus
from readmark.live.redis import connect
from tests.support.live import eventually


@pytest.fixture
async def buses(redis, monkeypatch, caplog):
    """Two that are subscribed, each with the wake-ups it has `heard`."""
    caplog.set_level(logging.INFO)
    monkeypatch.setattr(bus, "_RECONNECT_SECONDS", 0.05)
    monkeypatch.setattr(bus, "_PING_SECONDS", 0.5)
    async with AsyncExitStack() as stack:
        pair = [bus.Bus(await stack.enter_async_context(connect(redis.url))) for _ in range(2)]
        for one in pair:
            one.heard = []
            one.on_wake = one.heard.append
            task = asyncio.create_task(one.run())
            stack.push_async_callback(asyncio.wait, [task])
            stack.callback(task.cancel)
        await eventually(lambda: all(None in one.heard for one in pair))
        yield pair


async def test_a_wake_up_reaches_this_process_once_and_the_others(buses):
    here, there = buses
    here.wake([7])
    await eventually(lambda: [7] in there.heard)
    there.wake([8])
    await eventually(lambda: [8] in here.heard)
    assert here.heard.count([7]) == 1
    there.heard.clear()
    here.wake(None)
    await eventually(lambda: None in there.heard)


@pytest.mark.parametrize("fault", ["killed", "frozen"])
async def test_after_an_outage_everyone_looks_and_wake_ups_go_on(buses, redis, caplog, fault):
    here, there = buses
    redis.kill() if fault == "killed" else redis.process.send_signal(signal.SIGSTOP)
    try:
        await eventually(lambda: caplog.text.count("Redis is unreachable") >= 2)
        there.heard.clear()
    finally:
        redis.start() if fault == "killed" else redis.process.send_signal(signal.SIGCONT)
    await eventually(lambda: None in there.heard)
    here.wake([7])
    await eventually(lambda: [7] in there.heard)


async def test_a_bus_stops_whenever_it_is_cancelled(redis):
    for turns in range(40):
        async with connect(redis.url) as client:
            one = bus.Bus(client)
            task = asyncio.create_task(one.run())
            one.wake(None)
            for _ in range(turns):
                await asyncio.sleep(0)
            task.cancel()
            await eventually(task.done)
