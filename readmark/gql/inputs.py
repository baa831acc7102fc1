"""Inputs that several subjects take."""

from typing import Any

import strawberry

from readmark.gql.fields import about


def client_key() -> Any:
    return about("A retry with the same key returns the first result and adds none.", default=None)


@strawberry.input
class PostInput:
    post_id: strawberry.ID
