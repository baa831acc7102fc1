import { EyeOff, MessagesSquare } from "lucide-react";
import { Link } from "wouter";
import { AuthorFields } from "../api/fragments";
import { graphql, type ResultOf } from "../api/graphql";
import { ForumBadges } from "../reading/Badge";
import { count } from "../ui/format";
import { paths } from "../ui/paths";
import { Avatar, PersonLink } from "../ui/Person";
import { Time } from "../ui/Time";
import { useForumFlags } from "./tree";

export const ForumRow = graphql(
  `
    fragment ForumRow on Forum {
      id
      title
      description
      topicCount
      isIgnored
      children {
        id
        title
      }
      latestTopic {
        id
        title
        lastPostAt
        lastPostAuthor {
          ...AuthorFields
        }
      }
    }
  `,
  [AuthorFields],
);

export function ForumList({ forums }: { forums: ResultOf<typeof ForumRow>[] }) {
  const flagsOf = useForumFlags();
  return (
    <ul className="card rows">
      {forums.map(({ id, title, description, topicCount, isIgnored, children, latestTopic }) => (
        <li key={id} className="forum-row" data-new={flagsOf(id)?.isNew}>
          <span className="forum-icon">{isIgnored ? <EyeOff /> : <MessagesSquare />}</span>
          <div className="row-main">
            <h2 className="row-title">
              <Link className="row-link" href={paths.forum(id)} dir="auto">
                {title}
              </Link>
              <ForumBadges flags={flagsOf(id)} />
              {isIgnored && <span className="badge">Ignored</span>}
            </h2>
            {description && (
              <p className="description snippet" dir="auto">
                {description}
              </p>
            )}
            {children.length > 0 && (
              <p className="chips">
                {children.map((child) => (
                  <Link key={child.id} className="chip" href={paths.forum(child.id)}>
                    {child.title} <ForumBadges flags={flagsOf(child.id)} />
                  </Link>
                ))}
              </p>
            )}
          </div>
          {topicCount > 0 && <span className="meta topic-count">{count(topicCount, "topic")}</span>}
          {latestTopic && (
            <div className="latest">
              <Avatar author={latestTopic.lastPostAuthor} size="small" />
              <div>
                <Link className="latest-title" href={paths.topic(latestTopic.id)} dir="auto">
                  {latestTopic.title}
                </Link>
                <p className="meta">
                  <PersonLink author={latestTopic.lastPostAuthor} /> ·{" "}
                  <Time value={latestTopic.lastPostAt} />
                </p>
              </div>
            </div>
          )}
        </li>
      ))}
    </ul>
  );
}
