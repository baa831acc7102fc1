"""What is new for an imported member, by examples and against a model."""

from dataclasses import dataclass, field
from random import Random

import pytest

from readmark.core import clock
from tests.importing.store.old_site import ago, new_for, posts_of, topics_of

PERIOD = 30 * clock.DAY


async def test_what_is_left_of_the_period_is_new_but_for_what_they_read_or_came_after(site, old):
    old.person("Ada", joined=20)
    old.topic("Ancient", 40)
    old.reply("Ancient", "Before she joined", 21)
    old.reply("Ancient", "After she joined", 19)
    old.topic("Half read", 10)
    old.reply("Half read", "Her own", 9, by="Ada")
    old.reply("Half read", "Read", 8)
    old.reply("Half read", "Unread", 7)
    old.read["Ada", "Half read"] = 3
    await old.bring()
    await site.run_jobs()
    ada = await site.log_in("Ada")
    assert await new_for(ada) == {"After she joined", "Unread"}
    assert await new_for(await site.guest()) == set()
    clock.advance(12 * clock.DAY)
    assert await new_for(ada) == {"Unread"}


async def test_a_first_import_is_history_to_those_who_were_here_before(site, old, admin, forum):
    behind = await site.member("Behind")
    await admin.create_topic(forum, body="Written here")
    member, guest = await site.member("Up to date"), await site.guest()
    clock.advance(2 * clock.DAY)
    old.person("Ada")
    old.topic("Imported", 1)
    await old.bring()
    assert await new_for(behind) == {"Written here"}
    assert await new_for(member) == await new_for(guest) == set()
    ada = await site.log_in("Ada")
    assert await new_for(ada) == {"Written here", "Imported"}


async def test_for_a_guest_without_a_row_who_is_behind_imported_posts_count_by_their_dates(
    site, old, admin, forum
):
    guest = await site.guest()
    await admin.create_topic(forum, body="Written here")
    clock.advance(2 * clock.DAY)
    old.topic("Before the visit", 3)
    old.topic("After the visit", 1)
    await old.bring()
    assert await new_for(guest) == {"Written here", "After the visit"}


async def test_what_was_unread_stays_so_after_logging_out(site, old):
    old.person("Ada")
    old.topic("Imported", 1)
    await old.bring()
    guest = await (await site.log_in("Ada")).log_out()
    clock.advance(2 * clock.DAY)
    await site.run_jobs()
    assert await new_for(guest) == {"Imported"}


async def test_a_marker_waits_for_the_first_login_and_is_then_like_any_other(site, old):
    old.person("Ada")
    old.topic("Old", 1)
    await old.bring()
    clock.advance(50 * clock.DAY)
    writer = await site.log_in("Writer")
    topic = (await posts_of(writer))["Old"].topic
    await writer.reply(topic, "Before her first login")
    await site.run_jobs()
    assert await new_for(await site.log_in("Ada")) == {"Before her first login"}
    clock.advance(40 * clock.DAY)
    await writer.reply(topic, "While she was away")
    assert await new_for(await site.log_in("Ada")) == set()


async def test_a_later_backups_posts_are_new_even_after_marking_all_read(site, old):
    old.person("Ada")
    old.topic("First", 5)
    await old.bring()
    ada = await site.log_in("Ada")
    token = await ada.read_all_token()
    await ada.mutate("markAllRead", token=token)
    await site.run_jobs()
    assert await new_for(ada) == set()
    old.reply("First", "Latest", 1)
    old.topic("Second", 3)
    old.topic("Too old", 35)
    async with await ada.subscribe() as stream:
        await stream.next()
        await old.bring()
        assert (await stream.next())["viewer"] == {"newTopicCount": 2}
    await ada.mutate("markAllRead", token=token)
    assert await new_for(ada) == {"Latest", "Second"}
    assert list(await topics_of(ada)) == ["First", "Second", "Too old"]


async def test_posts_of_one_moment_keep_their_order(site, old):
    old.person("Ada")
    for title in "AB":
        old.topic(title, 1)
        for reply in range(7):
            old.reply(title, f"{title}{reply}", 1)
    moment = ago(1)
    for post in old.posts():
        old.change_post(post.key, created_at=moment)
    old.read["Ada", "B"] = 7
    await old.bring()
    ada = await site.log_in("Ada")
    for title, topic in (await topics_of(ada)).items():
        assert [post["body"] for post in topic["posts"]] == [p.key for p in old.topics[title][1]]
    assert await new_for(ada) == {"A", *(f"A{reply}" for reply in range(7)), "B6"}


@dataclass
class Post:
    text: str
    topic: str
    author: str
    written_at: int
    # When it became visible, or for a first import's, when it was written.
    at: int
    number: int | None = None


