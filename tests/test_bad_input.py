"""Generated operations with odd values, played in turn on both databases.

BAD_INPUT_PER_FIELD and BAD_INPUT_SEED make a longer run, or another one.
"""

import os
import random
from collections import Counter
from contextlib import suppress
from itertools import takewhile

import pytest

from readmark.live import deliveries
from readmark.sso import fetching
from tests.support.mail import PUBLIC_URL
from tests.support.odd_needs import NEEDS
from tests.support.odd_operations import operations, targets
from tests.support.odd_stage import staged
from tests.support.people import PASSWORD, Failed
from tests.support.programs import free_port
from tests.support.receivers import Receiver
from tests.support.sso import provider_project, provider_settings, run_provider  # noqa: F401

SEED = int(os.environ.get("BAD_INPUT_SEED", "1"))
PER_FIELD = int(os.environ.get("BAD_INPUT_PER_FIELD", "12"))
# Then the forum is made anew, since the operations delete, ban and erase.
PER_FORUM = 150


async def play_all(databases, batch, *setting):
    async with staged(databases, *setting) as stage:
        return [await stage.play(operation) for operation in batch]


@pytest.fixture
async def receiver():
    async with Receiver() as running:
        yield running


@pytest.fixture
async def provider(provider_project, monkeypatch):  # noqa: F811
    """The settings that lead to it."""
    monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", 60)
    port = free_port()
    async with run_provider(provider_project, port, PUBLIC_URL):
        yield provider_settings(port, PUBLIC_URL)


async def test_odd_input_gets_a_proper_answer_and_the_same_from_both_databases(
    sqlite_databases, postgres_databases, receiver, provider, monkeypatch
):
    monkeypatch.setattr(deliveries, "GATHER_SECONDS", 0)
    made = [each for target in targets() for each in operations(*target, PER_FIELD, SEED)]
    random.Random(SEED).shuffle(made)
    problems, outcomes, taken = [], Counter(), Counter()
    for start in range(0, len(made), PER_FORUM):
        batch = made[start : start + PER_FORUM]
        played = [
            await play_all(each, batch, f"{SEED} {start}", receiver, provider)
            for each in (sqlite_databases, postgres_databases)
        ]
        for operation, one, two in zip(batch, *played, strict=True):
            (answer, faults, shown), (other, other_faults, _) = one, two
            outcomes[answer[0]] += 1
            taken[operation.field.name] += answer[0] == "answered"
            problems += [f"{shown}\n  {fault}" for fault in {*faults, *other_faults}]
            if answer != other:
                problems.append(f"{shown}\n  {difference(answer, other)}")
                break  # From here on the two forums may differ.
    print(f"{len(made)} operations: {dict(outcomes)}")
    print("Always refused:", *sorted(name for name, count in taken.items() if not count))
    assert not problems, "\n".join(problems[:50])
    # Values so odd that nothing gets through would prove little.
    assert min(outcomes["answered"], outcomes["refused"]) > len(made) / 5


async def test_a_mutation_can_succeed_with_what_is_prepared_for_it(
    sqlite_databases, receiver, provider
):
    rest = {
        "register": {"name": "Cleo", "password": PASSWORD},
        "resetPassword": {"password": PASSWORD},
    }
    chance, taken = random.Random(1), set()
    async with staged(sqlite_databases, 1, receiver, provider) as stage:
        for name in [*NEEDS] * 10:
            if name not in taken:
                sender, values = await NEEDS[name](stage, await stage.site.log_in("Admin"), chance)
                with suppress(Failed):
                    await sender.mutate(name, **values, **rest.get(name, {}))
                    taken.add(name)
    assert taken == set(NEEDS)


def difference(one, other):
    one, other = ascii(one), ascii(other)
    alike = takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))
    start = max(0, len(list(alike)) - 100)
    return f"SQLite: {one[start : start + 250]}\n  PostgreSQL: {other[start : start + 250]}"
