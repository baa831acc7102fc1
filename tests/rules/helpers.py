from readmark.core import clock

READ_TABLES = "marker", "read_cursor", "unread_mark", "guest_read", "ignored"


async def thread(writer, forum, length):
    """The posts of a new topic."""
    opening = await writer.create_topic(forum)
    return [opening] + [await writer.reply(opening.topic) for _ in range(length - 1)]


async def new_among(reader, posts):
    """The indexes of those that are new."""
    found = [await reader.node("Post", post.id, "isNew") for post in posts]
    return [index for index, post in enumerate(found) if post and post["isNew"]]


async def forum_flags(reader, forum):
    """Its count of new topics, and whether one is fresh."""
    found = await reader.node("Forum", forum, "isNew isFresh newTopicCount")
    assert found["isNew"] == (found["newTopicCount"] > 0)
    return found["newTopicCount"], found["isFresh"]


async def mark_all_read(reader, token=None, forum=None):
    await reader.mutate("markAllRead", token=token or await reader.read_all_token(), forumId=forum)


async def let_pass(span, *present):
    """Those who are present launch their client every ten days, and at the end."""
    while span:
        part = min(span, 10 * clock.DAY)
        clock.advance(part)
        span -= part
        for person in present:
            await person.start_visit()


async def read_rows(site):
    """The tables of read state that hold anything."""
    return {table: count for table in READ_TABLES if (count := await site.rows(table))}
