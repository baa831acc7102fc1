"""Steps in which visitors come, go, log in and out, and time passes."""

from contextlib import asynccontextmanager

from hypothesis.strategies import booleans, sampled_from

from readmark.core import clock
from tests.machine.device import CONNECTIONS
from tests.machine.stage import Stage, pick, step
from tests.machine.world import DAY, PERIOD, Author
from tests.support import sso
from tests.support.people import failure

SESSION_LIFE = 90 * DAY
MOST_MEMBERS = 3


class Visiting(Stage):
    def members(self):
        return [reader for reader in self.readers if reader.is_member]

    async def launch(self, device):
        """What a client does when it starts, and here whenever time has passed."""
        reader, now = device.reader, self.world.now
        if device.key and device.is_shut_out:
            device.person, device.key = self.site.visitor(), None
        await device.person.start_visit()
        has_ended = device.is_shut_out or (now - device.used_at >= SESSION_LIFE and not device.key)
        if has_ended or (reader.has_lapsed and not reader.is_member):
            device.reader, device.is_shut_out = self.add_guest(), False
        self._arrive(device)

    @asynccontextmanager
    async def ending_sessions(self, member):
        """Their devices come back as new guests."""
        devices = [device for device in self.devices if device.reader is member]
        for device in devices:
            await device.hang_up()
        yield
        for device in devices:
            await self._shut_out(device)

    async def revoke_key(self, device):
        self.did("revokeApiKey", device)
        await device.hang_up()
        await self.admin.mutate("revokeApiKey", id=device.key)
        await self._shut_out(device)

    async def _shut_out(self, device):
        device.is_shut_out = True
        if device.is_awake:
            assert (await failure(device.person.viewer("id"))).code == "UNAUTHENTICATED"
            await self.launch(device)

    def _arrive(self, device):
        if device.reader.has_lapsed:
            self.tally["lapsed members"] += 1
            device.reader.start()
        device.reader.seen_at = device.used_at = self.world.now

    async def register(self, device, claims=None):
        """With `claims`, by a first JWT."""
        reader = device.reader
        await device.hang_up()
        if claims is None:
            await device.person.register(reader.name)
        else:
            await self._vouch_for(device.person, reader, claims)
        reader.author = reader.author or Author(device.person.id, f"author of {reader}")
        reader.author.is_member, reader.reports = True, {}
        if claims is not None:
            reader.follow(claims)
        self.did("register" if claims is None else "logInWithJwt", device, claims)

    async def _vouch_for(self, person, reader, claims):
        await sso.log_in(person, sub=reader.subject, name=reader.name, groups=sorted(claims))

    async def sign_in(self, person, member, claims=None):
        """By password, or by a JWT with these groups or else the last ones."""
        if member.claims is None:
            return await person.log_in(member.name)
        claims = member.claims if claims is None else claims
        await self._vouch_for(person, member, claims)
        member.follow(claims)
        return person

    async def log_in(self, device, member, claims=None):
        before = device.reader
        await device.hang_up()
        await self.sign_in(device.person, member, claims)
        device.reader = member
        self._arrive(device)
        member.take_reads_of(before)
        self.did("logIn" if member.claims is None else "logInWithJwt", device, before, claims)

    async def log_out(self, device):
        member = device.reader
        await device.hang_up()
        await device.person.log_out()
        device.reader = member.copy_for_guest(self.name("reader"))
        self.readers.append(device.reader)
        self.did("logOut", device, member)

    @step()
    async def change_credential(self, who, how, whom):
        device, members = pick(self.awake(), who), self.members()
        if device.key:
            await self.revoke_key(device)
        elif device.reader.is_member and how % 5:
            await self.log_out(device)
        elif not device.reader.is_member and how % 5 == 1:
            await device.hang_up()
            device.person, device.reader = await self.site.guest(), self.add_guest()
            self.did("first visit", device)
        elif not device.reader.is_member and (
            not members or (how % 5 == 2 and len(members) < MOST_MEMBERS)
        ):
            await self.register(device)
        else:
            await self.log_in(device, pick(members, whom))

    @step(connection=sampled_from([*CONNECTIONS, None, None]), sleeps=booleans())
    async def reconnect(self, who, connection, sleeps):
        """A device that is asleep asks nothing, so its visitor can be idle."""
        device = pick(self.devices, who)
        await device.hang_up()
        device.connection = connection
        if not device.is_awake:
            device.is_awake = True
            await self.launch(device)
            self.did("wake", device, connection)
        elif sleeps and len(self.awake()) > 1:
            device.is_awake = False
            self.did("sleep", device)
        else:
            self.did("reconnect", device, connection)

    @step(hours=sampled_from([1, 12, DAY - 1, DAY, 2 * DAY]), with_jobs=booleans())
    async def let_hours_pass(self, hours, with_jobs):
        await self._let_pass(hours, with_jobs)

    @step(days=sampled_from([1, 1, 3, 3, 4, 6, 7, 10, 15, 15, 29, 30, 31]), with_jobs=booleans())
    async def let_days_pass(self, days, with_jobs):
        await self._let_pass(days * DAY, with_jobs)

    async def _let_pass(self, hours, with_jobs):
        for device in self.devices:
            if hours >= PERIOD:  # An open stream would count as being here.
                await device.hang_up()
        clock.advance(hours * clock.HOUR)
        self.world.now += hours
        for reader in self.readers:
            reader.notice_time()
        self.did("time", hours)
        if with_jobs:
            await self._run_jobs()
        await self.admin.start_visit()
        for device in self.awake():
            await self.launch(device)

    @step()
    async def run_jobs(self):
        await self._run_jobs()

    async def _run_jobs(self):
        removed = await self.site.run_jobs()
        for reader in self.readers:
            reader.notice_jobs()
        self.did("jobs", dict(removed))
