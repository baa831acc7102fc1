"""A step in which search is asked for what is new."""

from hypothesis.strategies import sampled_from

from tests.machine.stage import Stage, pick, step

_SEARCH = """query($forum: ID, $order: SearchOrder!) {
    search(query: "text", onlyNew: true, forumId: $forum, orderBy: $order, first: 100) {
        nodes { id isNew } } }"""


class Searching(Stage):
    @step(order=sampled_from(["RELEVANCE", "NEWEST", "OLDEST"]))
    async def search_what_is_new(self, who, where, order):
        """Every post has the word."""
        device = pick(self.awake(), who)
        reader = device.reader
        forum = pick([None, None, *filter(reader.may_read, self.world.forums)], where)
        self.did("search", device, forum, order)
        answer = await device.person.query(_SEARCH, forum=forum and forum.id, order=order)
        found = answer["search"]["nodes"]
        # The last comparison held these to the model.
        new = [post for post in self.world.posts if post.id in device.shown_as_new]
        within = [post for post in new if not forum or forum in post.topic.forum.lineage()]
        assert sorted(post["id"] for post in found) == sorted(post.id for post in within)
        assert all(post["isNew"] for post in found)
        self.tally["new posts found"] += len(found)
