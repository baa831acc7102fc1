import { ScrollText } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { useQuery } from "urql";
import { Link } from "wouter";
import { AuthorFields, PageFields } from "../api/fragments";
import { graphql, type ResultOf } from "../api/graphql";
import { count, fullTime } from "../ui/format";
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

/** Where an action's own name does not say it. */
const ACTIONS: Record<string, string> = {
  addGroupMember: "Add to a group",
  banAuthor: "Ban",
  createApiKey: "Make API key",
  createInvitation: "Make invitation",
  deleteAuthorPosts: "Delete all posts",
  finishProviderLogin: "Login by the provider",
  logInWithJwt: "Login by the host",
  rejectPost: "Turn down post",
  rejectTopic: "Turn down topic",
  removeGroupMember: "Take out of a group",
  resolveReport: "Keep reported post",
  revokeApiKey: "Revoke API key",
  setAdmin: "Make admin",
  unbanAuthor: "Lift ban",
  unlinkIdentity: "Unlink a login",
  unsetAdmin: "Take admin right away",
  updateForum: "Edit forum",
  updateGroup: "Edit group",
  updateSite: "Edit site",
};
/** Their `detail` only repeats their name. */
const SWITCHES = ["lockTopic", "pinTopic", "setAdmin"];
const DAY_MS = 24 * 3600 * 1000;

/** "approvePost" becomes "Approve post". */
const inWords = (action: string) =>
  ACTIONS[action] ??
  action
    .replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
    .replace(/^./, (letter) => letter.toUpperCase());

function lengthOf({ ban, createdAt }: Entry) {
  if (!ban?.until) return ban && "without end";
  const days = Math.round((Date.parse(ban.until) - Date.parse(createdAt)) / DAY_MS);
  return `${days ? `for ${count(days, "day")}, ` : ""}until ${fullTime(ban.until)}`;
}

const forumLink = (forum: Entry["forum"]) =>
  forum && <Link href={paths.forum(forum)}>{forum.title}</Link>;

/** A topic that is gone has its title, and no link. */
const topicLink = (topic: Entry["topic"], title: string | null) =>
  title &&
  (topic ? <Link href={paths.topic({ ...topic, title })}>{title}</Link> : <bdi>“{title}”</bdi>);

const labelled = (label: string, part: ReactNode) =>
  part && (
    <>
      {label} {part}
    </>
  );

/** Whom and what it was about, and how. */
function partsOf(entry: Entry): ReactNode[] {
  const { action, author, forum, otherForum, previousTitle, detail } = entry;
  const topic = topicLink(entry.topic, entry.topicTitle);
  const isMerge = action === "mergeTopics";
  return [
    author && <PersonLink author={author} />,
    isMerge && topicLink(null, entry.otherTopicTitle),
    isMerge ? labelled("into", topic) : topic || forumLink(forum),
    action === "splitTopic" && labelled("to", topicLink(entry.otherTopic, entry.otherTopicTitle)),
    labelled("was", topicLink(null, previousTitle)),
    action === "moveTopic" && topic && labelled("from", forumLink(forum)),
    !SWITCHES.includes(action) && detail && <bdi>{detail}</bdi>,
    labelled(action === "deleteForum" ? "its topics went to" : "to", forumLink(otherForum)),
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
          empty={<Empty icon={ScrollText} title="Nothing has been done yet" />}
        >
          {(entry) => (
            <li key={entry.id}>
              <Avatar author={entry.actor} size="small" />
              <div className="row-main">
                <p>
                  <strong>{inWords(entry.exactAction)}</strong>
                  {partsOf(entry).map((part, index) => (
                    <Fragment key={index}> · {part}</Fragment>
                  ))}
                </p>
                <p className="meta">
                  By <PersonLink author={entry.actor} />
                  {entry.apiKeyName && (
                    <>
                      {" "}
                      with the API key <bdi>{entry.apiKeyName}</bdi>
                    </>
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
