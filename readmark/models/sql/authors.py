from typing import NamedTuple

from readmark.models.database import Sql
from readmark.models.tables.content import State
from readmark.models.tables.people import AuthorKind


class AuthorRow(NamedTuple):
    id: int
    name: str
    kind: int


BY_ID = Sql("SELECT id, name, kind FROM author WHERE id IN :ids")

# Members are public. Anyone else is known only through a post that the visitor can see.
KNOWN = Sql(f"""
    SELECT a.id, a.name, a.kind FROM author a
    WHERE a.id IN :ids AND (a.kind = {AuthorKind.MEMBER} OR a.id = :own OR EXISTS (
        SELECT 1 FROM post p JOIN topic t ON t.id = p.topic_id
        WHERE p.author_id = a.id AND (
            t.forum_id IN :moderated
            OR (p.state = {State.VISIBLE} AND t.state = {State.VISIBLE} AND t.forum_id IN :readable)
        )))""")
