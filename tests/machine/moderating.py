"""Steps in which topics, forums and rights are rearranged."""

from hypothesis.strategies import sampled_from

from tests.machine.stage import pick, step
from tests.machine.visiting import Visiting
from tests.machine.world import GROUP, Forum, Topic
from tests.machine.writing import MOST_TOPICS, Writing
from tests.support.people import PASSWORD

MOST_FORUMS = 4
READERS = ["everyone", "everyone", "everyone", "members", "members", "staff", GROUP]


class Moderating(Writing, Visiting):
    async def add_forum(self, parent, readers="everyone"):
        name = self.name("forum")
        id = await self.admin.create_forum(name, parentId=parent and parent.id, readers=[readers])
        self.world.forums.append(Forum(id, name, parent, {readers}))
        self.did("createForum", name, parent, readers)
        return self.world.forums[-1]

    @step(when=Writing.visible_topics, action=sampled_from(["move"] * 4 + ["tidy"]))
    async def moderate(self, action, which, where):
        topic = pick(self.visible_topics(), which)
        if action == "move":
            topic.forum = pick(self.world.forums, where)
            self.did("moveTopic", topic, topic.forum)
            await self.admin.mutate("moveTopic", topicId=topic.id, forumId=topic.forum.id)
            return
        topic.is_locked = bool(where % 2)
        self.did("pin, lock, rename and edit", topic)
        await self.admin.mutate("pinTopic", topicId=topic.id, pinned=bool(where % 3))
        await self.admin.mutate("lockTopic", topicId=topic.id, locked=topic.is_locked)
        await self.admin.mutate(
            "renameTopic", topicId=topic.id, title=self.name("Title that says more, ")
        )
        seen = await self.admin.node("Post", topic.opening.id, "version")
        await self.admin.mutate(
            "editPost", postId=topic.opening.id, body=self.name("Text "), **seen
        )

    def _splittable(self):
        shown = [post.topic for post in self.world.published if post.is_visible]
        has_room = len(self.world.topics) <= MOST_TOPICS
        return [topic for topic in self.visible_topics() if has_room and shown.count(topic) > 1]

    @step(when=_splittable)
    async def split(self, which, bits):
        old = pick(self._splittable(), which)
        posts = [post for post in self.world.posts_of(old) if post.is_visible]
        chosen = 1 + bits % (2 ** len(posts) - 2)
        moved = [post for index, post in enumerate(reversed(posts)) if chosen >> index & 1]
        answer = await self.admin.mutate(
            "splitTopic",
            "topic { id }",
            postIds=[post.id for post in moved],
            title=self.name("Title "),
        )
        new = Topic(
            answer["topic"]["id"], self.name("topic"), old.forum, self.admin_author, moved[-1]
        )
        self.did("splitTopic", old, moved, new)
        self.world.topics.append(new)
        for post in moved:
            post.topic = new
        self.world.find_opening(old)
        for reader in self.readers:
            reader.notice_split(old, new)

    @step(when=lambda self: len(self.visible_topics()) > 2)
    async def merge(self, which, into):
        source = pick(self.visible_topics(), which)
        target = pick([topic for topic in self.visible_topics() if topic is not source], into)
        self.did("mergeTopics", source, target)
        await self.admin.mutate("mergeTopics", topicId=source.id, intoTopicId=target.id)
        self.world.topics.remove(source)
        for post in self.world.posts:
            if post.topic is source:
                post.topic = target
        target.merged_at = self.world.step
        self.world.find_opening(target)
        for reader in self.readers:
            reader.notice_merge(source, target)

    @step(action=sampled_from([GROUP, GROUP, "staff", "admin", "ban", "clear up", "erase"]))
    async def deal_with_author(self, action, whom, how):
        writers = [r for r in self.readers if r.author and not r.author.is_admin]
        readers = writers if action in ("ban", "clear up") else self.members()
        if not readers:
            return
        reader = pick(readers, whom)
        author = reader.author
        if action == "admin":
            author.is_admin = not author.is_admin
            self.did("setAdmin", author, author.is_admin)
            await self.admin.mutate("setAdmin", authorId=author.id, isAdmin=author.is_admin)
        elif action == "ban":
            await self._ban(reader, delete_posts=bool(how % 2))
        elif action == "erase":
            await self._erase(reader)
        elif action == "clear up":
            self.did("deleteAuthorPosts", author)
            await self.admin.mutate("deleteAuthorPosts", authorId=author.id)
            self._clear_up_after(author)
        else:
            author.groups ^= {action}
            mutation = "addGroupMember" if action in author.groups else "removeGroupMember"
            self.did(mutation, author, action)
            await self.admin.mutate(mutation, authorId=author.id, group=action)

    @step()
    async def delete_the_group(self):
        """And make it anew, with no members. No forum may still name it."""
        if any(GROUP in forum.readers for forum in self.world.forums):
            return
        self.did("deleteGroup")
        await self.admin.mutate("deleteGroup", name=GROUP)
        await self.admin.mutate("createGroup", name=GROUP)
        for member in self.members():
            member.author.groups.discard(GROUP)
            if member.claims:
                member.claims.discard(GROUP)

    async def _ban(self, reader, delete_posts):
        author = reader.author
        self.did("banAuthor", author, delete_posts)
        async with self.ending_sessions(reader if reader.is_member else None):
            await self.admin.mutate("banAuthor", authorId=author.id, deletePosts=delete_posts)
            if delete_posts:
                self._clear_up_after(author)
        await self.admin.mutate("unbanAuthor", authorId=author.id)

    async def _erase(self, reader):
        """An opening post stays where another has written in its topic."""
        author, posts = reader.author, self.world.posts
        self.did("eraseAccount", author)
        async with self.ending_sessions(reader):
            person = await self.sign_in(self.site.visitor(), reader)
            await person.mutate(
                "eraseAccount", password=PASSWORD if reader.claims is None else None
            )
            self._delete_posts_of(
                author, {p.topic.opening for p in posts if p.author is not author}
            )
            self.readers.remove(reader)
            for forum in self.world.forums:
                forum.moderators.discard(author)

    def _clear_up_after(self, author):
        standing = [topic for topic in self.world.topics if topic.opening.deleted_at is None]
        self._delete_posts_of(author)
        for topic in standing:
            if topic.titled_by is not author:
                self.world.reopen(topic)

    def _delete_posts_of(self, author, spared=()):
        for post in self.world.posts:
            if post.author is author and post.deleted_at is None and post not in spared:
                post.deleted_at = self.world.now

    @step(action=sampled_from(["readers", "readers", "approval", "appoint", "move", "number"]))
    async def arrange_forums(self, action, which, how):
        forums = self.world.forums
        forum = pick(forums, which)
        others = [other for other in forums if forum not in other.lineage()]
        if action == "readers":
            forum.readers = {pick(READERS, how)}
            await self._update(forum, readers=list(forum.readers))
        elif action == "approval":
            await self._update(forum, needsApproval=bool(how % 3))
        elif action == "appoint":
            forum.moderators = {pick([None, *[m.author for m in self.members()]], how)} - {None}
            await self._update(forum, moderatorIds=[author.id for author in forum.moderators])
        elif action == "move":
            forum.parent = parent = pick([None, *others], how)
            self.did("moveForum", forum, parent)
            await self.admin.mutate("moveForum", forumId=forum.id, parentId=parent and parent.id)
        elif others and len(others) == len(forums) - 1:
            await self._delete_forum(forum, pick(others, how))
        elif len(forums) < MOST_FORUMS:
            await self.add_forum(forum, pick(READERS, how))

    async def _update(self, forum, **input):
        self.did("updateForum", forum, input)
        await self.admin.mutate("updateForum", forumId=forum.id, **input)

    async def _delete_forum(self, forum, heir):
        self.did("deleteForum", forum, heir)
        await self.admin.mutate("deleteForum", forumId=forum.id, moveTopicsTo=heir.id)
        self.world.forums.remove(forum)
        for topic in self.world.topics:
            if topic.forum is forum:
                topic.forum = heir
