"""Generated operations with odd values, played in turn on both databases.

BAD_INPUT_PER_FIELD and BAD_INPUT_SEED make a longer run, or another one.
"""

import asyncio
import os
import random
import re
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache
from itertools import takewhile
from operator import itemgetter

import pytest
from tortoise import Tortoise

from readmark.core import clock
from readmark.gql.ids import parse_id
from readmark.live import deliveries
from readmark.models.database import Sql
from readmark.models.tables.outbox import OutboxEntry
from tests.site.support import key_for
from tests.support.local import run_errands, serve_locally
from tests.support.mail import Mailbox
from tests.support.odd_operations import operations, targets
from tests.support.odd_values import TOKEN_FIELDS
from tests.support.people import Failed
from tests.support.receivers import LOOPBACK, Receiver, add_hook
from tests.support.sso import HOST
from tests.uploads.support import drawn, upload

SEED = int(os.environ.get("BAD_INPUT_SEED", "1"))
PER_FIELD = int(os.environ.get("BAD_INPUT_PER_FIELD", "12"))
# Then the forum is made anew, since the operations delete, ban and erase.
PER_FORUM = 150

CODES = {"CONFLICT", "UNAUTHENTICATED", "FORBIDDEN", "NOT_FOUND", "BAD_INPUT", "TOO_COMPLEX"}
# They tell of the process or of the storage, or hold times and random numbers as text.
UNCOMPARED = {"pushKey", "lastHour", "bytesOnDisk", "history", "json", "orderKey", "readThrough"}
UNCOMPARED |= {"secret", "key"}
_FILE = re.compile(r"/uploads/[^\"\s]+")
_MOMENT = re.compile(r"20\d\d-\d\d-\d\dT[\d:.]+(\+00:00|Z)?")
_PLAIN_FIELDS = re.compile(r"__typename( \w+(?= [\w}]))*")

_LOOK_AROUND = """{
    viewer { readAllToken sessions { nodes { id } } notifications { nodes { id } }
        conversations { nodes { id messages { nodes { id readToken } } } } }
    forums { id topics { pageInfo { endCursor } nodes { id waitingPosts { id }
        posts { edges { cursor node { id readToken author { id } } } } } } }
    changes { cursor } }"""
_QUEUES = """{ reports { nodes { id } } deletedPosts { nodes { id } }
    waitingPosts { nodes { id topic { id } } } messageReports { nodes { id } }
    apiKeys { nodes { id } } invitations { id } webhooks { id deliveries { nodes { id } } } }"""


class Stage:
    """A small forum with some of everything, and the ids and tokens that it has given out."""

    def __init__(self, site):
        self.site, self.ids, self.tokens = site, defaultdict(list), defaultdict(list)

    async def set(self, receiver):
        site = self.site
        admin, guest = await site.admin(), await site.guest()
        ann, bob = await site.member("Ann"), await site.member("Bob")
        self.people = {"admin": admin, "member": ann, "guest": guest}
        await admin.mutate("createGroup", name="club")
        forum = await admin.create_forum()
        queue = await admin.create_forum(parentId=forum, needsApproval=True)
        await admin.create_topic(await admin.create_forum(readers=["club"]))
        for opener in ann, guest, bob:
            topic = (await opener.create_topic(forum, "Sample")).topic
            replies = [await person.reply(topic, "@Ann reply") for person in (admin, guest, ann)]
        await bob.create_topic(queue)
        await bob.mutate("reportPost", postId=replies[1].id, reason="Sample")
        await admin.mutate("deletePost", postId=replies[2].id)
        for starter in ann, bob:
            others = [person.id for person in (admin, ann, bob) if person is not starter]
            letter = {"authorIds": others, "body": "Hello"}
            sent = await starter.mutate("startConversation", "message { id }", **letter)
        await ann.mutate("reportMessage", messageId=sent["message"]["id"], reason="Sample")
        [address] = self.ids["receiver"] = [f"{receiver.url}/calls"]
        hook = await add_hook(admin, address, "POST_PUBLISHED")
        await admin.mutate("testWebhook", id=hook["id"])
        self.ids["invitation"] = [
            (await admin.mutate("createInvitation", "token", uses=9))["token"]
        ]
        self.ids["picture"] = [(await upload(admin, drawn()))["url"]]
        self.people["key"] = await key_for(admin, admin)
        await run_errands()
        for role, person in self.people.items():
            self.learn(role, await person.query(_LOOK_AROUND))
        self.learn("admin", await admin.query(_QUEUES))

    def learn(self, role, value, name=""):
        """Returns the value without what rightly differs between two runs."""
        if name in UNCOMPARED:
            return None
        if isinstance(value, dict):
            return {key: self.learn(role, item, key) for key, item in value.items()}
        if isinstance(value, list):
            items = [self.learn(role, item, name) for item in value]
            # They come in the order of their ids, which are random.
            return sorted(items, key=itemgetter("id")) if name == "conversations" else items
        if not isinstance(value, str):
            return value
        if name in (*TOKEN_FIELDS, "startCursor", "rejectedTokens"):
            self.tokens[role, name].append(value)
            return name
        if name == "id" or name.endswith(("Id", "Ids")):
            kind = parse_id(value)[0] or "long"
            known = self.ids[kind]
            if value not in known:
                known.append(value)
            return f"{kind} {known.index(value)}"
        return _FILE.sub("a file", _MOMENT.sub("a moment", value))

    def look_up(self, role, known):
        values = self.ids[known.kind] or self.tokens[role, known.kind] or ["unknown"]
        return values[known.choice % len(values)]

    async def play(self, operation):
        """The answer, in a form that can be compared, and what is wrong with it."""
        role, faults = operation.role, []
        person = self.people[role]
        query, variables = operation.request(lambda known: self.look_up(role, known))
        before = await stored() if operation.kind == "mutation" else None
        waiting = await OutboxEntry.all().values_list("id", flat=True)
        if operation.kind == "subscription":
            answer = await first_event(person, query, variables)
        else:
            answer = await person.send(query, **variables)
        errors = answer.get("errors", [])
        # An error further down is about the payload of a mutation that was done.
        is_refused = any(len(error.get("path", ())) <= 1 for error in errors)
        if before and is_refused and (changed := differing(before, await stored())):
            faults.append(f"it fails and yet changes {changed}")
        errands = await errands_beside(waiting)
        # What it set going must not end during the next one.
        await run_errands()
        async with asyncio.timeout(60):
            while self.site.runtime.deliveries.waiting:  # noqa: ASYNC110
                await asyncio.sleep(0.01)

        codes = [error["extensions"].get("code") for error in errors]
        for code, error in zip(codes, errors, strict=True):
            if code not in CODES or (code == "BAD_INPUT" and not error["extensions"].get("field")):
                faults.append(f"it gives {error}")
        if "UNAUTHENTICATED" in codes:
            await self.renew(role)
        outcome = "refused" if is_refused else "answered"
        # Of several failing fields further down, whichever is first cuts the others short.
        told = (errors[0]["extensions"].get("field"), codes[0]) if is_refused else bool(errors)
        shown = f"{role}: {_PLAIN_FIELDS.sub('', query)[:600]!a} {ascii(variables)[:400]}"
        return (outcome, told, errands, self.learn(role, answer.get("data"))), faults, shown

    async def renew(self, role):
        person = await self.site.guest()
        if role in ("admin", "member"):
            with suppress(Failed):
                await person.log_in({"admin": "Admin", "member": "Ann"}[role])
        self.people[role] = person


