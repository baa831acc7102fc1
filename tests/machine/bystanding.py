"""Steps that cause events or change what is shown beside the flags, and must change no flag."""

from hypothesis.strategies import booleans, sampled_from

from tests.machine.stage import Stage, pick, step


class Bystanding(Stage):
    @step(
        mutation=sampled_from(["react", "watchTopic", "watchForum", "renameMember", "updateSite"]),
        is_on=booleans(),
    )
    async def change_no_flag(self, who, which, mutation, is_on):
        device = pick(self.awake(), who)
        reader, person = device.reader, device.person
        posts = [post for post in self.visible_to(reader) if not post.topic.is_locked]
        if not (posts and reader.is_member):
            return
        post = pick(posts, which)
        self.did(mutation, device, post, is_on)
        if mutation == "react":
            await person.mutate("react", postId=post.id, emoji="👍", reacted=is_on)
        elif mutation == "watchTopic":
            await person.mutate("watchTopic", topicId=post.topic.id, watched=is_on)
        elif mutation == "watchForum":
            await person.mutate("watchForum", forumId=post.topic.forum.id, watched=is_on)
        elif mutation == "renameMember":
            reader.name = self.name("reader")
            await self.admin.mutate("renameMember", authorId=reader.author.id, name=reader.name)
        else:
            await self.admin.mutate("updateSite", name=self.name("Site"), guestsUpload=is_on)
