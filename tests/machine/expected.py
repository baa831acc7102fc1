"""Every flag and count as the model has it, and as the server answered, in one shape."""


def expected(reader, shown_as_new):
    world, new = reader.world, reader.new_posts(shown_as_new)
    flags, new_topics = {}, []
    for topic in filter(reader.sees, world.topics):
        posts = [post for post in world.posts_of(topic) if post.is_visible]
        new_here, is_fresh = [post for post in posts if post in new], topic.opening in new
        first_new = new_here[0].id if new_here else None
        order = [post.id for post in posts]
        flags[topic.id] = bool(new_here), is_fresh, len(new_here), first_new, topic.forum.id, order
        for post in posts:
            flags[post.id] = post in new, post in new and is_fresh
        if new_here:
            new_topics.append((posts[-1].position, topic))
    for forum in filter(reader.may_read, world.forums):
        within = [topic for _, topic in new_topics if forum in topic.forum.lineage()]
        flags[forum.id] = bool(within), any(t.opening in new for t in within), len(within)
    flags["viewer"] = len(new_topics), [topic.id for _, topic in sorted(new_topics, reverse=True)]
    return flags


def answered(everything):
    viewer = everything["viewer"]
    listed = [topic["id"] for topic in viewer["newTopics"]["nodes"]]
    flags = {"viewer": (viewer["newTopicCount"], listed)}
    for forum in everything["forums"]:
        flags[forum["id"]] = forum["isNew"], forum["isFresh"], forum["newTopicCount"]
        for topic in forum["topics"]["nodes"]:
            posts = topic["posts"]["nodes"]
            flags[topic["id"]] = (
                *(topic["isNew"], topic["isFresh"], topic["newPostCount"]),
                (topic["firstNewPost"] or {}).get("id"),
                forum["id"],
                [post["id"] for post in posts],
            )
            flags |= {post["id"]: (post["isNew"], post["isFresh"]) for post in posts}
    return flags


def posts_in(everything):
    topics = [topic for forum in everything["forums"] for topic in forum["topics"]["nodes"]]
    return [post for topic in topics for post in topic["posts"]["nodes"]]
