"""Random histories, in which every member's view must equal the naive model's after each step."""

import asyncio
import itertools
import os
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from random import Random

import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from readmark.core import clock
from readmark.services.conversations.acknowledging import store_deliveries
from tests.conversations import model
from tests.conversations import support as api
from tests.conversations.model import Span
from tests.support.people import PASSWORD, Site, failure
from tests.support.processes import Server, run_readmark

SCALE = int(os.environ.get("RECEIPT_MACHINE_SCALE", 1))
MEMBERS = 4
# Stands for an item of a list whose length is not known yet.
picks = st.integers(0, 59)
_names = (f"Member {number}" for number in itertools.count())


def pick(items, number):
    return items[-1 - number % len(items)]


class OneProcess:
    def __init__(self, site, admin):
        self.sites, self.admin = [site], admin

    async def empty_queue(self, random):
        """In any order, in two batches, and some of it twice."""
        runtime = self.sites[0].runtime
        waiting, runtime.deliveries.waiting = runtime.deliveries.waiting, []
        waiting += waiting[::2]
        random.shuffle(waiting)
        for batch in waiting[::2], waiting[1::2]:
            await store_deliveries(runtime, batch)


class TwoServers:
    def __init__(self, sites, admin, redis_url):
        self.sites, self.admin, self.redis_url = sites, admin, redis_url

    async def empty_queue(self, _random):
        await api.eventually(lambda: api.queue_length(self.redis_url), 0)


