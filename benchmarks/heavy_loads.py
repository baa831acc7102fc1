"""What one address can ask for within the limits on a single request, and the rows for it."""

from typing import NamedTuple

from benchmarks import dataset
from benchmarks.stage import Forum
from readmark.gql.ids import global_id
from readmark.models import database
from readmark.models.tables.content import State
from readmark.models.tables.reading import Target
from tests.support.local import settings_from
from tests.support.people import Site

_LONG_POST = "@Heavy " + "many plain words and one needle " * 1560
_PAGES = "posts(first: 1, aroundFirstNew: true) { nodes { id } }"
_FORUMS = f"{{ forums {{ topics(first: 85) {{ nodes {{ {_PAGES} }} }} }} }}"
_IGNORED = (
    f"viewer {{ ignored {{ ... on Topic {{ forum {{ topics {{ nodes {{ {_PAGES} }} }} }} }} }} }}"
)
_IGNORER, _WAITER, _OTHER = 2, 3, 4


class Load(NamedTuple):
    name: str
    query: str
    # The headers of each caller.
    callers: list[dict[str, str]]
    # A method of `HeavyCaller`.
    way: str = "loop"


def aliases(times: int, field: str) -> str:
    return " ".join(f"a{n}: {field}" for n in range(times))


async def prepare(forum: Forum, long_posts: int) -> list[Load]:
    await _store_ignores_and_waiting_posts(forum)
    async with Site(forum.target.url) as site:
        heavy = await site.member("Heavy")
        writer = site.visitor(dataset.headers(_OTHER)["Authorization"].split()[1])
        opening = await writer.create_topic(global_id("Forum", 2), body=_LONG_POST)
        for _ in range(long_posts - 1):
            await writer.reply(opening.topic, _LONG_POST)
        notified, guest = heavy.headers, (await site.guest()).headers
    search = 'search(query: "needle", first: 100) { ...Hits }'
    bodies = f'{{ topic(id: "{opening.topic}") {{ posts(first: 12) {{ nodes {{ %s }} }} }} }}'
    waiting = f'topic(id: "{global_id("Topic", 1)}") {{ waitingPosts {{ topic {{ {_PAGES} }} }} }}'
    every_size = " ".join(f"a{n}: posts(last: {n}) {{ nodes {{ id }} }}" for n in range(1, 101))
    ignoring = f'(input: {{ targetId: "{opening.author}" }}) {{ __typename }}'
    first_new = "firstNewPost { id isNew createdAt author { id name } }"
    member = dataset.headers
    return [
        Load("30 loops of nested pages", _FORUMS, [guest] * 30),
        Load(
            "20 subscriptions to pages under 1,000 ignores",
            f"subscription {{ changes {{ {_IGNORED} }} }}",
            [member(_IGNORER)] * 20,
            "subscribe",
        ),
        Load(
            "450 subscriptions, each with a large selection of its own",
            f"subscription {{ e{{n}}: changes {{ topics {{ {aliases(60, first_new)} }} }} }}",
            [member(n) for n in range(50, 95)] * 10,
            "subscribe",
        ),
        Load("The 30 loops, as 30 members", _FORUMS, [member(n) for n in range(20, 50)]),
        Load(
            "60 aliases of `search` with snippets",
            f"{{ {aliases(60, search)} }} "
            "fragment Hits on PostConnection { nodes { snippetHtml } }",
            [member(10)] * 4,
        ),
        Load(
            "100 aliases of `notifications`",
            f"{{ viewer {{ {aliases(100, 'notifications(first: 100) { nodes { id } }')} }} }}",
            [notified] * 4,
        ),
        Load("`waitingPosts` of 5,000", f"{{ {aliases(50, waiting)} }}", [member(_WAITER)] * 4),
        Load(
            "100 pages of the same long posts",
            f'{{ topic(id: "{opening.topic}") {{ {every_size} }} }}',
            [member(14)] * 4,
        ),
        Load("Pages under 1,000 ignores", f"{{ {_IGNORED} }}", [member(_IGNORER)] * 4),
        Load(
            "24 answers of 60 MB, never read",
            bodies % aliases(100, "body"),
            [member(11)] * 24,
            "never_read",
        ),
        Load(
            "200 loops of wrong logins",
            'mutation { logIn(input: { name: "Name {n}", password: "wrong" }) { token } }',
            [{}] * 200,
        ),
        Load(
            "30 loops of `markUnread`",
            f'mutation {{ markUnread(input: {{ postId: "{opening.id}" }}) {{ __typename }} }}',
            [member(12)] * 30,
        ),
        Load(
            "30 loops of `ignore`",
            f"mutation {{ ignore{ignoring} unignore{ignoring} }}",
            [member(13)] * 30,
        ),
    ]


async def _store_ignores_and_waiting_posts(forum: Forum) -> None:
    statements = (
        f"DELETE FROM ignored WHERE marker_id = {_IGNORER}",
        f"""INSERT INTO ignored (marker_id, kind, target_id, created_at)
            SELECT {_IGNORER}, {Target.TOPIC}, id, created_at FROM topic WHERE id <= 1000""",
        f"""INSERT INTO post (topic_id, author_id, state, created_at, body, body_html)
            SELECT 1, {_WAITER}, {State.WAITING}, created_at, body, body_html
            FROM post WHERE id <= 5000""",
    )
    location = database.locate(settings_from(forum.environment))
    async with database.connect(location), database.transaction():
        for statement in statements:
            await database.Sql(statement).run()
