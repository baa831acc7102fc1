"""What guests and new members may do less of, because spammers are new."""

import math
import re

from readmark.core import clock
from readmark.core.errors import BadInput, Forbidden, RateLimited
from readmark.models.sql import newcomers as sql
from readmark.models.tables.people import Author
from readmark.services.base.access import EVERYONE, MEMBERS
from readmark.services.base.visitor import Visitor

# Or one conversation would do for a hundred recipients.
PEOPLE_PER_CONVERSATION = 4

# In sanitised HTML. A path that starts with one slash stays on this site.
_LINK = re.compile(r'<(?:a href|img src)="(?!#|/(?!/))([^"]*)"')


async def is_limited(visitor: Visitor) -> bool:
    site, access = visitor.site, visitor.access
    if not (site.limits_newcomers and visitor.runtime.settings.rate_limits):
        return False
    if access.moderated or access.groups - {EVERYONE, MEMBERS}:
        return False
    since = clock.now() - site.newcomer_days * clock.DAY
    return visitor.member_id is None or await Author.exists(
        id=visitor.member_id, created_at__gt=since
    )


def has_many_links(visitor: Visitor, body_html: str) -> bool:
    return len(_links(visitor, body_html)) > visitor.site.newcomer_links_per_post


async def must_wait(visitor: Visitor, body_html: str) -> bool:
    return has_many_links(visitor, body_html) and await is_limited(visitor)


async def check_edit(visitor: Visitor, old_html: str, new_html: str) -> None:
    """For a published post, which cannot go back to waiting. Links that were approved may stay."""
    added = set(_links(visitor, new_html)) - set(_links(visitor, old_html))
    if added and await must_wait(visitor, new_html):
        most = visitor.site.newcomer_links_per_post
        raise BadInput(
            "body",
            "NEWCOMER_LINKS",
            f"A newcomer cannot edit more than {most} links into a post. Write a new one instead.",
            most=most,
        )


async def check_reaching(visitor: Visitor, people: int, *, is_start: bool) -> None:
    """Before others are put into a conversation. The visitor's marker is locked."""
    now, most = clock.now(), visitor.site.newcomer_conversations_per_day
    if not most:
        raise Forbidden(
            "NEWCOMER_NO_CONVERSATIONS",
            "A newcomer cannot start a conversation here, or add anyone to one.",
        )
    stays = await sql.REACHED.rows(id=visitor.member_id, since=now - clock.DAY)
    started = {conversation_id for conversation_id, by_starting, _ in stays if by_starting}
    most_people = most * PEOPLE_PER_CONVERSATION
    if len(started) + is_start > most or len(stays) + people > most_people:
        raise RateLimited(
            f"A newcomer may start {most} conversations a day, with {most_people} people in all.",
            math.ceil(((stays[0][2] if stays else now) + clock.DAY - now) / clock.SECOND),
            reason="NEWCOMER_CONVERSATIONS",
            most=most,
            mostPeople=most_people,
        )


def _links(visitor: Visitor, body_html: str) -> list[str]:
    """Those that lead away from this site."""
    own = (visitor.runtime.settings.public_url or "").rstrip("/")
    return [link for link in _LINK.findall(body_html) if not (own and link.startswith(f"{own}/"))]
