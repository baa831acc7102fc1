"""A step in which search is asked for what is new."""

from hypothesis.strategies import sampled_from

from tests.machine.stage import Stage, pick, step

_SEARCH = """query($word: String!, $forum: ID, $order: SearchOrder!) {
    search(query: $word, onlyNew: true, forumId: $forum, orderBy: $order, first: 100) {
        nodes { id isNew } } }"""


class Searching(Stage):
    @step(order=sampled_from(["RELEVANCE", "NEWEST", "OLDEST"]))
    async def search_what_is_new(self, who, where, order):
        """Every post has one of the two words. Through its title, it may have both."""
        device = pick(self.awake(), who)
        reader = device.reader
        forum = pick([None, None, *filter(reader.may_read, self.world.forums)], where)
        self.did("search", device, forum, order)
        found, scope = {}, {"forum": forum and forum.id, "order": order}
        for word in "text", "erased":
            nodes = (await device.person.query(_SEARCH, word=word, **scope))["search"]["nodes"]
            flags = {post["id"]: post["isNew"] for post in nodes}
            assert len(flags) == len(nodes)
            found |= flags
        # The last comparison held these to the model.
        new = [post for post in self.world.posts if post.id in device.shown_as_new]
        within = [post for post in new if not forum or forum in post.topic.forum.lineage()]
        assert found == {post.id: True for post in within}
        self.tally["new posts found"] += len(found)
