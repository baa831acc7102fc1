import { msg, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { AtSign, Bell, MessageSquarePlus, Reply, Shield } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { AuthorFields, PageFields, type Author } from "../api/fragments";
import { graphql } from "../api/graphql";
import { always, useLiveQuery } from "../api/hooks";
import { useSession } from "../api/session";
import { Action } from "../ui/Action";
import { Page } from "../ui/Page";
import { PagedList } from "../ui/PagedList";
import { useAfter } from "../ui/Pager";
import { paths } from "../ui/paths";
import { PersonLink } from "../ui/Person";
import { Empty, Loaded } from "../ui/states";
import { Time } from "../ui/Time";
import { OwnText, Removed } from "../writing/Unpublished";

const Notifications = graphql(
  `
    query Notifications($after: String) {
      viewer {
        id
        notifications(after: $after) {
          nodes {
            id
            kind
            createdAt
            topicTitle
            deletedPost {
              ...Removed
            }
            topic {
              id
              title
            }
            post {
              id
              author {
                ...AuthorFields
              }
            }
          }
          pageInfo {
            ...PageFields
          }
        }
      }
    }
  `,
  [AuthorFields, Removed, PageFields],
);
const Dismiss = graphql(`
  mutation Dismiss($id: ID!) {
    dismissNotification(input: { notificationId: $id }) {
      viewer {
        id
      }
    }
  }
`);

const WHAT_HAPPENED = {
  MENTION: msg`A moderator mentioned you`,
  REPLY: msg`A moderator replied`,
  NEW_TOPIC: msg`A moderator opened this topic`,
  APPROVED: msg`A moderator approved your post`,
  REJECTED: msg`A moderator turned your post down`,
  DELETED: msg`A moderator deleted your post`,
  RESTORED: msg`A moderator restored your post`,
  EDITED: msg`A moderator edited your post`,
  MOVED: msg`A moderator moved your post`,
  RENAMED: msg`A moderator renamed your topic`,
  LOCKED: msg`A moderator locked your topic`,
  UNLOCKED: msg`A moderator unlocked your topic`,
};

function WhatHappened({ kind, author }: { kind: keyof typeof WHAT_HAPPENED; author?: Author }) {
  if (author && kind === "MENTION")
    return (
      <Trans>
        <PersonLink author={author} /> mentioned you
      </Trans>
    );
  if (author && kind === "REPLY")
    return (
      <Trans>
        <PersonLink author={author} /> replied
      </Trans>
    );
  if (author && kind === "NEW_TOPIC")
    return (
      <Trans>
        <PersonLink author={author} /> opened this topic
      </Trans>
    );
  return t(WHAT_HAPPENED[kind]);
}

/** The other kinds are a moderator's decisions. */
const ICONS: Record<string, ReactNode> = {
  MENTION: <AtSign />,
  REPLY: <Reply />,
  NEW_TOPIC: <MessageSquarePlus />,
};

export function NotificationsPage() {
  const { mutate, refetchAll } = useSession();
  const query = useLiveQuery({ query: Notifications, variables: { after: useAfter() } }, always);
  return (
    <Page
      title={t`Notifications`}
      subtitle={t`Each one clears when you read its post or dismiss it.`}
    >
      <Loaded query={query}>
        {({ viewer: { notifications } }) => (
          <PagedList
            page={notifications}
            empty={
              <Empty icon={Bell} title={t`No notifications`}>
                <p>{t`Mentions, news of what you watch, and moderators' decisions appear here.`}</p>
              </Empty>
            }
          >
            {({ id, kind, createdAt, topicTitle, topic, post, deletedPost }) => (
              <li key={id} data-new>
                <span className="forum-icon">{ICONS[kind] ?? <Shield />}</span>
                <div className="row-main">
                  <h2 className="row-title" dir="auto">
                    {topic ? (
                      <Link
                        className="row-link"
                        href={post ? paths.post(topic, post.id) : paths.topic(topic)}
                      >
                        {topicTitle}
                      </Link>
                    ) : (
                      topicTitle
                    )}
                  </h2>
                  <p className="meta">
                    <WhatHappened kind={kind} author={post?.author} /> · <Time value={createdAt} />
                  </p>
                  {deletedPost && <OwnText post={deletedPost} />}
                </div>
                <Action run={() => mutate(Dismiss, { id }).then(refetchAll)}>{t`Dismiss`}</Action>
              </li>
            )}
          </PagedList>
        )}
      </Loaded>
    </Page>
  );
}
