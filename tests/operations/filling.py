"""A database with something of everything in it."""

from types import SimpleNamespace

from readmark.models import copying, database
from readmark.models.database import transaction

ODD_TEXT = "Grüße, 世界 🙂 'quoted' \\N \t tab\nline"


async def fill(site):
    admin = await site.admin()
    forum = await admin.create_forum()
    guest, member = await site.guest(), await site.member("Ann")
    first = await admin.create_topic(forum, clientKey="first")
    second = await admin.reply(first.topic, ODD_TEXT)
    other = await admin.create_topic(forum)
    await guest.read(first)
    await member.read(second, other)
    await member.mutate("markUnread", postId=second.id)
    await guest.mutate("ignore", targetId=other.topic)
    await member.mutate("startConversation", authorIds=[admin.id], body=ODD_TEXT)
    await site.run_jobs()
    return SimpleNamespace(forum=forum, guest=guest, member=member, first=first, second=second)


async def fill_empty_tables():
    """A made-up row for each table that `fill` does not reach, whatever its columns."""
    samples = {int: 2**15 - 1, str: "text", bool: True, float: 0.1, bytes: b"\x00\xff"}
    async with transaction():
        for model in copying.models():
            if not await model.exists():
                fields = model._meta.fields_map.items()
                await model.create(
                    **{n: samples[f.field_type] for n, f in fields if not f.generated}
                )


async def contents():
    """Every row of the open database, by table."""
    async with transaction(database.Mode.SNAPSHOT):
        return {
            model._meta.db_table: sorted(await model.all().values_list(), key=repr)
            for model in copying.models()
        }
