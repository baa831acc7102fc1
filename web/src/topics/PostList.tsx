import { ArrowUp } from "lucide-react";
import { Fragment, useLayoutEffect, useRef, useState } from "react";
import { Link } from "wouter";
import type { Post } from "../api/fragments";
import { useSession } from "../api/session";
import type { Page, Thread } from "../api/useThread";
import { Earlier, Later, NewDivider } from "../reading/ThreadEnds";
import { useFurthestShown } from "../reading/useFurthestShown";
import { paths } from "../ui/paths";
import type { OpenTopic } from "./operations";
import { PostCard } from "./PostCard";

type PostMark = { id: string; createdAt: string };

type Props = {
  topic: OpenTopic;
  thread: Thread<Post>;
  page: Page<Post>;
  target: string | null;
  firstNew: PostMark | null | undefined;
  picked: string[] | undefined;
  onPick: (ids: string[]) => void;
  onQuote: (text: string) => void;
};

/** Where a post stands in the run: -1 if it comes before it, Infinity if after, or if there is none. */
function placeOf(post: PostMark | null | undefined, { nodes, pageInfo }: Page<Post>) {
  const index = nodes.findIndex(({ id }) => id === post?.id);
  if (index >= 0) return index;
  if (!post || !pageInfo.hasPreviousPage) return Infinity;
  // An approved post stands later than its time says. Taking it for earlier loses nothing.
  return post.createdAt <= (nodes.at(-1)?.createdAt ?? "") ? -1 : Infinity;
}

export function PostList({
  topic,
  thread,
  page,
  target,
  firstNew,
  picked,
  onPick,
  onQuote,
}: Props) {
  const { outbox } = useSession();
  const list = useRef<HTMLDivElement>(null);
  const { nodes, pageInfo } = page;
  const unreadFrom = placeOf(topic.firstNewPost, page);
  const [arrivalId] = useState(target === "last" ? nodes.at(-1)?.id : target);

  useLayoutEffect(() => {
    const element = document.getElementById(arrivalId ?? "first-new");
    if (!list.current!.firstElementChild?.contains(element)) element?.scrollIntoView();
  }, [arrivalId]);

  // A token covers all earlier posts. So after a link that leads past unread ones, nothing is
  // reported until the reader has gone back to the first of them.
  const [hasSkipped, setSkipped] = useState(
    () => placeOf(firstNew, page) < nodes.findIndex(({ id }) => id === arrivalId),
  );

  useFurthestShown(list, (id) => {
    const index = nodes.findIndex((post) => post.id === id);
    if (hasSkipped && index >= unreadFrom) {
      const first = document.getElementById(topic.firstNewPost!.id);
      if (!first || first.getBoundingClientRect().top < 0) return false;
      setSkipped(false);
    }
    outbox.add(nodes[index]!.readToken);
    return true;
  });

  const card = (post: Post, isUnread: boolean) => (
    <PostCard
      {...{ post, topic, isUnread, picked, onPick, onQuote }}
      isTarget={post.id === target}
    />
  );
  return (
    <div className="thread" ref={list}>
      {pageInfo.hasPreviousPage && <Earlier label="Earlier posts" load={thread.loadEarlier} />}
      {nodes.map((post, index) => (
        <Fragment key={post.id}>
          {post.id === firstNew?.id && <NewDivider label="New posts" />}
          <div data-item={post.id}>
            {card(post, index >= unreadFrom && !post.viewerDidAuthor && !post.author.isIgnored)}
          </div>
        </Fragment>
      ))}
      {pageInfo.hasNextPage && (
        <Later key={pageInfo.endCursor} label="Later posts" load={thread.loadLater} />
      )}
      {topic.waitingPosts.map((post) => (
        <Fragment key={post.id}>{card(post, false)}</Fragment>
      ))}
      {hasSkipped && topic.firstNewPost && (
        <Link className="button primary skipped" href={paths.topic(topic.id)}>
          <ArrowUp /> Go to your first unread post
        </Link>
      )}
    </div>
  );
}
