"""Keyset pages of many parents' children in one statement."""

from collections.abc import Sequence
from typing import NamedTuple

from readmark.models.database import Row, Sql

LOWEST = -(2**63)
HIGHEST = 2**63 - 1

Key = tuple[int, ...]


class Window(NamedTuple):
    """Up to `size` rows strictly between two keys, from the start of the order or from its end."""

    size: int
    after: Key | None = None
    before: Key | None = None
    from_end: bool = False


class Pages:
    """Rows of `table` whose column `parent` is one of the given ids, ordered by `key`.

    `columns`, `where` and `joins` speak of the table as `alias`.
    """

    def __init__(
        self,
        *,
        table: str,
        alias: str,
        parent: str,
        key: Sequence[str],
        columns: str,
        where: str = "TRUE",
        joins: str = "",
        descending: bool = False,
    ) -> None:
        self._key_length = len(key)
        self._descending = descending
        key_columns = [f"{alias}.{column}" for column in key]
        low, high = (", ".join(f":{end}{i}" for i in range(len(key))) for end in ("low", "high"))
        self._statements = {}
        for downwards in False, True:
            order = ", ".join(f"{c} DESC" if downwards else c for c in key_columns)
            nearest = f"""
                FROM {table} {alias}
                WHERE {alias}.{parent} = parent.id AND {where}
                  AND ({", ".join(key_columns)}) > ({low}) AND ({", ".join(key_columns)}) < ({high})
                ORDER BY {order} LIMIT :size"""
            select = f"SELECT {columns} FROM ROWS(:parents AS id) parent"
            self._statements[downwards] = Sql(
                f"{select} CROSS JOIN LATERAL (SELECT * {nearest}) {alias} {joins}"
                f" ORDER BY {order}",
                sqlite=f"{select} CROSS JOIN {table} {alias}"
                f" ON {alias}.id IN (SELECT {alias}.id {nearest}) {joins} ORDER BY {order}",
            )

    async def rows(self, parents: Sequence[int], window: Window, **more: object) -> Sequence[Row]:
        """For each parent one row more than the window's size, from the end that it starts at."""
        low, high = window.after, window.before
        if self._descending:
            low, high = high, low
        low = low or (LOWEST,) * self._key_length
        high = high or (HIGHEST,) * self._key_length
        return await self._statements[self._descending != window.from_end].rows(
            parents=[(parent,) for parent in parents],
            size=window.size + 1,
            **{f"low{i}": value for i, value in enumerate(low)},
            **{f"high{i}": value for i, value in enumerate(high)},
            **more,
        )
