"""The parts of fair shares, with a processor clock that moves only when a test says."""

import asyncio

import pytest

from readmark.core import limits
from readmark.core.errors import RateLimited, TooComplex
from readmark.core.fair import metering, pacing
from readmark.core.fair.accounts import Allowance
from readmark.core.fair.shares import Shares
from readmark.core.fair.turns import Turns, taker
from readmark.services.accounts import passwords


@pytest.fixture
def work_for(monkeypatch):
    used = [0.0]
    monkeypatch.setattr(metering, "thread_time", lambda: used[0])

    async def work(seconds, log=None, name=None):
        for _ in range(round(seconds * 1000)):
            await pacing.pause()
            used[0] += 0.001
            if log is not None:
                log.append(name)

    return work


@pytest.fixture
async def shares(monkeypatch):
    # Nothing comes back while a test runs.
    monkeypatch.setattr(limits, "VISITOR_SECONDS_A_MINUTE", 1e-4)
    monkeypatch.setattr(limits, "ADDRESS_SECONDS_A_MINUTE", 1e-4)
    monkeypatch.setattr("readmark.core.fair.shares.PATIENCE_SECONDS", 0)
    return Shares(is_on=True)


async def test_ordinary_work_never_waits(shares, work_for):
    with pytest.raises(StopIteration):
        shares.run("home", "ada", lambda: work_for(0.005)).send(None)


async def test_long_work_takes_turns_by_address_however_much_one_has_waiting(shares, work_for):
    log = []
    many = [shares.run("a", n, lambda: work_for(0.1, log, "a")) for n in range(1, 21)]
    await asyncio.gather(*many, shares.run("b", 99, lambda: work_for(0.1, log, "b")))
    until_b_is_done = log[: len(log) - log[::-1].index("b")]
    assert until_b_is_done.count("a") < 200


async def test_long_work_rests_while_anothers_password_is_hashed(shares, work_for, monkeypatch):
    # No rest is ever over, and no work on the loop was lately.
    monkeypatch.setattr(pacing, "monotonic", lambda: 1e9)
    log = []

    async def log_in():
        await passwords.matches("a password", None)
        log.append("hashed")

    await asyncio.gather(
        shares.run("b", 2, log_in), shares.run("a", 1, lambda: work_for(0.1, log, "a"))
    )
    assert log.index("hashed") < 20 and log.count("a") == 100


async def test_a_busy_address_begins_only_a_few_operations_at_a_time(shares, work_for):
    under_way, most = set(), []

    async def operation(number):
        under_way.add(number)
        most.append(len(under_way))
        await work_for(0.03)
        under_way.remove(number)

    await asyncio.gather(*(shares.run("a", n, lambda n=n: operation(n)) for n in range(1, 31)))
    assert max(most) <= pacing.PLACES + 1


async def test_a_visitor_who_asks_for_much_at_once_is_refused_and_not_queued(shares, work_for):
    calls = [shares.run("a", 1, lambda: work_for(0.04)) for _ in range(30)]
    results = await asyncio.gather(*calls, return_exceptions=True)
    assert 10 <= [type(result) for result in results].count(RateLimited) < 30
    await shares.run("a", 1, lambda: work_for(0.1))


async def test_a_visitor_has_only_two_heavy_operations_under_way(shares, work_for):
    async def heavy():
        await work_for(0.06)
        await done.wait()

    done = asyncio.Event()
    calls = [asyncio.create_task(shares.run("a", 1, heavy)) for _ in range(3)]
    [refused], others = await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)
    assert isinstance(refused.exception(), RateLimited)
    done.set()
    await asyncio.gather(*others)
    await shares.run("a", 1, heavy)


async def test_work_that_waits_for_something_else_keeps_no_place(shares, work_for):
    async def long_poll():
        await work_for(0.02)
        await asyncio.Event().wait()

    polls = [asyncio.create_task(shares.run("a", 1, long_poll)) for _ in range(2 * pacing.PLACES)]
    await asyncio.sleep(0)
    await asyncio.wait_for(shares.run("a", 2, lambda: work_for(0.02)), 30)
    for poll in polls:
        poll.cancel()


async def test_the_tasks_of_an_operation_count_towards_its_limit(shares, work_for):
    async def operation():
        await asyncio.gather(*(work_for(limits.OPERATION_SECONDS / 2) for _ in range(3)))

    with pytest.raises(TooComplex):
        await shares.run("a", 1, operation)
    assert not asyncio.current_task().cancelling()


async def test_work_that_cannot_stop_runs_into_debt(shares, work_for):
    await shares.run("a", 1, lambda: work_for(limits.VISITOR_SECONDS + 0.1), can_stop=False)
    with pytest.raises(RateLimited):
        await shares.run("elsewhere", 1, lambda: work_for(0))
    await shares.run("a", 2, lambda: work_for(0))


async def test_an_own_allowance_stands_in_for_the_visitors_and_the_addresss(shares, work_for):
    own = Allowance(0.05, 1e-4)
    shares.charge("a", 1, 100)
    await shares.run("a", "key", lambda: work_for(0.06), own=own, can_stop=False)
    with pytest.raises(RateLimited):
        await shares.run("b", "key", lambda: work_for(0), own=own)


async def test_places_go_to_addresses_in_turn_and_outlast_those_who_leave():
    turns, order = Turns(1, each=1), []

    async def use(who):
        await turns.take(who)
        order.append(who)
        await asyncio.sleep(0)
        turns.give_back(who)

    tasks = [asyncio.create_task(use(who)) for who in "aaaaxbbc"]
    await asyncio.sleep(0)
    tasks[4].cancel()
    await asyncio.wait(tasks)
    assert "".join(order) == "abcabaa"
    assert turns.take_now("x")


async def test_one_address_leaves_places_for_others():
    turns = Turns(3, each=2)
    assert [turns.take_now(who) for who in "aaabb"] == [True, True, False, True, False]


async def test_a_password_is_checked_ahead_of_another_addresss_queue(shares, monkeypatch):
    monkeypatch.setattr(limits, "WAITING_PASSWORDS", 20)
    waiting = []

    async def check():
        await passwords.matches("a password", None)

    async def check_beside(flood):
        checking = asyncio.create_task(check())
        await asyncio.sleep(0)
        waiting.extend(map(passwords._turns.waiting, [flood, taker()]))
        await checking

    async def flood():
        checks = [asyncio.create_task(check()) for _ in range(30)]
        await asyncio.sleep(0)
        who = taker()
        await shares.run("b", 2, lambda: check_beside(who))
        return await asyncio.gather(*checks, return_exceptions=True)

    results = await shares.run("a", 1, flood)
    assert [type(result) for result in results].count(RateLimited) == 9
    assert waiting[0] > 15 and waiting[1] == 0