class Conversations(RuleBasedStateMachine):
    def __init__(self, run, world):
        super().__init__()
        self.run, self.world = run, world
        self.sites = itertools.cycle(world.sites)
        self.names, self.credentials, self.conversations = {}, {}, []
        # Times between steps, for readAt.
        self.moments = [clock.now()]
        # Every token that was ever fetched: those of a stay that has ended must not count.
        self.tokens = {}
        # What each member holds who only ever applies events.
        self.cursors, self.mirrors = {}, {}
        self.is_queue_empty = True
        for name in itertools.islice(_names, MEMBERS):
            person = run(next(self.sites).member(name))
            member = model.Member(person.id)
            self.names[member], self.credentials[member] = name, person.token
            self.cursors[member], self.mirrors[member] = run(api.poll(person))["cursor"], {}

    @property
    def members(self):
        return [member for member in self.names if not member.is_banned]

    def device(self, member):
        """Each request goes to the next server."""
        return next(self.sites).visitor(self.credentials[member])

    def timed(self, call):
        before = clock.now()
        return self.run(call), Span(before, clock.now())

    def succeeds(self, call, refusal):
        """Runs the call, which must fail if `refusal` is a code."""
        if refusal:
            assert self.run(failure(call)).code == refusal
            return None
        return self.run(call) or True

    def place(self, who, where):
        member, conversation = pick(self.members, who), pick(self.conversations, where)
        return member, conversation, conversation.stay_of(member)

    def held_token(self, which):
        held = [key for key in self.tokens if not key[0].member.is_banned]
        stay, message = pick(held, which)
        return stay, message, self.tokens[stay, message]

    @initialize(allowing=st.sets(st.integers(0, MEMBERS - 1), min_size=1))
    def begin(self, allowing):
        for who in sorted(allowing):
            self.switch_receipts(who)
        self.start(0, {1, 2})

    @precondition(lambda self: len(self.conversations) < 2)
    @rule(who=picks, whom=st.sets(picks, min_size=1, max_size=3))
    def start(self, who, whom):
        member = pick(self.members, who)
        invited = {pick(list(self.names), number) for number in whom}
        others = [other for other in self.names if other in invited - {member}]
        is_ignored = any(member in other.ignored for other in others)
        refusal = "FORBIDDEN" if is_ignored else None if others else "BAD_INPUT"
        if sent := self.succeeds(api.start(self.device(member), *others), refusal):
            stays = [model.Stay(each) for each in self.names if each in (member, *others)]
            self.conversations.append(model.Conversation(sent.conversation, stays))
            self.conversations[-1].append(sent.id, member, sent.at)

    def has_room(self):
        """Each conversation fits on one page."""
        return all(len(conversation.messages) < 40 for conversation in self.conversations)

    @precondition(has_room)
    @rule(senders=st.lists(picks, min_size=1, max_size=3), where=picks)
    def send(self, senders, where):
        for who in senders:
            member, conversation, stay = self.place(who, where)
            is_taken = conversation.takes_messages_from(member)
            refusal = "NOT_FOUND" if not stay else None if is_taken else "FORBIDDEN"
            if sent := self.succeeds(api.send(self.device(member), conversation.id), refusal):
                conversation.append(sent.id, member, sent.at)

    @rule(reads=st.lists(st.tuples(picks, st.none() | picks), min_size=1, max_size=4))
    def read(self, reads):
        for which, when in reads:
            self.report_read(*self.held_token(which), when and pick(self.moments, when))

    def report_read(self, stay, message, token, at):
        input = {"readAt": api.spelled(at)} if at else {}
        rejected, now = self.timed(api.mark(self.device(stay.member), "markRead", token, **input))
        assert rejected == ([token] if stay.has_left else [])
        if not rejected:
            model.read(stay, message, model.exactly(at) if at else now)

    @precondition(has_room)
    @rule(who=picks, where=picks, sends_between=st.booleans())
    def read_offline_and_report_it_after_a_switch(self, who, where, sends_between):
        """Single steps seldom fall in this order."""
        self.send([who + 1], where)
        at = clock.now()
        self.switch_receipts(who)
        self.send([who + 1] * sends_between, where)
        member, _, stay = self.place(who, where)
        if stay and stay.messages:
            message = stay.messages[-1]
            self.report_read(stay, message, self.run(api.token(self.device(member), message)), at)

    @rule(deliveries=st.lists(picks, min_size=1, max_size=4))
    def deliver(self, deliveries):
        for stay, message, token in map(self.held_token, deliveries):
            rejected, now = self.timed(api.mark(self.device(stay.member), "markDelivered", token))
            assert rejected == ([token] if stay.has_left else [])
            if not rejected:
                model.deliver(stay, message, now, queued=True)
                self.is_queue_empty = False

    @precondition(lambda self: not self.is_queue_empty)
    @rule(random=st.randoms(use_true_random=False))
    def empty_queue(self, random):
        self.run(self.world.empty_queue(random))
        self.is_queue_empty = True
        for _, row in self.rows():
            row.delivered = row.delivered_in_the_end

    @rule(who=picks)
    def switch_receipts(self, who):
        member = pick(self.members, who)
        _, now = self.timed(api.allow(self.device(member), not member.receipts_since))
        member.receipts_since = None if member.receipts_since else now
        for stay, row in self.rows():
            if stay.member is member:
                row.read = None

    @rule(which=picks)
    def delete(self, which):
        stay, message, _ = self.held_token(which)
        is_own = message.author is stay.member
        refusal = "NOT_FOUND" if stay.has_left else None if is_own else "FORBIDDEN"
        call = self.device(stay.member).mutate("deleteMessage", messageId=message.id)
        if self.succeeds(call, refusal):
            message.is_deleted = True

    @rule(which=picks, deletes=st.booleans())
    def have_staff_judge(self, which, deletes):
        stay, message, _ = self.held_token(which)
        if stay.has_left or message.is_deleted or message.author is stay.member:
            return
        reporter, admin = self.device(stay.member), self.world.admin
        self.run(reporter.mutate("reportMessage", messageId=message.id, reason="Rude"))
        queue = self.run(admin.query("{ messageReports { nodes { id } } }"))
        for report in queue["messageReports"]["nodes"]:
            verdict = {"reportId": report["id"], "deleteMessage": deletes}
            self.run(admin.mutate("resolveMessageReport", **verdict))
            message.is_deleted = deletes

    @rule(who=picks, where=picks)
    def leave_or_be_added(self, who, where):
        member, conversation, stay = self.place(who, where)
        hosts = [each.member for each in conversation.present if not each.member.is_banned]
        if stay and len(conversation.present) > 1:
            self.run(api.leave(self.device(member), conversation.id))
            stay.has_left = True
        elif hosts and not stay:
            refusal = "FORBIDDEN" if hosts[0] in member.ignored else None
            if self.succeeds(api.add(self.device(hosts[0]), conversation.id, member), refusal):
                conversation.stays.append(model.Stay(member))

    @rule(who=picks, whom=picks)
    def switch_ignoring(self, who, whom):
        member = pick(self.members, who)
        other = pick([other for other in self.names if other is not member], whom)
        mutation = "unignore" if other in member.ignored else "ignore"
        self.run(self.device(member).mutate(mutation, targetId=other.id))
        member.ignored ^= {other}

    @rule()
    def switch_ban(self):
        member = list(self.names)[-2]
        if member.is_banned:
            self.run(api.unban(self.world.admin, member))
            self.credentials[member] = self.run(next(self.sites).log_in(self.names[member])).token
        else:
            self.run(api.ban(self.world.admin, member))
        member.is_banned = not member.is_banned

    def rows(self):
        messages = (message for each in self.conversations for message in each.messages)
        return [item for message in messages for item in message.rows.items()]

    @invariant()
    def every_view_equals_the_model(self):
        self.moments.append(clock.now())
        for member in self.members:
            fresh = {each["id"]: each for each in self.run(api.inbox(self.device(member)))}
            stays = {each: stay for each in self.conversations if (stay := each.stay_of(member))}
            assert fresh.keys() == {conversation.id for conversation in stays}
            counts = [self.compare(fresh[each.id], each, stay) for each, stay in stays.items()]
            event = self.run(api.poll(self.device(member), self.cursors[member]))
            assert event["viewer"] == {
                "unreadMessageCount": sum(counts),
                "unreadConversationCount": sum(map(bool, counts)),
                "allowReadReceipts": bool(member.receipts_since),
            }
            self.apply(member, event, fresh)

    def apply(self, member, event, fresh):
        mirror = dict(fresh) if event["reset"] else self.mirrors[member]
        mirror |= {conversation["id"]: conversation for conversation in event["conversations"]}
        for conversation_id in event["goneConversationIds"]:
            mirror.pop(conversation_id, None)
        self.cursors[member], self.mirrors[member] = event["cursor"], mirror
        # A worker may write between two requests.
        if self.is_queue_empty or isinstance(self.world, OneProcess):
            assert _unignored(mirror, member) == _unignored(fresh, member)

    def compare(self, shown, conversation, stay):
        """Returns the unread count."""
        present = [{"id": each.member.id} for each in conversation.present]
        assert shown["participants"] == present
        assert shown["unreadCount"] == sum(map(stay.is_new, stay.messages))
        for node, message in zip(shown["messages"]["nodes"], stay.messages, strict=True):
            self.tokens[stay, message] = node["readToken"]
            assert (node["id"], node["isNew"]) == (message.id, stay.is_new(message))
            assert (node["body"] == "") == node["isDeleted"] == message.is_deleted
            _compare_receipts(node, message)
        return shown["unreadCount"]

    def teardown(self):
        if not self.is_queue_empty:
            self.empty_queue(Random(0))
            self.every_view_equals_the_model()


