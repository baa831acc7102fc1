import { ScrollText } from "lucide-react";
import { useQuery } from "urql";
import { Link } from "wouter";
import { AuthorFields, PageFields } from "../api/fragments";
import { graphql } from "../api/graphql";
import { PagedList } from "../ui/PagedList";
import { useAfter } from "../ui/Pager";
import { paths } from "../ui/paths";
import { Avatar, PersonLink } from "../ui/Person";
import { Empty, Loaded } from "../ui/states";
import { Time } from "../ui/Time";

const Log = graphql(
  `
    query AuditLog($after: String) {
      auditLog(after: $after) {
        nodes {
          id
          action
          detail
          createdAt
          actor {
            ...AuthorFields
          }
          author {
            ...AuthorFields
          }
          forum {
            id
            title
          }
          topic {
            id
            title
          }
        }
        pageInfo {
          ...PageFields
        }
      }
    }
  `,
  [AuthorFields, PageFields],
);

/** "approvePost" becomes "Approve post". */
const inWords = (action: string) =>
  action
    .replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
    .replace(/^./, (letter) => letter.toUpperCase());

export function AuditLog() {
  const query = useQuery({ query: Log, variables: { after: useAfter() } });
  return (
    <Loaded query={query}>
      {({ auditLog }) => (
        <PagedList
          page={auditLog}
          empty={<Empty icon={ScrollText} title="Nothing has been done yet" />}
        >
          {({ id, action, detail, createdAt, actor, author, forum, topic }) => (
            <li key={id}>
              <Avatar author={actor} size="small" />
              <div className="row-main">
                <p>
                  <strong>{inWords(action)}</strong>
                  {author && (
                    <>
                      {" "}
                      · <PersonLink author={author} />
                    </>
                  )}
                  {topic ? (
                    <>
                      {" "}
                      · <Link href={paths.topic(topic.id)}>{topic.title}</Link>
                    </>
                  ) : (
                    forum && (
                      <>
                        {" "}
                        · <Link href={paths.forum(forum.id)}>{forum.title}</Link>
                      </>
                    )
                  )}
                  {detail && (
                    <>
                      {" "}
                      · <bdi>{detail}</bdi>
                    </>
                  )}
                </p>
                <p className="meta">
                  By <PersonLink author={actor} /> · <Time value={createdAt} />
                </p>
              </div>
            </li>
          )}
        </PagedList>
      )}
    </Loaded>
  );
}
