"""A topic in a forum as one number, since thousands are fetched and looked up at a time."""

from collections.abc import Container, Iterable

Place = int

# Room for more topics than a site will ever have.
_TOPIC_BITS = 36

# Of a row with these two columns.
PLACE = f"(forum_id << {_TOPIC_BITS}) + topic_id"


def place_of(forum_id: int, topic_id: int) -> Place:
    return (forum_id << _TOPIC_BITS) + topic_id


def forum_and_topic(place: Place) -> tuple[int, int]:
    return divmod(place, 1 << _TOPIC_BITS)


def in_forums(places: Iterable[Place], forum_ids: Container[int]) -> list[Place]:
    return [place for place in places if place >> _TOPIC_BITS in forum_ids]
