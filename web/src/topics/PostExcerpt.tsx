import { t } from "@lingui/core/macro";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { PostInContext } from "../api/fragments";
import type { ResultOf } from "../api/graphql";
import { paths } from "../ui/paths";
import { Avatar, PersonLink } from "../ui/Person";
import { Time } from "../ui/Time";

type Props = {
  post: ResultOf<typeof PostInContext>;
  isNew?: boolean;
  actions?: ReactNode;
  children: ReactNode;
};

/** A post in a list outside its topic. Seeing it here marks nothing. */
export function PostExcerpt({ post, isNew, actions, children }: Props) {
  const { topic } = post;
  return (
    <li className="excerpt">
      <Avatar author={post.author} />
      <div className="row-main">
        <h2 className="row-title" dir="auto">
          {post.isDeleted ? (
            topic.title
          ) : (
            <Link href={paths.post(topic, post.id)}>{topic.title}</Link>
          )}
          {isNew && (
            <>
              {" "}
              <span className="badge new">{t`New`}</span>
            </>
          )}
        </h2>
        <p className="meta">
          <Link className="chip" href={paths.forum(topic.forum)}>
            {topic.forum.title}
          </Link>
          <PersonLink author={post.author} /> · <Time value={post.createdAt} />
        </p>
        {children}
        {actions && <div className="actions">{actions}</div>}
      </div>
    </li>
  );
}
