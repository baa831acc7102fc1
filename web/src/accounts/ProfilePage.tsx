import { msg, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { Mail, MessageSquare, Search } from "lucide-react";
import { useQuery } from "urql";
import { Link, useParams } from "wouter";
import { AuthorFields, PageFields, PostInContext } from "../api/fragments";
import { graphql } from "../api/graphql";
import { useViewer } from "../api/hooks";
import { AddressOf, PersonTools, Standing, StandingBadges } from "../moderation/personTools";
import { IgnoreItem } from "../reading/ignoring";
import { PostExcerpt } from "../topics/PostExcerpt";
import { Menu } from "../ui/Menu";
import { nameOf } from "../ui/names";
import { Page } from "../ui/Page";
import { Pager, useAfter } from "../ui/Pager";
import { Avatar } from "../ui/Person";
import { plainText } from "../ui/Prose";
import { Empty, Loaded, Missing } from "../ui/states";
import { Time } from "../ui/Time";

const Profile = graphql(
  `
    query Profile($id: ID!, $after: String) {
      node(id: $id) {
        __typename
        id
        ... on Author {
          ...AuthorFields
          ...Standing
          about
          joinedAt
          posts(after: $after) {
            nodes {
              ...PostInContext
              bodyHtml
            }
            pageInfo {
              ...PageFields
            }
          }
        }
      }
    }
  `,
  [AuthorFields, Standing, PostInContext, PageFields],
);

const KINDS = {
  MEMBER: msg`Member`,
  GUEST: msg`Guest`,
  IMPORTED: msg`Imported from another forum`,
  ERASED: msg`Former member`,
};

export function ProfilePage() {
  const { id } = useParams<{ id: string }>();
  const viewer = useViewer();
  const query = useQuery({ query: Profile, variables: { id, after: useAfter() } });
  const isOther = viewer.author?.id !== id;
  return (
    <Loaded query={query}>
      {({ node: author }) =>
        author?.__typename === "Author" ? (
          <Page
            title={nameOf(author)}
            picture={<Avatar author={author} size="large" />}
            subtitle={
              <>
                {t(KINDS[author.kind])}
                {author.joinedAt && (
                  <>
                    {" "}
                    ·{" "}
                    <Trans>
                      joined <Time value={author.joinedAt} />
                    </Trans>
                    <AddressOf author={author} />
                  </>
                )}
                {author.isIgnored && <span className="badge">{t`Ignored`}</span>}
                <StandingBadges author={author} />
              </>
            }
            actions={
              <>
                {isOther && viewer.isMember && author.kind === "MEMBER" && (
                  <Link
                    className="button primary"
                    href={`/messages/new?to=${encodeURIComponent(author.name)}`}
                  >
                    <Mail /> {t`Message`}
                  </Link>
                )}
                <Menu label={t`Actions for this person`} className="button icon">
                  <Link href={`/search?author=${id}`}>
                    <Search /> {t`Search these posts`}
                  </Link>
                  {isOther && <IgnoreItem kind="person" target={author} name={nameOf(author)} />}
                  {isOther && <PersonTools author={author} />}
                </Menu>
              </>
            }
          >
            {author.about && (
              <p className="card padded plain" dir="auto">
                {author.about}
              </p>
            )}
            {author.posts.nodes.length ? (
              <ul className="card rows">
                {author.posts.nodes.map((post) => (
                  <PostExcerpt key={post.id} post={post}>
                    <p className="snippet" dir="auto">
                      {plainText(post.bodyHtml)}
                    </p>
                  </PostExcerpt>
                ))}
              </ul>
            ) : (
              <Empty icon={MessageSquare} title={t`No posts to show`} />
            )}
            <Pager pageInfo={author.posts.pageInfo} />
          </Page>
        ) : (
          <Missing what="person" />
        )
      }
    </Loaded>
  );
}
