"""Leaves it to the running servers to give the search index stems and the order of words."""

from readmark.models.tables.search import SearchState
from readmark.services.content import search_rebuilding

FORMAT = 2


async def run() -> None:
    await search_rebuilding.begin()
    await SearchState.filter(stale_below__gt=0).update(is_upgrading=True)
