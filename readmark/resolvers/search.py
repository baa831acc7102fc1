from enum import Enum
from typing import Annotated

import strawberry

from readmark.core import limits
from readmark.gql import pages
from readmark.gql.context import Info
from readmark.gql.fields import field_of, query
from readmark.gql.ids import parse_id
from readmark.gql.pages import Connection, First
from readmark.gql.types.post import Post
from readmark.services.base.loading import Later
from readmark.services.search import finding, snippets
from readmark.services.search.query import Query, parse


@strawberry.enum
class SearchOrder(Enum):
    RELEVANCE = strawberry.enum_value(
        finding.Order.RELEVANCE.value,
        description="Exact forms first, then titles, then repeated words, then the latest.",
    )
    NEWEST = strawberry.enum_value(finding.Order.NEWEST.value, description="By `createdAt`.")
    OLDEST = strawberry.enum_value(finding.Order.OLDEST.value, description="By `createdAt`.")


class _FoundPost(Post):
    asked: Query


@field_of(
    Post,
    "In the results of `search`: a short passage as escaped text, with the words that were "
    "found in `<mark>`. Null elsewhere.",
)
def snippet_html(root: Post) -> Later[str | None]:
    if not isinstance(root, _FoundPost):
        return None
    return root.scope.loaders.get(snippets.load, (root.row.body_html, root.asked))


@query(
    "Posts that have all the words, in any of their forms. "
    "A topic's title counts as part of its opening post."
)
async def search(
    info: Info,
    query: Annotated[
        str,
        strawberry.argument(
            description=f"Words, in at most {limits.SEARCH_LENGTH} characters. Letter case and "
            'accents play no part. Also `"a phrase"`, `prefix*` and `-excluded`.'
        ),
    ],
    first: First = None,
    after: str | None = None,
    forum_id: Annotated[
        strawberry.ID | None,
        strawberry.argument(description="Only posts in this forum and its sub-forums."),
    ] = None,
    author_id: Annotated[
        strawberry.ID | None, strawberry.argument(description="Only this author's posts.")
    ] = None,
    only_new: Annotated[
        bool, strawberry.argument(description="Only posts whose `isNew` is true.")
    ] = False,
    order_by: SearchOrder = SearchOrder.RELEVANCE,
) -> Connection[Post]:
    scope, order = await info.context.scope(), finding.Order(order_by.value)
    asked = parse(query, scope.visitor.site.language)
    window = pages.window(order.key_length, first, after)
    hits = await finding.find(
        scope.visitor,
        asked,
        window,
        order=order,
        only_new=only_new,
        forum_id=_filter("Forum", forum_id),
        author_id=_filter("Author", author_id),
    )

    def found(hit: finding.Hit) -> Post:
        post = _FoundPost(scope=scope, row=hit.post)
        post.asked = asked
        return post

    return pages.connection(window, hits, lambda hit: hit.key, found)


def _filter(type_name: str, text: str | None) -> int | None:
    """An id of another type finds nothing, like one that does not exist."""
    if text is None:
        return None
    found, number = parse_id(text)
    return number if found == type_name else 0
