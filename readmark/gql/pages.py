"""Relay connections over keyset pages."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic, TypeAlias, TypeVar

import strawberry

from readmark.core import limits
from readmark.core.errors import BadInput
from readmark.gql.fields import about
from readmark.gql.ids import page_cursor, parse_page_cursor
from readmark.models.sql.pages import Key, Window

N = TypeVar("N")
R = TypeVar("R")

_SIZE = f"At most {limits.PAGE_SIZE}."
First: TypeAlias = Annotated[
    int | None, strawberry.argument(description=f"{_SIZE} Left out: {limits.DEFAULT_PAGE_SIZE}.")
]
Last: TypeAlias = Annotated[
    int | None, strawberry.argument(description=f"{_SIZE} Counts from the end of the list.")
]


@strawberry.type
class PageInfo:
    has_next_page: bool = about("When paging backward, it says whether `before` was given.")
    has_previous_page: bool = about("When paging forward, it says whether `after` was given.")
    start_cursor: str | None
    end_cursor: str | None


@strawberry.type
class Edge(Generic[N]):
    node: N
    cursor: str


@strawberry.type
class Connection(Generic[N]):
    nodes: list[N]
    rows: strawberry.Private[Sequence[Any]]
    key: strawberry.Private[Callable[[Any], Key]]
    has_previous: strawberry.Private[bool]
    has_next: strawberry.Private[bool]

    @strawberry.field
    def edges(self) -> list[Edge[N]]:
        return [
            Edge(node=node, cursor=page_cursor(self.key(row)))
            for node, row in zip(self.nodes, self.rows, strict=True)
        ]

    @strawberry.field
    def page_info(self) -> PageInfo:
        rows = self.rows
        return PageInfo(
            has_next_page=self.has_next,
            has_previous_page=self.has_previous,
            start_cursor=page_cursor(self.key(rows[0])) if rows else None,
            end_cursor=page_cursor(self.key(rows[-1])) if rows else None,
        )


def check_size(argument: str, size: object) -> None:
    if isinstance(size, int | float) and not 0 <= size <= limits.PAGE_SIZE:
        raise BadInput(
            argument, "OUT_OF_RANGE", f"Give {argument} a value from 0 to {limits.PAGE_SIZE}."
        )


def window(
    key_length: int,
    first: int | None,
    after: str | None,
    last: int | None = None,
    before: str | None = None,
) -> Window:
    if first is not None and last is not None:
        raise BadInput("last", "MALFORMED_REQUEST", "Give first or last, not both.")
    name, size = ("first", first) if last is None else ("last", last)
    check_size(name, size)
    return Window(
        size=limits.DEFAULT_PAGE_SIZE if size is None else size,
        after=parse_page_cursor("after", after, key_length),
        before=parse_page_cursor("before", before, key_length),
        from_end=last is not None or (first is None and after is None and before is not None),
    )


def window_around(
    first: int | None, after: str | None, last: int | None, before: str | None
) -> Window:
    """For a list that was opened in its middle. With a cursor, it is the page next to that.

    Apollo's `fetchMore` sends the first page's arguments again, with its own laid over them.
    """
    if after is not None:
        return window(1, last if first is None else first, after, None, before)
    if before is not None:
        return window(1, None, None, first if last is None else last, before)
    if last is not None:
        message = "Give around or aroundFirstNew with first, or with a cursor."
        raise BadInput("around", "MALFORMED_REQUEST", message)
    return window(1, first, None)


def connection(
    asked: Window, fetched: Sequence[R], key: Callable[[R], Key], wrap: Callable[[R], N]
) -> Connection[N]:
    """`fetched` starts at the window's end of the list, and has a row more if there is one."""
    rows, has_more = fetched[: asked.size], len(fetched) > asked.size
    if asked.from_end:
        rows = rows[::-1]
    return Connection(
        nodes=list(map(wrap, rows)),
        rows=rows,
        key=key,
        has_previous=has_more if asked.from_end else asked.after is not None,
        has_next=asked.before is not None if asked.from_end else has_more,
    )
