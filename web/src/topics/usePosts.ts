import { useEffect, useState } from "react";
import type { Post } from "../api/fragments";
import { useRefetchOn } from "../api/hooks";
import { useSession } from "../api/session";
import { THREAD_PAGE, useThread, type Thread } from "../api/useThread";
import { FollowTopic, PostsQuery } from "./operations";

/** `target` is a post's id, "first", "last", or null for the first new post. */
export function usePosts(id: string, target: string | null) {
  const { client, fetch, cursor, refetchAll } = useSession();
  // The first new post when the topic was opened. The divider stays there while one reads.
  const [firstNew, setFirstNew] = useState<{ id: string; createdAt: string } | null>();

  const posts = useThread(async (range) => {
    const opening =
      target === "last"
        ? { last: THREAD_PAGE }
        : {
            first: THREAD_PAGE,
            around: target === "first" ? null : target,
            aroundFirstNew: !target,
          };
    const { topic } = await fetch(PostsQuery, { id, ...(range ?? opening) });
    if (!range) setFirstNew(topic?.firstNewPost);
    return topic?.posts;
  });
  const { thread } = posts;

  // Who is ignored, and what the viewer may do, changes only with a reset.
  useRefetchOn((changes) => changes.reset, thread.reload);

  useEffect(() => {
    let applied: string | undefined;
    return client.subscription(FollowTopic, { id, after: cursor.get() }).subscribe(({ data }) => {
      const event = data?.topicChanges;
      if (!event || event.cursor === applied) return;
      applied = event.cursor;
      if (!event.topic) refetchAll();
      else if (event.reset) void thread.reload();
      else void apply(thread, event.posts, event.gonePostIds);
    }).unsubscribe;
  }, [client, cursor, id, thread, refetchAll]);

  return { ...posts, firstNew };
}

async function apply(thread: Thread<Post>, changed: Post[], goneIds: string[]) {
  await thread.update((posts) =>
    posts
      .filter(({ id }) => !goneIds.includes(id))
      .map((post) => changed.find(({ id }) => id === post.id) ?? post),
  );
  const page = () => thread.get().page;
  const absent = () => changed.filter((post) => !page()?.nodes.some(({ id }) => id === post.id));
  if (absent().length && !page()?.pageInfo.hasNextPage) await thread.loadLater();
  // Only the server knows where a restored post belongs.
  if (absent().length) await thread.reload();
}
