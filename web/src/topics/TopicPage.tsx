import { Lock } from "lucide-react";
import { useRef, useState } from "react";
import { useQuery } from "urql";
import { Redirect, useLocation, useSearch, useSearchParams } from "wouter";
import type { Post } from "../api/fragments";
import { useTrail } from "../forums/tree";
import { SplitBar } from "../moderation/topicTools";
import { count } from "../ui/format";
import { Page } from "../ui/Page";
import { paths } from "../ui/paths";
import { PersonLink } from "../ui/Person";
import { Failed, Loaded, Loading, Missing } from "../ui/states";
import { Time } from "../ui/Time";
import { toast } from "../ui/toasts";
import { Reply, WhoMayWrite, type ReplyHandle } from "../writing/Reply";
import { TopicQuery, type OpenTopic } from "./operations";
import { PostList } from "./PostList";
import { TopicActions } from "./TopicActions";
import { usePosts } from "./usePosts";

export function TopicPage({ id }: { id: string }) {
  const search = useSearch();
  const target = useSearchParams()[0].get("post");
  const query = useQuery({ query: TopicQuery, variables: { id } });
  const posts = usePosts(id, target);
  return (
    <Loaded query={query}>
      {({ topic }) => {
        if (!topic) return <Missing what="topic" />;
        // It was merged into another.
        if (topic.id !== id)
          return <Redirect to={paths.topic(topic.id) + (search && `?${search}`)} replace />;
        return <TopicView topic={topic} posts={posts} target={target} />;
      }}
    </Loaded>
  );
}

type Props = { topic: OpenTopic; posts: ReturnType<typeof usePosts>; target: string | null };

function TopicView({ topic, posts, target }: Props) {
  const { thread, page, error, firstNew } = posts;
  const [, navigate] = useLocation();
  const reply = useRef<ReplyHandle>(null);
  // The posts that a moderator is picking for a split.
  const [picked, setPicked] = useState<string[]>();

  async function showOwn(post: Post) {
    if (post.isWaiting) return toast("Your post waits for a moderator's approval.");
    // Going to it would pass over posts that are still unread.
    if (topic.isNew)
      return toast("Your reply is posted, after the posts that you have yet to read.");
    if (page?.pageInfo.hasNextPage) return navigate(paths.post(topic.id, post.id));
    await thread.loadLater();
    requestAnimationFrame(() => {
      // On a slow network the writer may have moved on, to a menu or the next reply.
      if (document.activeElement === document.body) document.getElementById(post.id)?.focus();
    });
  }

  return (
    <Page
      title={topic.title}
      trail={useTrail(topic.forum.id)}
      subtitle={
        <>
          Started by <PersonLink author={topic.author} /> · <Time value={topic.createdAt} /> ·{" "}
          {count(Math.max(topic.postCount - 1, 0), "reply", "replies")}
          {topic.isPinned && <span className="badge">Pinned</span>}
          {topic.isLocked && <span className="badge">Locked</span>}
          {topic.isIgnored && <span className="badge">Ignored</span>}
        </>
      }
      actions={
        <TopicActions
          topic={topic}
          onReply={() => reply.current?.open()}
          onSplit={() => setPicked([])}
        />
      }
    >
      {page ? (
        <PostList
          {...{ topic, thread, page, target, firstNew, picked }}
          onPick={setPicked}
          onQuote={(text) => reply.current?.open(text)}
        />
      ) : (
        !error && <Loading />
      )}
      {!!error && <Failed error={error} retry={thread.reload} />}
      {topic.isLocked && (
        <p className="notice">
          <Lock /> This topic is locked. Only moderators can reply.
        </p>
      )}
      {picked ? (
        <SplitBar postIds={picked} onCancel={() => setPicked(undefined)} />
      ) : topic.viewerCanReply ? (
        <Reply topicId={topic.id} onPosted={showOwn} ref={reply} />
      ) : (
        !topic.isLocked && !topic.isWaiting && <WhoMayWrite />
      )}
    </Page>
  );
}
