import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { CheckCheck, Flag, Trash2, Undo2 } from "lucide-react";
import { useQuery } from "urql";
import { AuthorFields, PageFields, PostInContext, type Author } from "../api/fragments";
import { graphql } from "../api/graphql";
import { always, useLiveQuery, useViewer } from "../api/hooks";
import { useSession } from "../api/session";
import { isolated } from "../language/direction";
import { PostExcerpt } from "../topics/PostExcerpt";
import { Action } from "../ui/Action";
import { openDialog } from "../ui/Dialog";
import { PagedList } from "../ui/PagedList";
import { useAfter } from "../ui/Pager";
import { PersonLink } from "../ui/Person";
import { Prose } from "../ui/Prose";
import { Empty, Loaded } from "../ui/states";
import { Time } from "../ui/Time";
import { MessageReports, ReportedMessage } from "./MessageReports";
import { BanAuthorButton, Standing } from "./personTools";
import { ApproveButton, TurnDownDialog, usePostActions } from "./postActions";

const Queued = graphql(
  `
    fragment Queued on Post {
      ...PostInContext
      bodyHtml
      version
      opensTopic
      viewerCanRestore
    }
  `,
  [PostInContext],
);
const Waiting = graphql(
  `
    query Waiting($after: String) {
      waitingPosts(after: $after) {
        nodes {
          ...Queued
        }
        pageInfo {
          ...PageFields
        }
      }
    }
  `,
  [Queued, PageFields],
);
const Deleted = graphql(
  `
    query Deleted($after: String) {
      deletedPosts(after: $after) {
        nodes {
          ...Queued
          deletion {
            at
            reason
            by {
              ...AuthorFields
            }
          }
        }
        pageInfo {
          ...PageFields
        }
      }
    }
  `,
  [Queued, AuthorFields, PageFields],
);
const Open = graphql(
  `
    query Reports($after: String, $isStaff: Boolean!) {
      messageReports @include(if: $isStaff) {
        nodes {
          ...ReportedMessage
        }
      }
      reports(after: $after) {
        nodes {
          id
          reason
          createdAt
          reporter {
            ...AuthorFields
          }
          post {
            ...Queued
            author {
              ...Standing
            }
          }
        }
        pageInfo {
          ...PageFields
        }
      }
    }
  `,
  [Queued, AuthorFields, Standing, PageFields, ReportedMessage],
);
const Resolve = graphql(`
  mutation Resolve($id: ID!) {
    resolveReport(input: { reportId: $id }) {
      deletedId
    }
  }
`);

export function WaitingPosts() {
  const query = useLiveQuery({ query: Waiting, variables: { after: useAfter() } }, always);
  return (
    <Loaded query={query}>
      {({ waitingPosts }) => (
        <PagedList
          page={waitingPosts}
          empty={<Empty icon={CheckCheck} title={t`No post waits for approval`} />}
        >
          {(post) => (
            <PostExcerpt
              key={post.id}
              post={post}
              actions={
                <>
                  <ApproveButton post={post} />
                  <button
                    className="button danger"
                    onClick={() => openDialog(<TurnDownDialog post={post} />)}
                  >
                    {t`Turn down`}
                  </button>
                </>
              }
            >
              <Prose html={post.bodyHtml} />
            </PostExcerpt>
          )}
        </PagedList>
      )}
    </Loaded>
  );
}

export function Reports() {
  const { mutate, refetchAll } = useSession();
  const variables = { after: useAfter(), isStaff: useViewer().isStaff };
  const query = useLiveQuery({ query: Open, variables }, always);
  const { remove } = usePostActions();
  return (
    <Loaded query={query}>
      {({ reports, messageReports }) => (
        <>
          <MessageReports reports={messageReports?.nodes ?? []} />
          <PagedList
            page={reports}
            empty={
              !messageReports?.nodes.length && <Empty icon={Flag} title={t`No open reports`} />
            }
          >
            {({ id, post, reporter, reason, createdAt }) => (
              <PostExcerpt
                key={id}
                post={post}
                actions={
                  <>
                    <Action run={() => mutate(Resolve, { id }).then(refetchAll)}>
                      {t`Keep the post`}
                    </Action>
                    <Action
                      className="button danger"
                      run={() => remove(post, post.opensTopic ? "topic" : "post")}
                    >
                      {post.opensTopic ? t`Delete the topic` : t`Delete the post`}
                    </Action>
                    <BanAuthorButton author={post.author} />
                  </>
                }
              >
                <Prose html={post.bodyHtml} />
                <p className="notice plain">
                  <Flag /> <PersonLink author={reporter} />, <Time value={createdAt} />:{" "}
                  <bdi>{reason}</bdi>
                </p>
              </PostExcerpt>
            )}
          </PagedList>
        </>
      )}
    </Loaded>
  );
}

function DeletedBy({ by, isTopic }: { by: Author | null; isTopic: boolean }) {
  if (!by) return isTopic ? t`Topic deleted` : t`Deleted`;
  return isTopic ? (
    <Trans>
      Topic deleted by <PersonLink author={by} />
    </Trans>
  ) : (
    <Trans>
      Deleted by <PersonLink author={by} />
    </Trans>
  );
}

export function DeletedPosts() {
  const query = useQuery({ query: Deleted, variables: { after: useAfter() } });
  const { restore } = usePostActions();
  return (
    <Loaded query={query}>
      {({ deletedPosts }) => (
        <PagedList
          page={deletedPosts}
          empty={<Empty icon={Trash2} title={t`Nothing is deleted`} />}
        >
          {(post) => (
            <PostExcerpt
              key={post.id}
              post={post}
              actions={
                post.viewerCanRestore && (
                  <Action run={() => restore(post.id)}>
                    <Undo2 /> {t`Restore`}
                  </Action>
                )
              }
            >
              <Prose html={post.bodyHtml} />
              {post.deletion && (
                <p className="notice plain">
                  <Trash2 /> <DeletedBy by={post.deletion.by} isTopic={post.opensTopic} />,{" "}
                  <Time value={post.deletion.at} />
                  {post.deletion.reason && `: ${isolated(post.deletion.reason)}`}
                </p>
              )}
            </PostExcerpt>
          )}
        </PagedList>
      )}
    </Loaded>
  );
}
