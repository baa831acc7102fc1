import { plural, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { CheckCheck } from "lucide-react";
import { Link } from "wouter";
import { PageFields, PostInContext } from "../api/fragments";
import { graphql, type ResultOf } from "../api/graphql";
import { always, useLiveQuery, useViewer } from "../api/hooks";
import { PostExcerpt } from "../topics/PostExcerpt";
import { Page } from "../ui/Page";
import { PagedList } from "../ui/PagedList";
import { useAfter } from "../ui/Pager";
import { Empty, Loaded } from "../ui/states";
import { Verbatim } from "../ui/Verbatim";

export const Removed = graphql(`
  fragment Removed on Post {
    id
    body
    deletion {
      reason
    }
  }
`);
const Unpublished = graphql(
  `
    query Unpublished($after: String) {
      viewer {
        id
        unpublishedPosts(after: $after) {
          nodes {
            ...PostInContext
            ...Removed
          }
          pageInfo {
            ...PageFields
          }
        }
      }
    }
  `,
  [PostInContext, Removed, PageFields],
);
const Places = graphql(`
  query UnpublishedPlaces {
    viewer {
      id
      unpublishedPosts(first: 100) {
        nodes {
          id
          isWaiting
          topic {
            id
            forum {
              id
            }
          }
        }
      }
    }
  }
`);

/** For its author: the text as it was typed, so that it can be copied, and why it went. */
export function OwnText({ post }: { post: ResultOf<typeof Removed> }) {
  return (
    <>
      <p className="plain own-text" dir="auto" tabIndex={0}>
        {post.body}
      </p>
      {post.deletion?.reason && (
        <p className="notice plain">
          <Trans>
            The reason given: <Verbatim text={post.deletion.reason} />
          </Trans>
        </p>
      )}
    </>
  );
}

export function UnpublishedPage() {
  const query = useLiveQuery({ query: Unpublished, variables: { after: useAfter() } }, always);
  return (
    <Page title={t`Your unpublished posts`} subtitle={t`Only you and the moderators see these.`}>
      <Loaded query={query}>
        {({ viewer }) => (
          <PagedList
            page={viewer.unpublishedPosts}
            empty={<Empty icon={CheckCheck} title={t`None waits, and none was turned down`} />}
          >
            {(post) => (
              <PostExcerpt key={post.id} post={post}>
                <p>
                  {post.isDeleted ? (
                    <span className="badge bad">{t`Turned down`}</span>
                  ) : (
                    <span className="badge">{t`Waits for approval`}</span>
                  )}
                </p>
                <OwnText post={post} />
              </PostExcerpt>
            )}
          </PagedList>
        )}
      </Loaded>
    </Page>
  );
}

/** For a forum that needs approval, whose list shows none of them. */
export function UnpublishedNotice({ forumId }: { forumId: string }) {
  const [{ data }] = useLiveQuery({ query: Places, pause: !useViewer().author }, always);
  const posts = data?.viewer.unpublishedPosts.nodes ?? [];
  const waiting = posts.filter((post) => post.isWaiting && post.topic.forum.id === forumId).length;
  return (
    waiting > 0 && (
      <p className="notice">
        <Link href="/unpublished">
          {plural(waiting, {
            one: "# post of yours waits for approval",
            other: "# posts of yours wait for approval",
          })}
        </Link>
      </p>
    )
  );
}
