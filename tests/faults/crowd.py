"""Writers, readers and subscribers who carry on through faults, and keep what they were told."""

import asyncio
import itertools
import random
from collections import Counter, defaultdict
from contextlib import suppress
from time import monotonic

import aiohttp

from tests.faults.files import Files
from tests.faults.mail import MENTION
from tests.support.people import Failed, Person, Posted
from tests.support.streams import TRANSPORTS
from tests.support.variables import App

# An answer that takes longer counts as a hang.
HANG_SECONDS = 90
SETTLE_SECONDS = 120
# The last comes from a socket whose server is killed before it acknowledges.
GONE = (aiohttp.ClientError, ConnectionError, aiohttp.WSMessageTypeError)

TOPIC = "id isNew isFresh newPostCount"
FORUM = "id isNew isFresh newTopicCount"
STATE = f"""query($id: ID!) {{ viewer {{ newTopicCount }} node(id: $id) {{ ... on Forum {{
    {FORUM} topics(first: 100) {{ nodes {{ {TOPIC} }} }} }} }} }}"""
POSTS = """query($id: ID!, $after: String) { node(id: $id) { ... on Topic {
    posts(first: 100, after: $after) { nodes { id body isNew } pageInfo { hasNextPage endCursor } }
} } }"""
MESSAGES = """query($id: ID!, $after: String) { conversation(id: $id) {
    messages(first: 100, after: $after) { nodes { id body } pageInfo { hasNextPage endCursor } }
} }"""
MOST_TOPICS = 60


