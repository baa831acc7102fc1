from tests.support.docs import code_blocks


async def test_the_manuals_examples_run(site, admin, forum):
    member, spammer = await site.member("Ann"), await site.guest()
    queued = await admin.create_forum(needsApproval=True)
    topic = (await admin.create_topic(forum)).topic
    post = await member.reply(topic)
    await spammer.create_topic(queued, body="Buy now")
    await member.mutate("reportPost", postId=post.id, reason="Off topic")

    lounge, queues, split, ban, log = [
        await admin.query(example, member=member.id, post=post.id, spammer=spammer.id)
        for example in code_blocks("moderation.md", "graphql")
    ]

    lounge_id = lounge["createForum"]["forum"]["id"]
    assert await member.node("Forum", lounge_id, "viewerCanModerate") == {"viewerCanModerate": True}
    assert queues["viewer"] == {"waitingPostCount": 1, "reportCount": 1}
    assert split["splitTopic"]["topic"]["postCount"] == 1
    assert ban["banAuthor"]["author"]["standing"]["ban"] == {"until": None, "reason": "Spam"}
    assert [entry["action"] for entry in log["auditLog"]["nodes"][:2]] == [
        "banAuthor",
        "deleteAuthorPosts",
    ]