@dataclass
class Member:
    joined_at: int
    session: object = None
    read: set = field(default_factory=set)
    # What markUnread has left in each topic: when, and the time of the first post that it covers.
    marks: list = field(default_factory=list)


class Model:
    """It knows nothing of positions, floors or cursors."""

    def __init__(self, site, old, random):
        self.site, self.old, self.random = site, old, random
        self.posts, self.members, self.count = [], {}, 0

    def text(self):
        self.count += 1
        return f"Text {self.count}"

    def new_for(self, name):
        member, edge = self.members[name], clock.now() - PERIOD
        marks = [(topic, since) for topic, at, since in member.marks if at > edge]
        return {
            post.text
            for post in self.posts
            if post.author != name
            if (post.at > edge and post.text not in member.read)
            or any(topic == post.topic and post.at >= since for topic, since in marks)
        }

    def write_there(self, days=0):
        author, text = self.random.choice(list(self.old.persons)), self.text()
        if len(self.old.topics) < 2 or self.random.random() < 0.15:
            self.old.topic(text, days, by=author)
        else:
            self.old.reply(self.random.choice(list(self.old.topics)), text, days, by=author)

    def read_there(self):
        topic = self.random.choice(list(self.old.topics))
        name = self.random.choice(list(self.old.persons))
        self.old.read[name, topic] = len(self.old.topics[topic][1])

    def join_there(self, days=0):
        if len(self.old.persons) < 6:
            self.old.person(f"Member {chr(97 + len(self.old.persons))}", joined=days)

    async def bring(self):
        is_later, known, now = bool(self.posts), {post.text for post in self.posts}, clock.now()
        await self.old.bring()
        for place, post in enumerate(sorted(self.old.posts(), key=lambda post: post.created_at)):
            if post.key not in known:
                at = now + place if is_later and post.created_at > now - PERIOD else post.created_at
                topic, written = post.topic.key, post.created_at
                self.posts.append(Post(post.key, topic, post.author, written, at, post.number))
        self.posts.sort(key=lambda post: post.at)
        for name, person in self.old.persons.items():
            member, blocked = self.members.setdefault(name, Member(person.joined_at)), set()
            for post in self.posts:
                is_read = post.number and post.number <= self.old.read.get((name, post.topic), 0)
                if post.topic not in blocked and (is_read or post.written_at <= member.joined_at):
                    member.read.add(post.text)
                elif post.at > now - PERIOD and post.author != name:
                    blocked |= set() if post.text in member.read else {post.topic}

    async def act_here(self):
        name = self.random.choice(list(self.members))
        member, post = self.members[name], self.random.choice(self.posts[-8:])
        if member.session is None:
            member.session = await self.site.log_in(name)
            return
        person, action = member.session, self.random.choice(["reply", "read"] * 2 + ["all", "mark"])
        shown = (await posts_of(person))[post.text]
        if action == "reply":
            await person.reply(shown.topic, text := self.text())
            self.posts.append(Post(text, post.topic, name, clock.now(), clock.now()))
        elif action == "mark":
            await person.mutate("markUnread", postId=shown.id)
            member.marks.append((post.topic, clock.now(), post.at))
        elif action == "read":
            await person.read(shown)
            self.pass_over(member, {post.topic}, post.at)
        else:
            await person.mutate("markAllRead", token=await person.read_all_token())
            self.pass_over(member, self.old.topics, clock.now())

    def pass_over(self, member, topics, through):
        member.read |= {p.text for p in self.posts if p.topic in topics and p.at <= through}
        member.marks = [
            (topic, at, max(since, through + 1) if topic in topics else since)
            for topic, at, since in member.marks
        ]

    async def check(self):
        for name, member in self.members.items():
            if member.session:
                assert await new_for(member.session) == self.new_for(name), name


@pytest.mark.parametrize("seed", range(3))
async def test_histories_of_backups_logins_and_reads_agree_with_a_model(site, old, seed):
    model = Model(site, old, random := Random(seed))
    for days in range(45, 0, -4):
        model.write_there(days + 0.5)
        model.read_there()
        if days % 3 == 0 and days > 20:
            model.join_there(days)
    await model.bring()
    for _ in range(14):
        for _ in range(6):
            step = random.choice([*[model.write_there] * 3, *[model.read_there] * 4, None, None])
            step() if step else await model.act_here()
            clock.advance(clock.SECOND)
        if random.random() < 0.3:
            model.join_there()
        if random.random() < 0.5:
            await model.bring()
        if random.random() < 0.4:
            await model.check()
            clock.advance(7 * clock.DAY)
        await site.run_jobs()
        await model.check()
    for name, member in model.members.items():
        member.session = member.session or await site.log_in(name)
    await model.check()
