import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import type { Topic } from "@readmark/client";
import { Lock, MessageSquare, Pin } from "lucide-react";
import { Link } from "wouter";
import { TopicBadge } from "../reading/Badge";
import { number } from "../ui/format";
import { orErased } from "../ui/names";
import { paths } from "../ui/paths";
import { Avatar, PersonLink } from "../ui/Person";
import { Time } from "../ui/Time";
import { useForums } from "./tree";

export function TopicList({ topics, showForum }: { topics: Topic[]; showForum?: boolean }) {
  const forums = useForums();
  const forumOf = (topic: Topic) => forums.find(({ id }) => id === topic.forum.id);
  return (
    <ul className="card rows">
      {topics.map((topic) => (
        <li
          key={topic.id}
          className="topic-row"
          data-new={topic.newPostCount > 0}
          data-fresh={topic.isFresh}
        >
          <Avatar author={topic.lastPostAuthor} />
          <div className="row-main">
            <h2 className="row-title">
              {topic.isPinned && <Pin role="img" aria-label={t`Pinned`} />}
              {topic.isLocked && <Lock role="img" aria-label={t`Locked`} />}
              <Link className="row-link" href={paths.topic(topic)} dir="auto">
                {orErased(topic.title)}
              </Link>
              <TopicBadge topic={topic} />
              {topic.isIgnored && <span className="badge">{t`Ignored`}</span>}
            </h2>
            <p className="meta">
              {showForum && (
                <Link className="chip" href={paths.forum(forumOf(topic) ?? topic.forum)}>
                  {forumOf(topic)?.title ?? t`Forum`}
                </Link>
              )}
              {topic.postCount > 1 ? (
                <Trans>
                  <PersonLink author={topic.lastPostAuthor} /> replied{" "}
                  <Time value={topic.lastPostAt} />
                </Trans>
              ) : (
                <Trans>
                  <PersonLink author={topic.lastPostAuthor} /> started this{" "}
                  <Time value={topic.lastPostAt} />
                </Trans>
              )}
            </p>
          </div>
          <span className="replies">
            <MessageSquare role="img" aria-label={t`Replies`} /> {number(topic.postCount - 1)}
          </span>
        </li>
      ))}
    </ul>
  );
}
