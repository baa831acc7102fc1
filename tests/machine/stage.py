"""What every step of a history stands on: a site, the model beside it, and their comparison."""

import asyncio
import inspect
import itertools
from collections import Counter
from contextlib import AsyncExitStack
from functools import wraps

import uvloop
from hypothesis import note, strategies
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from tests.machine.device import EVERYTHING, Device, Page
from tests.machine.expected import answered, expected, posts_in
from tests.machine.reader import Reader
from tests.machine.world import Author, World
from tests.support.local import serve_locally
from tests.support.sso import HOST
from tests.support.variables import App

_HOST = HOST | {"READMARK_SSO_STAFF_GROUP": "staff", "READMARK_SSO_ADMIN_GROUP": "admin"}

# Picks one of whatever there is to pick from. Many lengths divide its range.
NUMBER = strategies.sampled_from(range(60))


def pick(items, number):
    """Counts from the end, so that the latest can always be picked."""
    return items[-1 - number % len(items)]


def step(when=lambda self: True, **strategies):
    """A rule that is a coroutine, after which all is compared. Other arguments are NUMBERs."""

    def decorate(coroutine):
        @wraps(coroutine)
        def run(self, **arguments):
            self.loop.run(self.take_step(coroutine, arguments))

        names = list(inspect.signature(coroutine).parameters)[1:]
        return precondition(when)(rule(**dict.fromkeys(names, NUMBER) | strategies)(run))

    return decorate


class Stage(RuleBasedStateMachine):
    def __init__(self, databases, tally: Counter):
        super().__init__()
        self.tally, self.world = tally, World(tally)
        self.readers, self.devices, self.story = [], [], []
        self._numbers, self._last_two = itertools.count(1), []
        self.loop, self._open = asyncio.Runner(loop_factory=uvloop.new_event_loop), AsyncExitStack()
        self.loop.run(self._start(databases))

    async def _start(self, databases):
        environment = self._open.enter_context(databases.migrated())
        self.site = await self._open.enter_async_context(serve_locally(environment | _HOST))
        self.site.visitor = lambda token=None: App(self.site, token)
        self.admin = await self.site.admin()
        self.admin_author = Author(self.admin.id, "Admin", is_member=True)

    def teardown(self):
        note("\n".join(self.story))
        with self.loop:
            self.loop.run(self._stop())

    async def _stop(self):
        for device in self.devices:
            await device.hang_up()
        await self._open.aclose()

    def name(self, kind):
        return f"{kind}{next(self._numbers)}"

    def did(self, action, *details):
        """A step that does not call this had nothing to act on, and is not counted."""
        self.tally[action] += 1
        self.story.append(f"{self.world.step}, hour {self.world.now}: {action} {details}")

    async def take_step(self, coroutine, arguments):
        # Hypothesis fills its simplest histories with one step, which would swell the count.
        if self._last_two == [(coroutine, arguments)] * 2:
            return
        self._last_two = [*self._last_two[-1:], (coroutine, arguments)]
        told = len(self.story)
        self.world.step += 1
        await coroutine(self, **arguments)
        if len(self.story) > told:
            self.tally["steps"] += 1
            for device in self.awake():
                await self._compare(device)

    def awake(self):
        return [device for device in self.devices if device.is_awake]

    def visible_to(self, reader):
        return [p for p in self.world.published if p.is_visible and reader.sees(p.topic)]

    def add_guest(self):
        self.readers.append(Reader(self.world, self.name("reader")))
        return self.readers[-1]

    async def add_device(self):
        device = Device(self.name("device"), await self.site.guest(), self.add_guest(), self.tally)
        self.devices.append(device)
        return device

    async def _compare(self, device):
        reader, everything = device.reader, await device.person.query(EVERYTHING)
        shown = {post["id"]: post for post in posts_in(everything)}
        server = answered(everything)
        device.shown_as_new = {id for id, post in shown.items() if post["isNew"]}
        model = expected(reader, device.shown_as_new)
        if server != model:
            things = self.world.forums + self.world.topics + self.world.posts
            names = {thing.id: thing.name for thing in things}
            differences = [
                f"{names.get(id, id)}: the server has {server.get(id)}, the model {model.get(id)}"
                for id in sorted(server.keys() | model.keys())
                if server.get(id) != model.get(id)
            ]
            raise AssertionError("\n".join([f"Wrong flags on {device}", *differences]))
        self.tally["comparisons"] += 1
        self.tally["posts compared"] += len(shown)
        self.tally["comparisons with a new post"] += bool(model["viewer"][0])

        published = self.world.published
        tokens = {post: shown[post.id]["readToken"] for post in published if post.id in shown}
        topic_of = {post: post.topic for post in published}
        read_all_token = everything["viewer"]["readAllToken"]
        device.pages.append(Page(reader, self.world.step, read_all_token, tokens, topic_of))
        await device.check_badges(everything)
