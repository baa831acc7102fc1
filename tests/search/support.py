from readmark.services.search.rebuilding import rebuild_batch

SEARCH = """query($query: String!, $first: Int, $after: String, $forumId: ID, $authorId: ID,
        $onlyNew: Boolean! = false, $orderBy: SearchOrder! = RELEVANCE) {
    search(query: $query, first: $first, after: $after, forumId: $forumId, authorId: $authorId,
            onlyNew: $onlyNew, orderBy: $orderBy) {
        nodes { id snippetHtml } pageInfo { hasNextPage endCursor } } }"""


async def page(person, query, **more):
    return (await person.query(SEARCH, query=query, **more))["search"]


async def found(person, query, **more):
    return [post["id"] for post in (await page(person, query, **more))["nodes"]]


async def all_pages(person, query, **more):
    seen, after, has_more = [], None, True
    while has_more:
        result = await page(person, query, after=after, **more)
        seen += [post["id"] for post in result["nodes"]]
        has_more, after = result["pageInfo"].values()
    return seen


def ids(*posts):
    return [post.id for post in posts]


async def rebuild():
    """Returns how many batches it took."""
    batches = 0
    while await rebuild_batch():
        batches += 1
    return batches
