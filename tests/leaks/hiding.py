"""A word that is put in every place where outsiders may not look."""

from tests.support import sso
from tests.support.people import PASSWORD
from tests.support.receivers import NOWHERE, Device, add_hook
from tests.uploads.support import upload

SECRET = "zanzibar"
# In these it has the place's name after it, which shows that the sweep reaches each of them.
PLACES = """forum title queued guest message report messagereport deletion ban revision file
    address identity key invitation webhook device group"""


def word(place):
    assert place in PLACES.split()
    return SECRET + place


class Hiding:
    """`in_sight` and `in_queue` are topics that anyone may follow."""

    async def begin(self, site, admin, forum):
        self.site, self.admin, self.forum = site, admin, forum
        self.writer, self.friend = await site.member("Writer"), await site.member("Friend")
        closed = {"readers": ["staff"], "moderatorIds": [self.writer.id]}
        private = await admin.create_forum(word("forum"), description=SECRET, **closed)
        self.below = await admin.create_forum(SECRET, parentId=private)
        self.queued = await admin.create_forum("Queued", needsApproval=True)
        self.in_sight = await admin.create_topic(forum)
        self.in_queue = await admin.create_topic(self.queued)
        self.file = await upload(self.writer, SECRET.encode(), f"{word('file')}.txt")
        self.body = f"{SECRET} @Outsider {self.file['markdown']}"
        # Without a description, a file that one may see is shown by its name.
        await self.friend.reply(self.in_sight.topic, f"![]({self.file['url']})")
        await self._take_back()
        await self._in_accounts()
        await self._in_administration()
        return self

    async def _take_back(self):
        writer, topic = self.writer, self.in_sight.topic
        deleted = [await writer.reply(topic, self.body)]
        deleted.append(await writer.create_topic(self.forum, SECRET, self.body))
        edited = await writer.reply(topic, word("revision"))
        await writer.mutate("editPost", postId=edited.id, body="Thought better of it")
        for post in deleted:
            await self.admin.mutate("deletePost", postId=post.id, reason=word("deletion"))
        moved = await writer.create_topic(self.forum, SECRET, self.body)
        await self.admin.mutate("moveTopic", topicId=moved.topic, forumId=self.below)
        merged = await writer.create_topic(self.forum, SECRET, self.body)
        await self.admin.mutate("mergeTopics", topicId=merged.topic, intoTopicId=moved.topic)

    async def _in_accounts(self):
        address = f"{word('address')}@example.org"
        await self.writer.mutate("changeEmail", password=PASSWORD, email=address)
        endpoint = NOWHERE + word("device")
        await self.writer.mutate("subscribeToPush", endpoint=endpoint, **Device().keys)
        address = f"{word('identity')}@example.org"
        self.vouched = await sso.log_in(self.site.visitor(), sub=SECRET, email=address)
        banned = await self.site.member("Banned")
        await self.admin.mutate("banAuthor", authorId=banned.id, reason=word("ban"))

    async def _in_administration(self):
        admin = self.admin
        await admin.mutate("createGroup", name="club", description=word("group"))
        await admin.mutate("createApiKey", authorId=self.writer.id, name=word("key"))
        await admin.mutate("createInvitation", note=word("invitation"))
        hook = await add_hook(admin, NOWHERE + word("webhook"), "POST_PUBLISHED")
        await admin.mutate("testWebhook", id=hook["id"])

    async def go_on(self):
        """More of it, for those who have begun to listen."""
        writer, friend, body = self.writer, self.friend, self.body
        hidden = await writer.create_topic(self.below, word("title"), body, key=SECRET)
        await self.admin.mutate("react", postId=hidden.id, emoji="👍", reacted=True)
        await writer.create_topic(self.queued, word("queued"), body, key=SECRET)
        await (await self.site.guest()).reply(self.in_queue.topic, body, guestName=word("guest"))
        letter = {"authorIds": [friend.id], "body": f"{word('message')} {body}"}
        sent = (await writer.mutate("startConversation", "message { id }", **letter))["message"]
        await friend.mutate("reportMessage", messageId=sent["id"], reason=word("messagereport"))
        await friend.mutate("reportPost", postId=self.in_sight.id, reason=word("report"))
