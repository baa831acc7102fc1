"""Leaves it to the running servers to give the search index stems and the order of words."""

from readmark.models.tables.search import SearchState
from readmark.services.search import rebuilding

FORMAT = 2


async def run() -> None:
    await rebuilding.begin()
    await SearchState.filter(stale_below__gt=0).update(is_upgrading=True)
