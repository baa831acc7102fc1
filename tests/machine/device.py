"""One visitor's device: its credential, the pages it has seen, and its live badges."""

import asyncio
from typing import NamedTuple

from tests.support.streams import TRANSPORTS, WAIT_SECONDS

POLL = "poll"
CONNECTIONS = [POLL, *TRANSPORTS]

_TOPIC = "id isNew isFresh newPostCount firstNewPost { id }"
_FORUM = "id isNew isFresh newTopicCount"
EVERYTHING = f"""{{
    viewer {{ readAllToken newTopicCount newTopics(first: 100) {{ nodes {{ id }} }} }}
    forums {{ {_FORUM} topics(first: 10) {{ nodes {{
        {_TOPIC} posts(first: 60) {{ nodes {{ id isNew isFresh readToken }} }} }} }} }} }}"""
_CHANGES = f"""($after: String) {{ changes(after: $after) {{
    cursor reset goneTopicIds topics {{ {_TOPIC} }} forums {{ {_FORUM} }}
    viewer {{ newTopicCount }} }} }}"""


class Page(NamedTuple):
    """What a device fetched at one step, to report now or much later."""

    reader: object
    step: int
    read_all_token: str
    # Of the posts that were shown.
    tokens: dict
    # Each post that had a position then, with the topic that it was in.
    topic_of: dict

    def covered_by(self, post):
        """It and the earlier posts of its topic, but for those that have been split off since."""
        topic = self.topic_of[post]
        stayed = [p for p, then in self.topic_of.items() if then is topic is p.topic]
        return {p for p in stayed if p.position <= post.position}

    def span_from(self, first, more):
        """With up to `more` of the posts that were shown below it."""
        alike = [post for post in self.tokens if self.topic_of[post] is self.topic_of[first]]
        return Span(self, first, alike[: alike.index(first) + more + 1][-1])


class Span(NamedTuple):
    page: Page
    first: object
    last: object

    @property
    def tokens(self):
        return self.page.tokens[self.first], self.page.tokens[self.last]


class Badges:
    """What a client shows. A badge that is off is left out, as for a topic it has never seen."""

    def __init__(self):
        self.lit = {}

    def show(self, items, viewer):
        for item in items:
            self.lit[item["id"]] = {k: v for k, v in item.items() if k not in ("topics", "posts")}
            if not any(value for key, value in self.lit[item["id"]].items() if key != "id"):
                del self.lit[item["id"]]
        self.lit["viewer"] = viewer["newTopicCount"]

    @classmethod
    def of(cls, everything):
        badges, forums = cls(), everything["forums"]
        topics = [topic for forum in forums for topic in forum["topics"]["nodes"]]
        badges.show(forums + topics, everything["viewer"])
        return badges


class Device:
    def __init__(self, name, person, reader, tally):
        self.name, self.person, self.reader, self._tally = name, person, reader, tally
        self.is_awake, self.is_shut_out, self.used_at = True, False, reader.world.now
        self.pages, self.shown_as_new = [], set()
        self.connection = None
        # The id of the API key that is its credential, if one is.
        self.key = None
        self._badges = self._cursor = self._listening = None
        self._agings = reader.agings

    def __repr__(self):
        return f"{self.name} ({self.reader})"

    async def hang_up(self):
        """Events on their way are lost. The cursor of the last one that was applied stays."""
        if self._listening:
            self._listening.cancel()
            await asyncio.wait([self._listening])
            self._listening = None

    async def check_badges(self, everything):
        """Apply events until the badges equal what was just fetched."""
        if self.connection is None:
            return
        fresh = Badges.of(everything)
        if self._agings != self.reader.agings and self._badges:
            self._agings, self._badges = self.reader.agings, Badges.of(everything)
            await self.hang_up()
        if self.connection == POLL:
            answer = await self.person.query(f"query{_CHANGES}", after=self._cursor)
            self._apply(answer["changes"], everything)
        else:
            await self._take_events(fresh, everything)
        assert self._badges.lit == fresh.lit, f"The live badges of {self} are wrong"

    async def _take_events(self, fresh, everything):
        if self._listening is None:
            self._events = asyncio.Queue()
            self._listening = asyncio.create_task(self._listen())
            self._apply(await self._next_event(), everything)
        while not self._events.empty() or self._badges.lit != fresh.lit:
            try:
                self._apply(await self._next_event(), everything)
            except TimeoutError:
                return

    async def _next_event(self):
        result = await asyncio.wait_for(self._events.get(), WAIT_SECONDS)
        assert result and not result.get("errors"), f"The stream of {self} ended: {result}"
        return result["data"]["changes"]

    async def _listen(self):
        query = f"subscription{_CHANGES}"
        async with await self.person.subscribe(
            query, self.connection, after=self._cursor
        ) as stream:
            while (result := await stream.result()) and not result.get("errors"):
                self._events.put_nowait(result)
            self._events.put_nowait(result)

    def _apply(self, event, everything):
        self._cursor = event["cursor"]
        if event["reset"]:
            self._tally["resets"] += 1
            self._badges = Badges.of(everything)
            return
        if event["topics"] or event["goneTopicIds"]:
            self._tally[f"events by {self.connection}"] += 1
        for topic_id in event["goneTopicIds"]:
            self._badges.lit.pop(topic_id, None)
        self._badges.show(event["topics"] + event["forums"], event["viewer"])
