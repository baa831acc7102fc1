"""Follows a plan, reading each field for a whole list of objects at once."""

import asyncio
from collections.abc import Callable
from datetime import datetime
from itertools import chain, islice
from types import NoneType
from typing import Any, NamedTuple, cast

import orjson
from graphql import GRAPHQL_MAX_INT, GRAPHQL_MIN_INT

from readmark.core.fair import pacing
from readmark.gql.plans import Call, Reader, Shape
from readmark.services.base.loading import Batch, Pending, advanced

# What a value counts towards the size of a response, besides its text.
VALUE_SIZE = 32
# After so many, which take a few milliseconds, other requests get their turn.
VALUES_PER_TURN = 3000
# After so many, it asks whether the caller's slice of time is over.
_VALUES_PER_LOOK = 200
_MOMENTS = {datetime}


class _Column(NamedTuple):
    """What is left to do for one field: `read` takes each of `values` a step further."""

    shape: Shape
    read: Reader
    values: list[Any]
    # The results for the first of them.
    done: list[Any] | None = None


class Columns:
    """One selection's result. It has gaps until `finish` has waited for what they need."""

    def __init__(self, grow: Callable[[int], None], bind: Callable[[Call], Reader]) -> None:
        self._grow, self._bind = grow, bind
        # Each with the objects that lack it, and its key in them.
        self.gaps: list[tuple[_Column, list[dict[str, Any]], str]] = []
        self._batches: set[Batch] = set()
        self._allowance = VALUES_PER_TURN
        self._since_look = 0

    async def finish(self) -> None:
        while self.gaps:
            await (asyncio.wait(self._batches) if self._batches else asyncio.sleep(0))
            await pacing.pause()
            gaps, self.gaps, self._batches = self.gaps, [], set()
            self._allowance, self._since_look = VALUES_PER_TURN, 0
            for column, objects, key in gaps:
                self._fill(objects, key, self._read(*column))

    def complete(self, shape: Shape, values: list[Any], types: set[type]) -> list[Any]:
        """`types` are those of the values."""
        if types == shape.native:
            if str in types:
                self._grow(sum(map(len, values)))
            if int not in types or GRAPHQL_MIN_INT <= min(values) <= max(values) <= GRAPHQL_MAX_INT:
                return values
        if NoneType in types:
            if shape.is_required:
                raise TypeError("A required value is missing.")
            present = [value for value in values if value is not None]
            completed = iter(self.complete(shape, present, types - {NoneType}))
            return [None if value is None else next(completed) for value in values]
        if not values:
            return values
        if types == _MOMENTS:
            # The same text as `isoformat` gives, several times as quickly.
            return cast("list[Any]", orjson.loads(orjson.dumps(values)))
        if shape.coerce:
            return list(map(shape.coerce, values))
        if shape.item:
            items = list(chain.from_iterable(values))
            self._grow(VALUE_SIZE * len(items))
            completed = iter(self.complete(shape.item, items, set(map(type, items))))
            return [list(islice(completed, len(value))) for value in values]
        return self._objects(shape, values)

    def _objects(self, shape: Shape, sources: list[Any]) -> list[dict[str, Any]]:
        self._grow(VALUE_SIZE * len(sources) * len(shape.keys))
        blank = dict.fromkeys(shape.keys)
        objects = [blank.copy() for _ in sources]
        for key, (read, inner) in zip(shape.keys, shape.fields, strict=True):
            values = self._read(
                inner, self._bind(read) if isinstance(read, Call) else read, sources
            )
            self._fill(objects, key, values)
        return objects

    def _fill(self, objects: list[dict[str, Any]], key: str, values: list[Any] | _Column) -> None:
        if isinstance(values, _Column):
            self.gaps.append((values, objects, key))
        else:
            for number, value in enumerate(values):
                objects[number][key] = value

    def _read(
        self, shape: Shape, read: Reader, sources: list[Any], done: list[Any] | None = None
    ) -> list[Any] | _Column:
        if self._allowance <= 0:
            return _Column(shape, read, sources, done)
        values = done or []
        self._allowance -= len(sources) - len(values)
        while (start := len(values)) < len(sources):
            if self._since_look >= _VALUES_PER_LOOK:
                self._since_look = 0
                if pacing.is_due():
                    self._allowance = 0
                    return _Column(shape, read, sources, values)
            for source in sources[start : start + _VALUES_PER_LOOK]:
                values.append(read(source))
            self._since_look += len(values) - start
        types = set(map(type, values))
        if Pending in types:
            self._batches.update([value.batch for value in values if type(value) is Pending])
            return _Column(shape, advanced, values)
        return self.complete(shape, values, types)
