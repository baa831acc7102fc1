"""Steps in which posts come and go."""

from hypothesis.strategies import booleans

from tests.machine.stage import Stage, pick, step
from tests.machine.world import Author, Post, Topic

# So that one page holds them all.
MOST_TOPICS, MOST_POSTS = 7, 50
_POSTED = "post { id isWaiting topic { id } author { id } }"


class Writing(Stage):
    def visible_topics(self):
        return [topic for topic in self.world.topics if topic.is_visible]

    def has_room_for_replies(self):
        return len(self.world.posts) < MOST_POSTS and self.visible_topics()

    async def write(self, device, forum, topic=None):
        """By the admin where the device's visitor may not, or where none is given."""
        if device and (not device.reader.may_read(forum) or (topic and topic.is_locked)):
            device = None
        person = device.person if device else self.admin
        if topic:
            answer = await person.mutate("createPost", _POSTED, topicId=topic.id, body="Text")
        else:
            answer = await person.mutate(
                "createTopic", _POSTED, forumId=forum.id, title="Title", body="Text"
            )
        made, author = answer["post"], self.admin_author
        if device:
            reader = device.reader
            author = reader.author = reader.author or Author(
                made["author"]["id"], f"author of {reader}"
            )
        if topic is None:
            topic = Topic(made["topic"]["id"], self.name("topic"), forum, author)
            self.world.topics.append(topic)
        post = Post(made["id"], self.name("post"), topic, author)
        topic.opening = topic.opening or post
        self.world.posts.append(post)
        self.did("post", post, topic, forum, author, *["waiting"] * made["isWaiting"])
        if not made["isWaiting"]:
            self.publish(post)

    def publish(self, post):
        self.world.publish(post)
        for reader in self.readers:
            reader.notice_post(post)

    @step(when=lambda self: len(self.world.topics) < MOST_TOPICS)
    async def open_topic(self, who, where):
        await self.write(pick([None, *self.awake()], who), pick(self.world.forums, where))

    @step(when=has_room_for_replies)
    async def reply(self, who, where):
        topic = pick(self.visible_topics(), where)
        await self.write(pick([None, *self.awake()], who), topic.forum, topic)

    @step(when=has_room_for_replies)
    async def reply_twice(self, who, where, where_else):
        for device, number in (pick(self.awake(), who), where), (None, where_else):
            topic = pick(self.visible_topics(), number)
            await self.write(device, topic.forum, topic)

    @step(restores=booleans(), keeps_replies=booleans())
    async def delete_or_restore(self, restores, keeps_replies, which):
        within_reach = [
            post
            for post in self.world.posts
            if post is post.topic.opening or post.topic.opening.deleted_at is None
        ]
        deleted = [post for post in within_reach if post.deleted_at is not None]
        if deleted and (restores or len(deleted) > 2 or deleted == within_reach):
            post = pick(deleted, which)
            self.did("restorePost", post)
            await self.admin.mutate("restorePost", postId=post.id)
            post.deleted_at = None
            self.world.reopen(post.topic)
        else:
            post = pick([post for post in within_reach if post.deleted_at is None], which)
            self.did("deletePost", post, keeps_replies)
            await self.admin.mutate("deletePost", postId=post.id, keepReplies=keeps_replies)
            post.deleted_at = self.world.now
            if keeps_replies:
                self.world.reopen(post.topic)

    def waiting_posts(self):
        return [
            post
            for post in self.world.posts
            if post.position is None
            and post.deleted_at is None
            and post.topic.opening.deleted_at is None
        ]

    @step(when=waiting_posts)
    async def approve(self, which):
        post = pick(self.waiting_posts(), which)
        self.did("approvePost", post)
        # Erasing its author has edited it.
        seen = await self.admin.node("Post", post.id, "version")
        await self.admin.mutate("approvePost", postId=post.id, **seen)
        self.publish(post)
