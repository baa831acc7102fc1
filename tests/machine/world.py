"""The model's content: plain objects under the API's ids. Time is in whole hours."""

from dataclasses import dataclass, field

DAY = 24
PERIOD = 30 * DAY
GROUP = "club"


@dataclass(eq=False, repr=False)
class Thing:
    id: str
    name: str

    def __repr__(self):
        return self.name


@dataclass(eq=False, repr=False)
class Author(Thing):
    is_member: bool = False
    is_admin: bool = False
    groups: set = field(default_factory=set)


@dataclass(eq=False, repr=False)
class Forum(Thing):
    parent: "Forum | None"
    readers: set
    moderators: set = field(default_factory=set)

    def lineage(self):
        return [self, *(self.parent.lineage() if self.parent else [])]

    def is_readable_by(self, author):
        groups = {"everyone"}
        if author and author.is_member:
            groups |= {"members", *author.groups}
        for forum in reversed(self.lineage()):
            if author and (author.is_admin or author in forum.moderators):
                return True
            if not forum.readers & groups:
                return False
        return True


@dataclass(eq=False, repr=False)
class Topic(Thing):
    forum: Forum
    titled_by: Author
    opening: "Post | None" = None
    is_locked: bool = False
    # The step at which it last took another's posts.
    merged_at: int = -1

    @property
    def is_visible(self):
        return self.opening.is_visible


@dataclass(eq=False, repr=False)
class Post(Thing):
    topic: Topic
    author: Author
    # Both are None while it waits for approval.
    position: int | None = None
    published_at: int | None = None
    deleted_at: int | None = None

    @property
    def is_visible(self):
        return self.position is not None and self.deleted_at is None


class World:
    def __init__(self, tally):
        self.tally = tally
        self.now = self.step = 0
        self.forums, self.topics, self.posts = [], [], []
        # The posts that have a position, in its order.
        self.published = []

    def posts_of(self, topic):
        """Deleted ones too."""
        return [post for post in self.published if post.topic is topic]

    def find_opening(self, topic):
        """After posts have come to a topic or left it."""
        posts = self.posts_of(topic)
        if topic.opening.topic is not topic or topic.is_visible:
            topic.opening = next(post for post in posts if post.is_visible)

    def reopen(self, topic):
        """Its first visible post opens it, or else the first that waits."""
        waiting = [post for post in self.posts if post.topic is topic and post.position is None]
        standing = (post for post in self.posts_of(topic) + waiting if post.deleted_at is None)
        topic.opening = next(standing, topic.opening)

    def publish(self, post):
        post.position, post.published_at = len(self.published), self.now
        self.published.append(post)
        self.reopen(post.topic)
