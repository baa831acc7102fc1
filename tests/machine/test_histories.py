"""Random histories through the API, compared after each step with a naive model.

MACHINE_STEPS and MACHINE_SEED make a longer run, or another one.
"""

import itertools
import logging
import os
import time
from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import initialize, run_state_machine_as_test
from hypothesis.strategies import lists, sampled_from

from readmark.services.reading import crowds
from tests.machine.bystanding import Bystanding
from tests.machine.device import CONNECTIONS
from tests.machine.moderating import Moderating
from tests.machine.reading import Reading
from tests.machine.searching import Searching
from tests.machine.vouching import Vouching
from tests.machine.world import GROUP

STEPS = int(os.environ.get("MACHINE_STEPS", "600"))
SEED = int(os.environ.get("MACHINE_SEED", "0"))
STEPS_PER_HISTORY = 80


class History(Moderating, Reading, Vouching, Bystanding, Searching):
    @initialize(connections=lists(sampled_from(CONNECTIONS), min_size=3, max_size=3))
    def begin(self, connections):
        self.loop.run(self.take_step(History._begin, {"connections": connections}))

    async def _begin(self, connections):
        """Two devices of a member, one asleep, and a guest. One topic is older than all three."""
        await self.admin.mutate("createGroup", name=GROUP)
        top = await self.add_forum(None)
        below, apart = await self.add_forum(top), await self.add_forum(None, "members")
        await self.write(None, top)
        for connection in connections:
            (await self.add_device()).connection = connection
        first, second, _ = self.devices
        await self.register(first)
        await self.log_in(second, first.reader)
        second.is_awake = False
        await self.admin.mutate("updateForum", forumId=below.id, needsApproval=True)
        for forum in below, apart:
            await self.write(None, forum)
        for topic in self.world.topics:
            await self.write(None, topic.forum, topic)


@pytest.fixture(autouse=True)
def _one_device_is_a_crowd(monkeypatch):
    """Then events have their flags from Python, and the pages that they must equal from SQL."""
    monkeypatch.setattr(crowds, "CROWD", 1)


def test_flags_and_live_badges_follow_the_model_through_any_history(databases, caplog):
    tally, began = Counter(), time.process_time()
    chosen = settings(
        stateful_step_count=STEPS_PER_HISTORY,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    for batch in itertools.count():
        seeded = seed(f"{SEED} {batch}")(lambda: History(databases, tally))
        histories = min(100, max(5, 1 + (STEPS - tally["steps"]) // STEPS_PER_HISTORY))
        run_state_machine_as_test(seeded, settings=settings(chosen, max_examples=histories))
        assert [record for record in caplog.records if record.levelno >= logging.ERROR] == []
        each = 1000 * (time.process_time() - began) / tally["steps"]
        print(f"{tally['steps']:,} steps without a difference, at {each:.1f} ms of CPU", flush=True)
        if tally["steps"] >= STEPS:
            break
    print(*(f"{count:9,} {what}" for what, count in tally.most_common()), sep="\n")
    adopted, compared = tally["flags adopted"], tally["posts compared"]
    print(f"The model adopted the server's flag for {adopted:,} of {compared:,} posts")
    print(f"and its verdict on {tally['verdicts adopted']:,} of {tally['verdicts']:,} reports")
    assert adopted < compared / 50, "The model leaves the server too much choice"
