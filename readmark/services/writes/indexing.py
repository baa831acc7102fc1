"""From a write's events to the search index."""

from collections.abc import Sequence

from readmark.services.content import lookup
from readmark.services.search import entries
from readmark.services.writes import events
from readmark.services.writes.events import Event


async def follow(happened: Sequence[Event]) -> None:
    for event in happened:
        match event:
            case (
                events.PostSubmitted(post)
                | events.PostPublished(post, was_approved=False)
                | events.PostEdited(post)
            ):
                await entries.reindex([post.id])
            case events.OpeningPostReplaced(post):
                now = await lookup.stored_post(post.id)
                await entries.reindex([post.opening_post_id, now.opening_post_id])
            case events.Imported(post_ids) | events.MemberErased(post_ids):
                await entries.reindex(post_ids)
            case events.TopicRenamed(topic):
                await entries.reindex([topic.opening_post_id])
            case events.TopicMoved(topic, to_forum_id):
                await entries.refile(topic.id, topic.forum_id, to_forum_id)
            case events.TopicSplit(topic, new_topic_id):
                await entries.reindex_titles(topic, new_id=new_topic_id)
            case events.TopicMerged(topic, into):
                await entries.reindex_titles(topic, into)
