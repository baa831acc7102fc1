"""A forum elsewhere, which tests change between its backups."""

import hashlib
from itertools import count

from readmark.core import clock, paths
from readmark.importers import records
from readmark.importers.records import Account, Conversation, Forum, Participant, Person, Topic
from readmark.importers.store import run
from readmark.services.accounts import foreign_hashes
from tests.support.people import PASSWORD, Posted

TOPICS = """{ forums { id title topics(first: 18) { nodes { id title isPinned isLocked
    posts(first: 35) { nodes { id body isNew author { id } } } } } } }"""


def ago(days):
    return clock.now() - int(days * clock.DAY)


def hashed(password=PASSWORD, rounds=10):
    made = hashlib.pbkdf2_hmac("sha256", password.encode(), b"salt", rounds)
    return foreign_hashes.pbkdf2("sha256", rounds, b"salt", made.hex())


class OldSite(records.Source):
    """People, forums and posts have their names, titles and texts as keys."""

    to_markdown = staticmethod(str)

    def __init__(self, here):
        self.here, self.site, self._ids = here, records.Site("old"), count(1)
        self.listed_groups, self.persons, self.listed_forums, self.files = [], {}, {}, {}
        self.topics, self.talks, self.read = {}, {}, {}
        self.forum("Lobby")
        self.person("Writer")

    async def bring(self, progress=lambda *_: None, **options):
        return await run.store(self.here.runtime, self, progress, **options)

    def person(self, name, joined=900, can_log_in=True, banned_until=0, **account):
        made = Account(**{"password_hash": hashed(), **account}) if can_log_in else None
        addresses = [f"/u/{name.lower()}"]
        self.persons[name] = Person(
            name, name, ago(joined), made, banned_until, addresses=addresses
        )

    def forum(self, title, readers=("everyone",), writers=("members",), **more):
        addresses = [f"/c/{next(self._ids)}", f"/c/{title.lower()}"]
        self.listed_forums[title] = Forum(
            title, title, readers, writers, addresses=addresses, **more
        )

    def topic(self, text, days, forum="Lobby", **more):
        """Its title is its text."""
        addresses = [f"/t/{len(self.topics) + 1}", f"/t/{text.lower()}"]
        self.topics[text] = Topic(text, forum, text, addresses=addresses), []
        self.reply(text, text, days, **more)

    def reply(self, topic, text, days, by="Writer", key=None, **more):
        record, posts = self.topics[topic]
        number = len(posts) + 1
        more["addresses"] = [f"{record.addresses[0]}/{number}"]
        posts.append(records.Post(key or text, record, number, by, ago(days), text, **more))

    def change_topic(self, topic, **changes):
        record, posts = self.topics[topic]
        self.topics[topic] = record._replace(**changes), posts

    def change_post(self, key, **changes):
        for _, posts in self.topics.values():
            posts[:] = [post._replace(**changes) if post.key == key else post for post in posts]

    def talk(self, key, messages, **read_through):
        """`messages` are pairs of an author and a text."""
        participants = [Participant(*each) for each in read_through.items()]
        talk = Conversation(key, participants, [f"/t/{900 + len(self.talks)}"])
        self.talks[key] = [
            records.Message(text, talk, number, by, ago(100 - number), text)
            for number, (by, text) in enumerate(messages, 1)
        ]

    def file(self, path, content, owner="Writer"):
        path.write_bytes(content)
        address = f"/uploads/old/{path.name}"
        self.files[address] = records.Upload(path.name, path.name, path, owner, ago(50))
        return address

    def groups(self):
        return self.listed_groups

    def people(self):
        return self.persons.values()

    def forums(self):
        return self.listed_forums.values()

    def posts(self):
        return [p._replace(topic=topic) for topic, posts in self.topics.values() for p in posts]

    def messages(self):
        return [message for messages in self.talks.values() for message in messages]

    def reads(self, since):
        in_order = sorted(self.read.items(), key=lambda item: item[0][1])
        return [records.Read(person, topic, through) for (person, topic), through in in_order]

    def upload(self, address):
        return self.files.get(address)


async def topics_of(person):
    """By title. Sub-forums are left out."""
    return {
        topic["title"]: topic | {"forum": forum["title"], "posts": topic["posts"]["nodes"]}
        for forum in (await person.query(TOPICS))["forums"]
        for topic in forum["topics"]["nodes"]
    }


async def posts_of(person):
    """By body."""
    return {
        post["body"]: Posted(post["id"], topic["id"], post["author"]["id"])
        for topic in (await topics_of(person)).values()
        for post in topic["posts"]
    }


async def new_for(person):
    """The bodies of their new posts, checked against the site's count."""
    topics = (await topics_of(person)).values()
    new = [(topic["id"], p["body"]) for topic in topics for p in topic["posts"] if p["isNew"]]
    assert set(await person.new_topics()) == {topic for topic, _ in new}
    return {body for _, body in new}


async def forums_of(person):
    return {f["title"]: f["id"] for f in (await person.query("{ forums { id title } }"))["forums"]}


async def inbox(person):
    """For each conversation, its messages and how many are unread."""
    asked = "conversations { nodes { unreadCount messages { nodes { body } } } }"
    nodes = (await person.viewer(asked))["conversations"]["nodes"]
    return [([m["body"] for m in c["messages"]["nodes"]], c["unreadCount"]) for c in nodes]


def number(global_id):
    return paths.parse_id(global_id)[1]
