"""The forum on which generated operations are played, and what must hold after each."""

import asyncio
import random
import re
from collections import Counter, defaultdict
from contextlib import asynccontextmanager, suppress
from functools import cache
from operator import itemgetter

from tortoise import Tortoise

from readmark.core import clock
from readmark.gql.ids import parse_id
from readmark.models.database import Sql
from readmark.models.tables.outbox import OutboxEntry
from tests.site.support import key_for
from tests.support.local import run_errands, serve_locally
from tests.support.mail import Mailbox
from tests.support.odd_needs import NEEDS
from tests.support.odd_values import TOKEN_FIELDS
from tests.support.people import Failed
from tests.support.receivers import LOOPBACK, add_hook
from tests.support.sso import HOST
from tests.uploads.support import drawn, upload

CODES = {"CONFLICT", "UNAUTHENTICATED", "FORBIDDEN", "NOT_FOUND", "BAD_INPUT", "TOO_COMPLEX"}
# They tell of the process or of the storage, or hold times and random numbers as text.
UNCOMPARED = {"pushKey", "lastHour", "bytesOnDisk", "history", "json", "orderKey", "readThrough"}
UNCOMPARED |= {"secret", "key"}
_RANDOM_ADDRESS = re.compile(r"/(uploads/|auth\?)[^\"\s]+")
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

    def __init__(self, site, mailbox, chance):
        self.site, self.mailbox, self._chance = site, mailbox, chance
        self.ids, self.tokens = defaultdict(list), defaultdict(list)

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
        return _RANDOM_ADDRESS.sub("an address", _MOMENT.sub("a moment", value))

    def look_up(self, role, known):
        values = self.ids[known.kind] or self.tokens[role, known.kind] or ["unknown"]
        return values[known.choice % len(values)]

    async def prepare(self, operation):
        """Who sends it, and the operation, mostly with what it needs to succeed."""
        person = self.people[operation.role]
        if (need := NEEDS.get(operation.field.name)) and self._chance.random() < 0.75:
            # Not every role can, and earlier operations may have closed the way.
            with suppress(Failed):
                person, values = await need(self, person, self._chance)
                operation = operation.with_input(values)
            await self.settle()
        return person, operation

    async def settle(self):
        """What was set going must not end during the next operation."""
        await run_errands()
        async with asyncio.timeout(60):
            while self.site.runtime.deliveries.waiting:  # noqa: ASYNC110
                await asyncio.sleep(0.01)

    async def play(self, operation):
        """The answer, in a form that can be compared, and what is wrong with it."""
        role, faults = operation.role, []
        person, operation = await self.prepare(operation)
        query, variables = operation.request(lambda known: self.look_up(role, known))
        before = await stored() if operation.kind == "mutation" else None
        waiting = await OutboxEntry.all().values_list("id", flat=True)
        if operation.kind == "subscription":
            answer = await first_event(person, query, variables)
        else:
            answer = await person.send(query, **variables)
        if operation.field.name == "finishProviderLogin":
            del before["done_request"]  # A key works once, whatever comes of it.
        errors = answer.get("errors", [])
        # An error further down is about the payload of a mutation that was done.
        is_refused = any(len(error.get("path", ())) <= 1 for error in errors)
        if before and is_refused and (changed := differing(before, await stored())):
            faults.append(f"it fails and yet changes {changed}")
        errands = await errands_beside(waiting)
        await self.settle()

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


@asynccontextmanager
async def staged(databases, seed, receiver, provider):
    with databases.migrated() as environment, Mailbox() as mailbox:
        settings = environment | mailbox.settings | provider | HOST | LOOPBACK
        async with serve_locally(settings) as site:
            stage = Stage(site, mailbox, random.Random(seed))
            await stage.set(receiver)
            yield stage