class Crowd:
    """Each request goes to one of the sites at random, as behind a load balancer."""

    def __init__(self, sites, forum, absentee, *, pause=0.1, seed=1):
        self.sites, self.forum, self.pause = sites, forum, pause
        self.absentee, self.files = absentee, Files(self)
        self.random = random.Random(seed)
        self.tally = Counter()
        self.slowest = 0
        self.topics = []
        # What was acknowledged: posts and messages by their bodies, and each reader's posts.
        self.posts, self.messages, self.reads = {}, {}, defaultdict(set)
        self.subscribers = []
        self._numbers = itertools.count()
        self._workers, self._followers = [], []
        self._is_stopping = False

    async def start(self):
        site = self.sites[0]
        ann, ben, cam = [await site.member(name) for name in ("Ann", "Ben", "Cam")]
        self.readers = [ben, cam, await site.guest(), await site.guest()]
        started = await ann.mutate(
            "startConversation", "message { id conversation { id } }", authorIds=[ben.id], body="Hi"
        )
        self.messages["Hi"] = started["message"]["id"]
        self.sender, self.conversation = ann, started["message"]["conversation"]["id"]
        await self.post(ann)
        self.subscribers = [
            Subscriber(self, reader, transport)
            for reader in self.readers
            for transport in TRANSPORTS
        ]
        work = [self._repeat(self.post, writer) for writer in (ann, await site.guest(), ann)]
        work += [self._repeat(self._read, reader) for reader in self.readers]
        work += [self._repeat(self._send, ann), self._repeat(self._drop_by, site)]
        work += [self._repeat(self.files.attach, ann, pauses=4)]
        self._workers = [asyncio.create_task(job) for job in work]
        self._followers = [asyncio.create_task(each.follow()) for each in self.subscribers]

    async def close(self):
        for task in *self._workers, *self._followers:
            task.cancel()
        await asyncio.wait([*self._workers, *self._followers])

    def anywhere(self, person):
        return App(self.random.choice(self.sites), person.token)

    async def insist(self, person, call):
        """Tries until there is an answer. Any error but UNAVAILABLE, or a hang, ends the run."""
        while True:
            began = monotonic()
            try:
                async with asyncio.timeout(HANG_SECONDS):
                    return await call(self.anywhere(person))
            except Failed as failed:
                self.note_refusal(failed)
            except GONE:
                self.tally["connections lost"] += 1
            finally:
                self.slowest = max(self.slowest, monotonic() - began)
            await asyncio.sleep(0.2)

    def note_refusal(self, failed):
        assert {error["extensions"]["code"] for error in failed.args[0]} == {"UNAVAILABLE"}, failed
        self.tally["UNAVAILABLE"] += 1

    async def until(self, condition, what):
        deadline = monotonic() + SETTLE_SECONDS
        while not condition():
            self._raise_failures()
            assert monotonic() < deadline, f"Gave up waiting for {what}"
            await asyncio.sleep(0.02)

    async def until_more(self, *kinds, by=3):
        before = self.tally.copy()
        await self.until(lambda: all(self.tally[k] >= before[k] + by for k in kinds), kinds)

    async def settle(self):
        """Stop writing, and count what went wrong. Each count should be zero."""
        self._is_stopping = True
        await self.until(lambda: all(task.done() for task in self._workers), "the last requests")
        self._raise_failures()
        stored, reads_lost = [], 0
        for number, reader in enumerate(self.readers):
            stored = await self._stored_posts(reader)
            reads_lost += sum(p["isNew"] and p["id"] in self.reads[reader] for p in stored)
            if number == 0:
                stored_messages = await self._pages(self.sender, MESSAGES, self.conversation)
        acknowledged = {body: post.id for body, post in self.posts.items()} | self.messages
        found = {(item["body"], item["id"]) for item in stored + stored_messages}
        fresh = {reader: await self.state_of(reader) for reader in self.readers}

        def stale():
            return sum(each.state != fresh[each.person] for each in self.subscribers)

        deadline = monotonic() + SETTLE_SECONDS / 2
        await self.until(lambda: not stale() or monotonic() > deadline, "the subscribers")
        return {
            "posts or messages lost": len(acknowledged.items() - found),
            "stored twice": len(found - acknowledged.items()),
            "reads lost": reads_lost,
            "subscribers out of step": stale(),
            **await self.files.settle(self.readers[-1]),
            **await self.absentee.settle(self),
        }

    async def state_of(self, person):
        data = await self.insist(person, lambda p: p.query(STATE, id=self.forum))
        topics = data["node"].pop("topics")["nodes"]
        return {"viewer": data["viewer"]} | {item["id"]: item for item in (data["node"], *topics)}

    def _raise_failures(self):
        for task in *self._workers, *self._followers:
            if task.done():
                task.result()

    async def _repeat(self, step, who, pauses=1):
        while not self._is_stopping:
            await step(who)
            await asyncio.sleep(self.random.uniform(0, 2 * pauses * self.pause))

    async def post(self, writer, text=None):
        key = f"Post {next(self._numbers)}"
        body = f"{key} {text or (MENTION if self.random.random() < 0.25 else 'for all')}"
        if not self.topics or (len(self.topics) < MOST_TOPICS and self.random.random() < 0.1):
            post = await self.insist(
                writer, lambda p: p.create_topic(self.forum, body=body, clientKey=key)
            )
            self.topics.append(post.topic)
        else:
            topic = self.random.choice(self.topics)
            post = await self.insist(writer, lambda p: p.reply(topic, body, clientKey=key))
        self.posts[body] = post
        self.tally["posts"] += 1

    async def _send(self, sender):
        body = f"Message {next(self._numbers)}"
        message = {"conversationId": self.conversation, "body": body, "clientKey": body}
        sent = await self.insist(
            sender, lambda p: p.mutate("sendMessage", "message { id }", **message)
        )
        self.messages[body] = sent["message"]["id"]
        self.tally["messages"] += 1

    async def _read(self, reader):
        post: Posted = self.random.choice(list(itertools.islice(reversed(self.posts.values()), 20)))
        token = await self.insist(reader, lambda p: p.read_token(post))
        assert await self.insist(reader, lambda p: p.mark_read(token)) == []
        self.reads[reader].add(post.id)
        self.tally["reads"] += 1

    async def _drop_by(self, site):
        """A new guest looks, subscribes, and leaves in the middle of a request."""
        guest = await self.insist(site.visitor(), Person.start_visit)
        await self.state_of(guest)
        transport = self.random.choice(list(TRANSPORTS))
        with suppress(*GONE, TimeoutError):
            async with await self.anywhere(guest).subscribe(transport=transport) as stream:
                async with asyncio.timeout(self.random.uniform(0, 0.05)):
                    await stream.result()
                    await self.anywhere(guest).send(STATE, id=self.forum)
        self.tally["passing guests"] += 1

    async def _stored_posts(self, reader):
        topics = [key for key in await self.state_of(reader) if key not in ("viewer", self.forum)]
        return [post for topic in topics for post in await self._pages(reader, POSTS, topic)]

    async def _pages(self, person, query, id, after=None):
        data = await self.insist(person, lambda p: p.query(query, id=id, after=after))
        [parent] = data.values()
        [page] = parent.values()
        if not page["pageInfo"]["hasNextPage"]:
            return page["nodes"]
        return page["nodes"] + await self._pages(person, query, id, page["pageInfo"]["endCursor"])


class Subscriber:
    """Fetches after each reset, applies every event, and comes back with its last cursor."""

    def __init__(self, crowd, person, transport):
        self.crowd, self.person, self.transport = crowd, person, transport
        self.state, self.cursor = {}, None

    async def follow(self):
        while True:
            try:
                person = self.crowd.anywhere(self.person)
                stream = await person.subscribe(transport=self.transport, after=self.cursor)
                async with stream:
                    while result := await stream.result():
                        if result.get("errors"):
                            raise Failed(result["errors"])
                        await self._apply(result["data"]["changes"])
            except Failed as failed:
                self.crowd.note_refusal(failed)
            except GONE:
                pass
            await asyncio.sleep(0.2)

    async def _apply(self, event):
        if event["reset"]:
            self.state = await self.crowd.state_of(self.person)
            self.crowd.tally["resets"] += 1
        else:
            self.state |= {item["id"]: item for item in event["topics"] + event["forums"]}
            self.state["viewer"] = event["viewer"]
        self.cursor = event["cursor"]
        self.crowd.tally["events"] += 1
