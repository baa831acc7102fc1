"""Steps in which topics, forums and rights are rearranged."""

from hypothesis.strategies import sampled_from

from tests.machine.stage import pick, step
from tests.machine.visiting import Visiting
from tests.machine.world import Forum
from tests.machine.writing import Writing

MOST_FORUMS = 4
READERS = ["everyone", "everyone", "everyone", "members", "members", "staff"]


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
        await self.admin.mutate("renameTopic", topicId=topic.id, title=self.name("Title "))
        await self.admin.mutate("editPost", postId=topic.opening.id, body=self.name("Text "))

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
