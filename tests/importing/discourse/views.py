"""What a visitor finds after an import."""

_FORUM = """id title parent { title } needsApproval viewerCanCreateTopic viewerCanModerate isIgnored
    isWatched topics(first: 30) { nodes { id } }"""
_TOPIC = """id title isPinned isLocked isIgnored isWatched newPostCount viewerCanReply
    posts(first: 30) { nodes { id body bodyHtml createdAt editedAt author { name kind }
        reactions { emoji count viewerDidReact } } }"""
_CONVERSATIONS = """conversations(first: 10) { nodes { unreadCount participants { name }
    messages(first: 10) { nodes { body bodyHtml readerCount author { name } } } } }"""


async def forums(person):
    """By title."""
    found = await person.query(f"{{ forums {{ {_FORUM} }} }}")
    return {forum["title"]: forum for forum in found["forums"]}


async def topics(person):
    """By title, each with its posts as a list."""
    ids = [t["id"] for forum in (await forums(person)).values() for t in forum["topics"]["nodes"]]
    found = [await person.node("Topic", topic, _TOPIC) for topic in ids]
    return {topic["title"]: topic | {"posts": topic["posts"]["nodes"]} for topic in found}


async def bodies(person):
    return {title: [p["body"] for p in t["posts"]] for title, t in (await topics(person)).items()}


async def new_posts(person):
    counts = {title: topic["newPostCount"] for title, topic in (await topics(person)).items()}
    return {title: count for title, count in counts.items() if count}


async def conversations(person):
    """By the title that the first message carries."""
    found = (await person.viewer(_CONVERSATIONS))["conversations"]["nodes"]
    found = [each | {"messages": each["messages"]["nodes"]} for each in found]
    return {each["messages"][0]["body"].split("**")[1]: each for each in found}
