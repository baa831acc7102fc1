"""A member's own data, as it stands at one moment."""

from typing import Any, cast

from readmark.models.database import Mode, transaction
from readmark.models.sql import lifecycle
from readmark.models.tables.people import Author, Member
from readmark.services.base.identify import refresh
from readmark.services.base.rate_limits import Action
from readmark.services.base.visitor import Sender
from readmark.services.uploads import addresses

Record = dict[str, Any]


async def export(sender: Sender) -> dict[str, Record | list[Record]]:
    """Keys that end in `_id` hold numbers of rows, and those that end in `_at` hold times."""
    member_id = sender.require_in_person()
    await sender.spend(Action.EXPORT)
    async with transaction(Mode.SNAPSHOT):
        visitor = await refresh(sender)
        member, author = await Member.get(id=member_id), await Author.get(id=member_id)
        data: dict[str, Record | list[Record]] = {
            "account": {
                "author_id": member.id,
                "name": author.name,
                "joined_at": author.created_at,
                "about": member.about,
                "email": member.email,
                "is_email_confirmed": member.confirmed_email is not None,
                "pending_email": member.pending_email,
                "language": member.language,
                "browser_language": member.browser_language,
                "is_admin": member.is_admin,
                "allow_read_receipts": member.receipts_since is not None,
            }
        }
        for name, statement in lifecycle.EXPORT.items():
            rows = await statement.rows(
                id=member.id, marker_id=member.marker_id, readable=list(visitor.access.readable)
            )
            data[name] = list(map(dict, rows))
    for upload in cast("list[Record]", data["uploads"]):
        upload_id = upload.pop("id")
        pass_ = addresses.pass_for(visitor, upload_id, is_exporting=True)
        upload |= {"url": addresses.of(upload_id), "download": addresses.of(upload_id, pass_=pass_)}
    return data
