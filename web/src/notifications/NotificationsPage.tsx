import { AtSign, Bell, MessageSquarePlus, Reply, Shield } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { AuthorFields, PageFields } from "../api/fragments";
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
  MENTION: "mentioned you",
  REPLY: "replied",
  NEW_TOPIC: "opened this topic",
  APPROVED: "approved your post",
  REJECTED: "turned your post down",
  DELETED: "deleted your post",
  RESTORED: "restored your post",
  EDITED: "edited your post",
  MOVED: "moved your post",
  RENAMED: "renamed your topic",
  LOCKED: "locked your topic",
  UNLOCKED: "unlocked your topic",
};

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
    <Page title="Notifications" subtitle="Each one clears when you read its post or dismiss it.">
      <Loaded query={query}>
        {({ viewer: { notifications } }) => (
          <PagedList
            page={notifications}
            empty={
              <Empty icon={Bell} title="No notifications">
                <p>Mentions, news of what you watch, and moderators' decisions appear here.</p>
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
                    {post && kind in ICONS ? <PersonLink author={post.author} /> : "A moderator"}{" "}
                    {WHAT_HAPPENED[kind]} · <Time value={createdAt} />
                  </p>
                  {deletedPost && <OwnText post={deletedPost} />}
                </div>
                <Action run={() => mutate(Dismiss, { id }).then(refetchAll)}>Dismiss</Action>
              </li>
            )}
          </PagedList>
        )}
      </Loaded>
    </Page>
  );
}