async def first_event(person, query, variables):
    async with await person.subscribe(query, "sse", **variables) as stream, asyncio.timeout(60):
        if stream.response.content_type == "text/event-stream":
            return await stream.result()
        return await stream.response.json()


async def stored():
    tables = [model._meta.db_table for model in Tortoise.apps["readmark"].values()]
    return {table: Counter(map(tuple, await everything_in(table).rows())) for table in tables}


async def errands_beside(known_ids):
    """A push is left out: it joins one that still waits, which turns on the machine's speed."""
    added = await OutboxEntry.exclude(id__in=known_ids).values_list("kind", "delay")
    return sorted(kind for kind, delay in added if not 0 < delay < clock.MINUTE)


@cache
def everything_in(table):
    return Sql(f"SELECT * FROM {table}")


def differing(before, after):
    return [table for table in before if before[table] != after[table]]


async def play_all(databases, batch, receiver):
    with databases.migrated() as environment, Mailbox() as mailbox:
        async with serve_locally(environment | mailbox.settings | HOST | LOOPBACK) as site:
            stage = Stage(site)
            await stage.set(receiver)
            return [await stage.play(operation) for operation in batch]


@pytest.fixture
async def receiver():
    async with Receiver() as running:
        yield running


async def test_odd_input_gets_a_proper_answer_and_the_same_from_both_databases(
    sqlite_databases, postgres_databases, receiver, monkeypatch
):
    monkeypatch.setattr(deliveries, "GATHER_SECONDS", 0)
    made = [each for target in targets() for each in operations(*target, PER_FIELD, SEED)]
    random.Random(SEED).shuffle(made)
    problems, outcomes, taken = [], Counter(), set()
    for start in range(0, len(made), PER_FORUM):
        batch = made[start : start + PER_FORUM]
        played = [
            await play_all(each, batch, receiver) for each in (sqlite_databases, postgres_databases)
        ]
        for operation, one, two in zip(batch, *played, strict=True):
            (answer, faults, shown), (other, other_faults, _) = one, two
            outcomes[answer[0]] += 1
            taken |= {operation.field.name} if answer[0] == "answered" else set()
            problems += [f"{shown}\n  {fault}" for fault in {*faults, *other_faults}]
            if answer != other:
                problems.append(f"{shown}\n  {difference(answer, other)}")
                break  # From here on the two forums may differ.
    print(f"{len(made)} operations: {dict(outcomes)}")
    print("Always refused:", *sorted({each.field.name for each in made} - taken))
    assert not problems, "\n".join(problems[:50])
    # Values so odd that nothing gets through would prove little.
    assert min(outcomes["answered"], outcomes["refused"]) > len(made) / 5


def difference(one, other):
    one, other = ascii(one), ascii(other)
    alike = takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))
    start = max(0, len(list(alike)) - 100)
    return f"SQLite: {one[start : start + 250]}\n  PostgreSQL: {other[start : start + 250]}"
