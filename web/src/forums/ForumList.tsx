import { plural, t } from "@lingui/core/macro";
import type { Forum } from "@readmark/client";
import { EyeOff, MessagesSquare } from "lucide-react";
import { Link } from "wouter";
import { ForumBadges } from "../reading/Badge";
import { orErased } from "../ui/names";
import { paths } from "../ui/paths";
import { Avatar, PersonLink } from "../ui/Person";
import { Time } from "../ui/Time";
import { childrenOf, useForumFlags, useForums } from "./tree";

export function ForumList({ forums }: { forums: Forum[] }) {
  const all = useForums();
  const flagsOf = useForumFlags();
  const rows = forums.map((forum) => ({
    ...forum,
    children: childrenOf(all, forum.id),
    // With those of its sub-forums, as its badge counts them.
    topicCount: all
      .filter(({ lineage }) => lineage.some(({ id }) => id === forum.id))
      .reduce((sum, { topicCount }) => sum + topicCount, 0),
  }));
  return (
    <ul className="card rows">
      {rows.map(({ id, title, description, topicCount, isIgnored, children, latestTopic }) => (
        <li key={id} className="forum-row" data-new={!!flagsOf(id)?.newTopicCount}>
          <span className="forum-icon">{isIgnored ? <EyeOff /> : <MessagesSquare />}</span>
          <div className="row-main">
            <h2 className="row-title">
              <Link className="row-link" href={paths.forum({ id, title })} dir="auto">
                {title}
              </Link>
              <ForumBadges flags={flagsOf(id)} />
              {isIgnored && <span className="badge">{t`Ignored`}</span>}
            </h2>
            {description && (
              <p className="description snippet" dir="auto">
                {description}
              </p>
            )}
            {children.length > 0 && (
              <p className="chips">
                {children.map((child) => (
                  <Link key={child.id} className="chip" href={paths.forum(child)}>
                    {child.title} <ForumBadges flags={flagsOf(child.id)} />
                  </Link>
                ))}
              </p>
            )}
          </div>
          {topicCount > 0 && (
            <span className="meta topic-count">
              {plural(topicCount, { one: "# topic", other: "# topics" })}
            </span>
          )}
          {latestTopic && (
            <div className="latest">
              <Avatar author={latestTopic.lastPostAuthor} size="small" />
              <div>
                <Link className="latest-title" href={paths.topic(latestTopic)} dir="auto">
                  {orErased(latestTopic.title)}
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
