from typing import NamedTuple

from readmark.models.database import Sql
from readmark.models.sql.visibility import is_shown_in
from readmark.models.tables.content import State
from readmark.models.tables.people import AuthorKind


class AuthorRow(NamedTuple):
    id: int
    name: str
    kind: int


class Ban(NamedTuple):
    # The largest number for a ban without end.
    until: int
    reason: str | None


def is_banned(author: str) -> str:
    """For a statement that takes `:now`."""
    return f"({author}.banned_until > :now)"


def ban_end(author: str) -> str:
    """Null unless they are banned."""
    return f"CASE WHEN {is_banned(author)} THEN {author}.banned_until END"


BAN = Sql(f"SELECT banned_until, ban_reason FROM author a WHERE id = :id AND {is_banned('a')}")

BY_ID = Sql("SELECT id, name, kind FROM author WHERE id IN :ids")

# Members are public. Anyone else is known only through a post that the visitor can see.
KNOWN = Sql(f"""
    SELECT a.id, a.name, a.kind FROM author a
    WHERE a.id IN :ids AND (a.kind = {AuthorKind.MEMBER} OR a.id = :own OR EXISTS (
        SELECT 1 FROM post p JOIN topic t ON t.id = p.topic_id
        WHERE p.author_id = a.id AND p.state <> {State.INCOMING} AND (
            t.forum_id IN :moderated OR {is_shown_in(":readable")})))""")
