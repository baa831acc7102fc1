import { t } from "@lingui/core/macro";
import { watchShown, type SentPost, type Thread, type ThreadData } from "@readmark/client";
import { Fragment, useEffect, useRef, useState } from "react";
import { Earlier, Later, NewDivider } from "../reading/ThreadEnds";
import { onceUncovered } from "../shell/served";
import { savedPlace, servedCursor, usePlace } from "./place";
import { PostCard } from "./PostCard";
import { Skipped } from "./Skipped";

type Props = {
  thread: Thread;
  data: ThreadData;
  visit: string;
  target: string | null;
  picked: string[] | undefined;
  onPick: (ids: string[]) => void;
  onQuote: (text: string) => void;
};

export function PostList({ thread, data, visit, target, picked, onPick, onQuote }: Props) {
  const { topic, nodes, pageInfo } = data;
  const list = useRef<HTMLDivElement>(null);
  const [arrival] = useState(() => {
    const linked = target === "last" ? nodes.at(-1)?.id : target;
    const id = savedPlace(visit)?.id ?? (servedCursor(visit) ? nodes[0]?.id : linked);
    return nodes.find((post) => post.id === id);
  });
  usePlace(list, visit, arrival?.id ?? (target ? "" : "first-new"));
  useEffect(() => onceUncovered(() => watchShown(list.current!, thread)), [thread]);

  const firstNew = topic.firstNewPost;
  const card = (post: SentPost, isUnread: boolean) => (
    <PostCard
      {...{ post, topic, isUnread, picked, onPick, onQuote }}
      isTarget={post.id === target}
    />
  );
  return (
    <>
      {arrival && firstNew && firstNew.orderKey < arrival.orderKey && (
        <Skipped
          thread={thread}
          topicId={topic.id}
          firstNewId={firstNew.id}
          isLoaded={nodes.some(({ id }) => id === firstNew.id)}
        />
      )}
      <div className="thread" ref={list}>
        {pageInfo.hasPreviousPage && <Earlier label={t`Earlier posts`} load={thread.loadEarlier} />}
        {nodes.map((post) => (
          <Fragment key={post.id}>
            {post.id === thread.firstNewId && <NewDivider label={t`New posts`} />}
            {card(post, post.isNew)}
          </Fragment>
        ))}
        {pageInfo.hasNextPage && (
          <Later key={pageInfo.endCursor} label={t`Later posts`} load={thread.loadLater} />
        )}
        {topic.waitingPosts.map((post) => (
          <Fragment key={post.id}>{card(post, false)}</Fragment>
        ))}
      </div>
    </>
  );
}
