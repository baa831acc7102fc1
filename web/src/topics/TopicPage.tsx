import { plural, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import type { Thread, ThreadData } from "@readmark/client";
import { Lock } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useLocation, useSearch, useSearchParams } from "wouter";
import { useOnline } from "../api/hooks";
import { readmark } from "../api/readmark";
import { useSession } from "../api/session";
import { useStore } from "../api/store";
import { useTrail } from "../forums/tree";
import { SplitBar } from "../moderation/topicTools";
import { WhyNothingIsNew } from "../reading/ignoring";
import { useAddress } from "../shell/address";
import { servedPage } from "../shell/served";
import { useVisitKey } from "../shell/visits";
import { orErased } from "../ui/names";
import { Page } from "../ui/Page";
import { paths, postIn } from "../ui/paths";
import { PersonLink } from "../ui/Person";
import { Failed, Followed, Loading, Missing } from "../ui/states";
import { Time } from "../ui/Time";
import { toast } from "../ui/toasts";
import { moveDrafts } from "../writing/drafts";
import {
  Reply,
  WAITS_FOR_LINKS,
  type SentPost,
  WhoMayWrite,
  type ReplyHandle,
} from "../writing/Reply";
import { UnsavedEdits, UnsentText } from "../writing/UnsentText";
import { LinkedPost } from "./LinkedPost";
import { savedPlace, servedCursor } from "./place";
import { PostList } from "./PostList";
import { TopicActions } from "./TopicActions";

export function TopicPage({ id }: { id: string }) {
  const target = postIn(useSearchParams()[0]);
  const visit = useVisitKey();
  const at = savedPlace(visit)?.id ?? target;
  const thread = readmark.thread(id, { at, after: servedCursor(visit), key: visit });
  const forums = useStore(readmark.forums());
  useStore(thread);
  // The served page has its trail, which would vanish and come back.
  if (servedPage() && !forums.data && !forums.error) return <Loading />;
  return (
    <Followed store={thread} missing={<GoneTopic id={id} target={target} />}>
      {(data) =>
        data.topic.id === id ? (
          <TopicView key={visit} {...{ thread, data, visit, target }} />
        ) : (
          <MergedTopic id={id} intoId={data.topic.id} />
        )
      }
    </Followed>
  );
}

const isPostId = (target: string | null): target is string =>
  !!target && target !== "first" && target !== "last";

function GoneTopic({ id, target }: { id: string; target: string | null }) {
  return (
    <div className="page">
      {isPostId(target) && <LinkedPost postId={target} topicId={id} />}
      <Missing what="topic" />
      <UnsavedEdits topicId={id} shown={[]} />
      <UnsentText place={id} label={t`Your reply`} />
    </div>
  );
}

function MergedTopic({ id, intoId }: { id: string; intoId: string }) {
  const { viewer } = useSession();
  const [, navigate] = useLocation();
  const search = useSearch();
  useEffect(() => {
    moveDrafts(viewer, id, intoId);
    navigate(paths.topic({ id: intoId }) + (search && `?${search}`), { replace: true });
  }, [viewer, id, intoId, search, navigate]);
  return null;
}

type Props = { thread: Thread; data: ThreadData; visit: string; target: string | null };

function TopicView({ thread, data, visit, target }: Props) {
  const { topic, nodes, pageInfo } = data;
  const { error } = useStore(thread);
  const isOnline = useOnline();
  const [, navigate] = useLocation();
  const reply = useRef<ReplyHandle>(null);
  // The posts that a moderator is picking for a split.
  const [picked, setPicked] = useState<string[]>();
  const shown = [...nodes, ...topic.waitingPosts];
  useAddress(paths.topic(topic));

  const [ownId, setOwnId] = useState<string>();
  const hasOwn = nodes.some(({ id }) => id === ownId);
  useEffect(() => {
    // On a slow network the writer may have moved on, to a menu or the next reply.
    if (hasOwn && document.activeElement === document.body)
      document.getElementById(ownId!)?.focus();
  }, [hasOwn, ownId]);

  function showOwn(post: SentPost) {
    if (post.isWaiting) {
      void thread.refresh();
      toast(
        post.waitsForLinks ? t(WAITS_FOR_LINKS) : t`Your post waits for a moderator's approval.`,
      );
    } else if (topic.newPostCount) {
      // Going to it would pass over posts that are still unread.
      toast(t`Your reply is posted, after the posts that you have yet to read.`);
    } else if (pageInfo.hasNextPage) navigate(paths.post(topic, post.id));
    else setOwnId(post.id);
  }

  return (
    <Page
      title={orErased(topic.title)}
      trail={useTrail(topic.forum.id)}
      subtitle={
        <>
          <Trans>
            Started by <PersonLink author={topic.author} />
          </Trans>{" "}
          · <Time value={topic.createdAt} /> ·{" "}
          {plural(Math.max(topic.postCount - 1, 0), { one: "# reply", other: "# replies" })}
          {topic.isPinned && <span className="badge">{t`Pinned`}</span>}
          {topic.isLocked && <span className="badge">{t`Locked`}</span>}
          {topic.isIgnored && <span className="badge">{t`Ignored`}</span>}
        </>
      }
      actions={
        <TopicActions
          thread={thread}
          topic={topic}
          onReply={() => reply.current?.open()}
          onSplit={() => setPicked([])}
        />
      }
    >
      <WhyNothingIsNew forumId={topic.forum.id} topic={topic} />
      {isPostId(target) && !shown.some(({ id }) => id === target) && (
        <LinkedPost postId={target} topicId={topic.id} />
      )}
      <PostList
        {...{ thread, data, visit, target, picked }}
        onPick={setPicked}
        onQuote={(text) => reply.current?.open(text)}
      />
      {error && isOnline && <Failed error={error} retry={thread.refresh} />}
      {topic.isLocked && (
        <p className="notice">
          <Lock /> {t`This topic is locked. Only moderators can reply.`}
        </p>
      )}
      <UnsavedEdits topicId={topic.id} shown={shown} />
      {picked ? (
        <SplitBar postIds={picked} onCancel={() => setPicked(undefined)} />
      ) : topic.viewerCanReply ? (
        <Reply topicId={topic.id} onPosted={showOwn} ref={reply} />
      ) : (
        <>
          {!topic.isLocked && !topic.isWaiting && <WhoMayWrite />}
          <UnsentText place={topic.id} label={t`Your reply`} />
        </>
      )}
    </Page>
  );
}
