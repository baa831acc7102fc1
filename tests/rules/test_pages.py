"""Keyset pages of topics and posts."""

import pytest

from tests.rules.helpers import thread
from tests.support.people import failure

PAGE = """nodes { id } edges { node { id } cursor }
    pageInfo { hasNextPage hasPreviousPage startCursor endCursor }"""


class Listing:
    def __init__(self, person, type_name, id, field, ids):
        self.person, self.type_name, self.id, self.field = person, type_name, id, field
        self.ids = ids

    async def page(self, **arguments):
        """Its ids, and its pageInfo."""
        given = ", ".join(f"{name}: {value!r}" for name, value in arguments.items() if value)
        selection = f"page: {self.field}({given}) {{ {PAGE} }}".replace("'", '"')
        page = (await self.person.node(self.type_name, self.id, selection))["page"]
        assert [edge["node"] for edge in page["edges"]] == page["nodes"]
        assert page["edges"][-1]["cursor"] == page["pageInfo"]["endCursor"]
        return [node["id"] for node in page["nodes"]], page["pageInfo"]


@pytest.fixture(params=["topics", "posts"])
async def listing(request, admin, forum):
    """Seven items."""
    if request.param == "posts":
        posts = await thread(admin, forum, 7)
        return Listing(admin, "Topic", posts[0].topic, "posts", [post.id for post in posts])
    topics = [(await admin.create_topic(forum)).topic for _ in range(7)]
    await admin.mutate("pinTopic", topicId=topics[2], pinned=True)
    await admin.reply(topics[0])
    return Listing(admin, "Forum", forum, "topics", [topics[i] for i in (2, 0, 6, 5, 4, 3, 1)])


async def test_pages_forwards_give_each_item_once_in_order(listing):
    cursor = None
    for start in 0, 3, 6:
        ids, info = await listing.page(first=3, after=cursor)
        assert ids == listing.ids[start : start + 3]
        assert (info["hasPreviousPage"], info["hasNextPage"]) == (start > 0, start < 6)
        cursor = info["endCursor"]


async def test_pages_backwards_give_each_item_once_in_order(listing):
    cursor = None
    for end in 7, 4, 1:
        ids, info = await listing.page(last=3, before=cursor)
        assert ids == listing.ids[max(0, end - 3) : end]
        assert (info["hasPreviousPage"], info["hasNextPage"]) == (end > 1, end < 7)
        cursor = info["startCursor"]


async def test_a_page_can_lie_between_two_cursors(listing):
    _, info = await listing.page(first=6)
    between = {"after": info["startCursor"], "before": info["endCursor"]}
    assert (await listing.page(first=10, **between))[0] == listing.ids[1:5]
    assert (await listing.page(last=2, **between))[0] == listing.ids[3:5]


async def test_a_bad_size_or_cursor_is_named(listing):
    for field, arguments in (
        ("first", {"first": 101}),
        ("last", {"last": -1}),
        ("last", {"first": 1, "last": 1}),
        ("after", {"after": "nonsense"}),
        ("before", {"before": listing.id}),
    ):
        failed = await failure(listing.page(**arguments))
        assert (failed.code, failed.field) == ("BAD_INPUT", field)


async def test_a_cursor_holds_its_place_when_items_come_and_go(admin, forum):
    openings = [await admin.create_topic(forum) for _ in range(4)]
    listing = Listing(admin, "Forum", forum, "topics", [post.topic for post in openings[::-1]])
    _, info = await listing.page(first=2)
    await admin.mutate("deletePost", postId=openings[2].id)
    for _ in range(2):
        await admin.create_topic(forum)
    assert (await listing.page(first=2, after=info["endCursor"]))[0] == listing.ids[2:]


async def test_one_request_gets_the_page_of_a_post_or_of_the_first_new_one(admin, forum, guest):
    posts = await thread(admin, forum, 30)
    await guest.read(posts[20])
    topic = await guest.node(
        "Topic",
        posts[0].topic,
        f"""given: posts(first: 5, around: "{posts[12].id}") {{ {PAGE} }}
            new: posts(first: 5, aroundFirstNew: true) {{ {PAGE} }}""",
    )
    for page, wanted in (topic["given"], posts[12]), (topic["new"], posts[21]):
        assert len(page["nodes"]) == 5 and {"id": wanted.id} in page["nodes"]
        assert page["pageInfo"]["hasPreviousPage"] and page["pageInfo"]["hasNextPage"]
