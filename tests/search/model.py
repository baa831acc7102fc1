"""Generated posts and queries, and what docs/search.md says they find. It shares no code."""

from dataclasses import dataclass
from typing import NamedTuple

from readmark.models import database
from readmark.models.database import Sql, transaction

# The forms of one word each.
FAMILIES = [
    ["printer", "printers"],
    ["print", "printing", "prints"],
    ["red", "reds"],
    ["wine", "wines"],
    ["title", "titles"],
    ["space", "spaces"],
    ["сервер", "серверы", "сервером"],
    ["установка", "установкой"],
    *([word] for word in ("the", "of", "c", "c++", "c#", "库")),
]
FAMILY = {word: family for family in FAMILIES for word in family}
PREFIXES = "pri", "printe", "серв", "win", "tit", "spa", "spac"
QUOTES = '""', "“”", "«»", "„“"


class Part(NamedTuple):
    kind: str
    words: list[str]
    is_excluded: bool

    def is_in(self, words):
        if self.kind == "forms":
            return any(word in FAMILY[self.words[0]] for word in words)
        if self.kind == "prefix":
            return any(word.startswith(self.words[0]) for word in words)
        return any(words[at : at + len(self.words)] == self.words for at in range(len(words)))

    def counts(self, words):
        """For each of its words as typed, how often the text has it."""
        if self.kind == "prefix":
            return [max((words.count(w) for w in words if w.startswith(self.words[0])), default=0)]
        return [words.count(word) for word in self.words]

    def typed(self, chance):
        text = " ".join(self.words)
        spelled = {"forms": text, "prefix": f"{text}*", "phrase": text.join(chance.choice(QUOTES))}
        return "-" * self.is_excluded + spelled[self.kind]


@dataclass
class Post:
    id: str
    number: int
    author: str
    forum: str
    date: int
    title: list[str]
    body: list[str]

    def rank(self, parts):
        """None if it is not found."""
        if any((p.is_in(self.title) or p.is_in(self.body)) == p.is_excluded for p in parts):
            return None
        wanted = [part for part in parts if not part.is_excluded]
        in_title = [count for part in wanted for count in part.counts(self.title)]
        in_body = [count for part in wanted for count in part.counts(self.body)]
        if not all(map(max, in_title, in_body)):
            is_titled = all(
                p.is_in(self.title) if p.kind == "forms" else all(p.counts(self.title))
                for p in wanted
            )
            return 7 if is_titled else 8
        least, most = min(in_body), max(in_body)
        return [all(in_title), any(in_title), least >= 4, least >= 2, most >= 2, True].index(
            True
        ) + 1


def expected(posts, parts, orderBy, forumId=None, authorId=None):
    ranked = [
        (rank, post)
        for post in posts
        if (rank := post.rank(parts))
        and forumId in (None, post.forum)
        and authorId in (None, post.author)
    ]
    order = {
        "RELEVANCE": lambda hit: (hit[0], -hit[1].number),
        "NEWEST": lambda hit: (-hit[1].date, -hit[1].number),
        "OLDEST": lambda hit: (hit[1].date, hit[1].number),
    }
    return sorted(ranked, key=order[orderBy])


def some_query(chance, posts):
    """Its parts, its text, and the other arguments."""

    def part(is_excluded):
        kind = chance.choice(["forms", "forms", "forms", "prefix", "phrase"])
        body = chance.choice(posts).body
        start = chance.randrange(len(body))
        words = body[start : start + (chance.randint(1, 3) if kind == "phrase" else 1)]
        return Part(kind, [chance.choice(PREFIXES)] if kind == "prefix" else words, is_excluded)

    parts = [part(False) for _ in range(chance.randint(1, 2))]
    parts += [part(True)] * (chance.random() < 0.4)
    chance.shuffle(parts)
    options = {"orderBy": chance.choice(["RELEVANCE", "RELEVANCE", "NEWEST", "OLDEST"])}
    if chance.random() < 0.2:
        options["forumId"] = chance.choice(posts).forum
    if chance.random() < 0.2:
        options["authorId"] = chance.choice(posts).author
    return parts, " ".join(part.typed(chance) for part in parts), options


async def write_posts(chance, site, admin, count):
    """Their ids lie far apart, and their dates tie and follow no order, as after an import."""
    forums = [await admin.create_forum() for _ in range(2)]
    people, posts, topic, number = [admin, await site.member("Ann")], [], None, 0

    def text(words):
        return "".join(
            chance.choice([word, word.upper()]) + chance.choice([" ", " ", ", "]) for word in words
        )

    for _ in range(count):
        few = chance.sample(sorted(FAMILY), chance.randint(2, 6))
        body, person = chance.choices(few, k=chance.randint(1, 12)), chance.choice(people)
        number += chance.choice([1, 2, 5_000])
        async with transaction():
            await database.engine().set_last_id("post", "id", number)
        if topic and chance.random() < 0.6:
            title, posted = [], await person.reply(topic, text(body))
        else:
            forum, title = chance.choice(forums), chance.choices([*few, *FAMILY], k=4)
            posted = await person.create_topic(forum, text(title), text(body))
        topic, number, date = posted.topic, number + 1, chance.randrange(30)
        async with transaction():
            await Sql("UPDATE post SET created_at = :date WHERE id = :id").run(date=date, id=number)
        if not title and chance.random() < 0.1:
            await admin.mutate("deletePost", postId=posted.id)
        else:
            posts.append(Post(posted.id, number, person.id, forum, date, title, body))
    return posts
