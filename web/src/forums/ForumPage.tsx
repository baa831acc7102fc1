import { t } from "@lingui/core/macro";
import type { Forum } from "@readmark/client";
import { MessageSquarePlus, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useSearchParams } from "wouter";
import { useViewer } from "../api/hooks";
import { readmark } from "../api/readmark";
import { useStore } from "../api/store";
import { IgnoreItem, WhyNothingIsNew } from "../reading/ignoring";
import { MarkAllRead } from "../reading/MarkAllRead";
import { useAddress } from "../shell/address";
import { Menu } from "../ui/Menu";
import { Page } from "../ui/Page";
import { PAGE_SIZE, Pager } from "../ui/Pager";
import { paths } from "../ui/paths";
import { Empty, Followed, Missing } from "../ui/states";
import { UnpublishedNotice } from "../writing/Unpublished";
import { ForumList } from "./ForumList";
import { TopicList } from "./TopicList";
import { childrenOf, useForumFlags, useTrail } from "./tree";
import { WatchItem } from "./WatchItem";

export function ForumPage({ id }: { id: string }) {
  const [params] = useSearchParams();
  const [after, before] = [params.get("after"), params.get("before")];
  const list = readmark.topics(id, { pageSize: PAGE_SIZE, after, before });
  const { data } = useStore(list);
  return (
    <Followed store={readmark.forums()}>
      {({ forums }) => {
        const forum = forums.find((one) => one.id === id);
        if (!forum) return <Missing what="forum" />;
        const children = childrenOf(forums, id);
        return (
          <ForumFrame forum={forum} isParent={children.length > 0} token={data?.readAllToken}>
            {children.length > 0 && <ForumList forums={children} />}
            <Followed store={list}>
              {({ nodes, pageInfo }) => (
                <>
                  {nodes.length > 0 && <TopicList topics={nodes} />}
                  {!nodes.length && !children.length && !forum.topicCount && (
                    <Empty icon={MessageSquarePlus} title={t`No topics yet`}>
                      {forum.viewerCanCreateTopic && <p>{t`Yours could be the first.`}</p>}
                    </Empty>
                  )}
                  <Pager pageInfo={pageInfo} bothWays />
                </>
              )}
            </Followed>
          </ForumFrame>
        );
      }}
    </Followed>
  );
}

type FrameProps = { forum: Forum; isParent: boolean; token?: string; children: ReactNode };

function ForumFrame({ forum, isParent, token, children }: FrameProps) {
  const { id } = forum;
  const flags = useForumFlags()(id);
  const { isMember } = useViewer();
  useAddress(paths.forum(forum));
  return (
    <Page
      title={forum.title}
      trail={useTrail(forum.parent?.id)}
      subtitle={forum.description && <bdi>{forum.description}</bdi>}
      actions={
        <>
          {!!flags?.newTopicCount && token && <MarkAllRead token={token} forumId={id} />}
          {forum.viewerCanCreateTopic ? (
            <Link className="button primary" href={paths.newTopic(forum)}>
              <Plus /> {t`New topic`}
            </Link>
          ) : (
            !isMember &&
            !isParent && (
              <Link className="button" href={paths.logIn()}>
                {t`Log in to write`}
              </Link>
            )
          )}
          <Menu label={t`Forum actions`} className="button icon">
            {isMember && <WatchItem forumId={id} />}
            <IgnoreItem kind="forum" target={forum} name={forum.title} />
          </Menu>
        </>
      }
    >
      <WhyNothingIsNew forumId={id} />
      {forum.needsApproval && <UnpublishedNotice forumId={id} />}
      {children}
    </Page>
  );
}