def _compare_receipts(node, message):
    steps = []
    receipts = api.times_in(node).items()
    for (recipient, times), (stay, row) in zip(receipts, message.rows.items(), strict=True):
        assert recipient == stay.member.id
        assert bool(times.read) == bool(row.read)
        if times.read:
            assert row.read.earliest <= times.read <= row.read.latest
        assert bool(row.delivered) <= bool(times.delivered) <= bool(row.delivered_in_the_end)
        if times.delivered:
            latest = row.delivered.latest if row.delivered else clock.now()
            assert row.delivered_in_the_end.earliest <= times.delivered <= latest
            assert times.delivered <= (times.read or latest)
        steps.append((stay, bool(times.delivered) + bool(times.read)))
    assert node["status"] == model.status(steps)
    assert node["readerCount"] == sum(bool(row.read) for row in message.rows.values())


def _unignored(conversations, member):
    """What an ignored author sends or deletes causes no event."""
    ignored = {other.id for other in member.ignored}
    return {
        key: (
            shown["unreadCount"],
            shown["participants"],
            [node for node in shown["messages"]["nodes"] if node["author"]["id"] not in ignored],
        )
        for key, shown in conversations.items()
    }


@contextmanager
def event_loop():
    """Gives a function that runs a coroutine, and one that enters an async context."""
    with asyncio.Runner() as runner:
        stack = AsyncExitStack()
        try:
            yield runner.run, lambda context: runner.run(stack.enter_async_context(context))
        finally:
            runner.run(stack.aclose())


@asynccontextmanager
async def site_of(server):
    async with Site(server.url) as site:
        yield site


def explore(run, world, histories):
    settings = hypothesis.settings(
        max_examples=histories * SCALE,
        stateful_step_count=30,
        derandomize=True,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    run_state_machine_as_test(lambda: Conversations(run, world), settings=settings)


def test_receipts_equal_the_naive_model(environment):
    with event_loop() as (run, enter):
        site = enter(api.serve_without_worker(environment))
        explore(run, OneProcess(site, run(site.admin())), histories=12)


def test_receipts_equal_the_naive_model_across_two_servers(cluster_environment):
    run_readmark(cluster_environment, "create-admin", "Admin", stdin=PASSWORD).check_returncode()
    with (
        Server(cluster_environment) as one,
        Server(cluster_environment) as other,
        event_loop() as (run, enter),
    ):
        sites = [enter(site_of(server)) for server in (one, other)]
        admin = run(sites[0].log_in("Admin"))
        explore(run, TwoServers(sites, admin, cluster_environment["READMARK_REDIS_URL"]), 4)
