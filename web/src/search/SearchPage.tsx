import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { Search, SearchX } from "lucide-react";
import { useQuery } from "urql";
import { Link, useLocation, useSearchParams } from "wouter";
import { fieldOf, messageOf } from "../api/errors";
import { PageFields, PostInContext } from "../api/fragments";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { ForumSelect } from "../forums/ForumSelect";
import { PostExcerpt } from "../topics/PostExcerpt";
import { Checkbox, Field, Form, SelectField, type Values } from "../ui/Form";
import { nameOf } from "../ui/names";
import { Page } from "../ui/Page";
import { PagedList } from "../ui/PagedList";
import { useAfter } from "../ui/Pager";
import { Empty, Loaded } from "../ui/states";
import { Verbatim } from "../ui/Verbatim";

const Results = graphql(
  `
    query Search(
      $words: String!
      $after: String
      $forumId: ID
      $authorId: ID
      $onlyNew: Boolean!
      $orderBy: SearchOrder!
    ) {
      search(
        query: $words
        after: $after
        forumId: $forumId
        authorId: $authorId
        onlyNew: $onlyNew
        orderBy: $orderBy
      ) {
        nodes {
          ...PostInContext
          isNew
          snippetHtml
        }
        pageInfo {
          ...PageFields
        }
      }
    }
  `,
  [PostInContext, PageFields],
);
const AuthorName = graphql(`
  query AuthorName($id: ID!) {
    node(id: $id) {
      __typename
      id
      ... on Author {
        name
      }
    }
  }
`);

function address(filters: Record<string, string | null>) {
  const given = Object.entries(filters).filter(([, value]) => value) as [string, string][];
  return `/search?${new URLSearchParams(given)}`;
}

const ORDERS = new Map<string | null, "NEWEST" | "OLDEST">([
  ["newest", "NEWEST"],
  ["oldest", "OLDEST"],
]);

function Tips() {
  return (
    <p className="search-tips">
      <Trans>
        Put <code>"a phrase"</code> in quotes, leave a word out with <code>-word</code>, or give
        only its start with <code>print*</code>.
      </Trans>
    </p>
  );
}

export function SearchPage() {
  const { fetch } = useSession();
  const [, navigate] = useLocation();
  const [params] = useSearchParams();
  const [q, forum, author] = [params.get("q") ?? "", params.get("forum"), params.get("author")];
  const shown = { q, forum, author, order: params.get("order"), new: params.get("new") };
  const variables = {
    words: q,
    forumId: forum,
    authorId: author,
    onlyNew: !!shown.new,
    orderBy: ORDERS.get(shown.order) ?? ("RELEVANCE" as const),
    after: useAfter(),
  };
  const query = useQuery({ query: Results, variables, pause: !q });
  const [{ error }] = query;
  const [{ data: named }] = useQuery({
    query: AuthorName,
    variables: { id: author! },
    pause: !author,
  });
  function search({ text }: Values) {
    const wanted = address({
      q: text("q").trim(),
      forum: text("forum"),
      author,
      order: text("order"),
      new: text("new"),
    });
    const isOnShow = q && !variables.after && wanted === address(shown);
    return isOnShow ? fetch(Results, variables) : navigate(wanted);
  }

  return (
    <Page
      title={t`Search`}
      subtitle={
        named?.node?.__typename === "Author" && (
          <>
            <Trans>
              Only posts by <Verbatim text={nameOf(named.node)} />
            </Trans>{" "}
            · <Link href={address({ ...shown, author: null })}>{t`Search everyone's`}</Link>
          </>
        )
      }
    >
      <Form
        className="inline"
        submit={t({ message: "Search", context: "the button that sends the form" })}
        onSubmit={search}
      >
        <Field
          label={t`Words`}
          name="q"
          type="search"
          required
          maxLength={200}
          autoFocus={!q}
          defaultValue={q}
        />
        <ForumSelect label={t`In`} name="forum" none={t`All forums`} defaultValue={forum ?? ""} />
        <SelectField label={t`Order`} name="order" defaultValue={shown.order ?? ""}>
          <option value="">{t`Best match`}</option>
          <option value="newest">{t`Newest first`}</option>
          <option value="oldest">{t`Oldest first`}</option>
        </SelectField>
        <Checkbox
          label={t`Only new posts`}
          name="new"
          value="1"
          defaultChecked={variables.onlyNew}
        />
      </Form>
      {q && fieldOf(error) === "query" ? (
        <>
          <p className="notice error" role="alert">
            {messageOf(error)}
          </p>
          <Tips />
        </>
      ) : q ? (
        <Loaded query={query}>
          {({ search: results }) => (
            <PagedList
              page={results}
              empty={
                <Empty icon={SearchX} title={t`Nothing found`}>
                  {variables.onlyNew ? (
                    <p>
                      {t`No post that is new to you matches.`}{" "}
                      <Link href={address({ ...shown, new: null })}>{t`Search all posts`}</Link>
                    </p>
                  ) : (
                    <p>{t`No post has all of those words. Try fewer.`}</p>
                  )}
                  <Tips />
                </Empty>
              }
            >
              {(post) => (
                <PostExcerpt key={post.id} post={post} isNew={post.isNew}>
                  {/* The server escapes the text, and adds only <mark>. */}
                  <p
                    className="snippet"
                    dir="auto"
                    dangerouslySetInnerHTML={{ __html: post.snippetHtml ?? "" }}
                  />
                </PostExcerpt>
              )}
            </PagedList>
          )}
        </Loaded>
      ) : (
        <Empty icon={Search} title={t`Search titles and posts`}>
          <p>{t`You get the posts that have all of your words, in any of their forms.`}</p>
          <Tips />
        </Empty>
      )}
    </Page>
  );
}
