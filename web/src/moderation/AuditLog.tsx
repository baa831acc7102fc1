import { plural, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { ScrollText } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { useQuery } from "urql";
import { Link } from "wouter";
import { AuthorFields, PageFields } from "../api/fragments";
import { graphql, type ResultOf } from "../api/graphql";
import { fullTime } from "../ui/format";
import { PagedList } from "../ui/PagedList";
import { useAfter } from "../ui/Pager";
import { paths } from "../ui/paths";
import { Avatar, PersonLink } from "../ui/Person";
import { Empty, Loaded } from "../ui/states";
import { Time } from "../ui/Time";
import { Verbatim } from "../ui/Verbatim";
import { actionName } from "./actionNames";
import { wordDetail } from "./auditDetails";

const Log = graphql(
  `
    query AuditLog($after: String) {
      auditLog(after: $after) {
        nodes {
          id
          action
          exactAction
          detail
          apiKeyName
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
          otherForum {
            id
            title
          }
          topic {
            id
          }
          topicTitle
          previousTitle
          otherTopic {
            id
          }
          otherTopicTitle
          ban {
            until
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

type Entry = ResultOf<typeof Log>["auditLog"]["nodes"][number];

const DAY_MS = 24 * 3600 * 1000;

function lengthOf({ ban, createdAt }: Entry) {
  if (!ban?.until) return ban && t`without end`;
  const days = Math.round((Date.parse(ban.until) - Date.parse(createdAt)) / DAY_MS);
  const end = fullTime(ban.until);
  return days
    ? plural(days, { one: `for # day, until ${end}`, other: `for # days, until ${end}` })
    : t`until ${end}`;
}

const ForumLink = ({ forum }: { forum: NonNullable<Entry["forum"]> }) => (
  <Link href={paths.forum(forum)}>{forum.title}</Link>
);

/** A topic that is gone has its title, and no link. */
const TopicLink = ({ topic, title }: { topic?: Entry["topic"]; title: string }) =>
  topic ? <Link href={paths.topic({ ...topic, title })}>{title}</Link> : <bdi>{t`“${title}”`}</bdi>;

/** Whom and what it was about, and how. */
function partsOf(entry: Entry): ReactNode[] {
  const { action, author, forum, otherForum, previousTitle } = entry;
  const { topic, topicTitle, otherTopic, otherTopicTitle } = entry;
  const detail = wordDetail(action, entry.detail);
  const isMerge = action === "mergeTopics";
  return [
    author && <PersonLink author={author} />,
    isMerge && otherTopicTitle && <TopicLink title={otherTopicTitle} />,
    isMerge && topicTitle && (
      <Trans>
        into <TopicLink topic={topic} title={topicTitle} />
      </Trans>
    ),
    !isMerge && topicTitle && <TopicLink topic={topic} title={topicTitle} />,
    !isMerge && !topicTitle && forum && <ForumLink forum={forum} />,
    action === "splitTopic" && otherTopicTitle && (
      <Trans>
        to <TopicLink topic={otherTopic} title={otherTopicTitle} />
      </Trans>
    ),
    previousTitle && (
      <Trans>
        was <TopicLink title={previousTitle} />
      </Trans>
    ),
    action === "moveTopic" && topicTitle && forum && (
      <Trans>
        from <ForumLink forum={forum} />
      </Trans>
    ),
    detail && <bdi>{detail}</bdi>,
    otherForum &&
      (action === "deleteForum" ? (
        <Trans>
          its topics went to <ForumLink forum={otherForum} />
        </Trans>
      ) : (
        <Trans>
          to <ForumLink forum={otherForum} />
        </Trans>
      )),
    lengthOf(entry),
  ].filter(Boolean);
}

export function AuditLog() {
  const query = useQuery({ query: Log, variables: { after: useAfter() } });
  return (
    <Loaded query={query}>
      {({ auditLog }) => (
        <PagedList
          page={auditLog}
          empty={<Empty icon={ScrollText} title={t`Nothing has been done yet`} />}
        >
          {(entry) => (
            <li key={entry.id}>
              <Avatar author={entry.actor} size="small" />
              <div className="row-main">
                <p>
                  <strong>{actionName(entry.exactAction)}</strong>
                  {partsOf(entry).map((part, index) => (
                    <Fragment key={index}> · {part}</Fragment>
                  ))}
                </p>
                <p className="meta">
                  {entry.apiKeyName ? (
                    <Trans>
                      By <PersonLink author={entry.actor} /> with the API key{" "}
                      <Verbatim text={entry.apiKeyName} />
                    </Trans>
                  ) : (
                    <Trans>
                      By <PersonLink author={entry.actor} />
                    </Trans>
                  )}{" "}
                  · <Time value={entry.createdAt} />
                </p>
              </div>
            </li>
          )}
        </PagedList>
      )}
    </Loaded>
  );
}
