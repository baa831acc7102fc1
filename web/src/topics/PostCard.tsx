import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import type { OpenTopic } from "@readmark/client";
import { Quote } from "lucide-react";
import { useRef, useState } from "react";
import { Link } from "wouter";
import type { Post } from "../api/fragments";
import { readmark } from "../api/readmark";
import { ApproveButton } from "../moderation/postActions";
import { FreshBadge } from "../reading/Badge";
import { fullTime } from "../ui/format";
import { nameOf } from "../ui/names";
import { paths } from "../ui/paths";
import { Avatar, PersonLink } from "../ui/Person";
import { Prose } from "../ui/Prose";
import { Time } from "../ui/Time";
import { useDraft } from "../writing/drafts";
import { EditPost } from "../writing/EditPost";
import { literally, quote } from "../writing/markdown";
import { PostMenu } from "./PostMenu";
import { Reactions } from "./Reactions";

type Props = {
  post: Post;
  topic: OpenTopic;
  isUnread: boolean;
  isTarget: boolean;
  picked: string[] | undefined;
  onPick: (ids: string[]) => void;
  onQuote: (text: string) => void;
};

export function PostCard({ post, topic, isUnread, isTarget, picked, onPick, onQuote }: Props) {
  const { id, author } = post;
  const article = useRef<HTMLElement>(null);
  const draft = useDraft(id, post.body);
  const [isEditing, setEditing] = useState(draft.exists);
  const [isUnfolded, setUnfolded] = useState(false);

  function endEditing() {
    setEditing(false);
    // No event tells of a waiting post.
    if (post.isWaiting) readmark.refresh();
  }

  function quoteIt() {
    const selection = getSelection();
    const isInside = article.current!.contains(selection?.anchorNode ?? null);
    // Without the title, which the quotation would keep after a rename or an erasure.
    const address = paths.post({ id: topic.id }, id);
    onQuote(
      quote(nameOf(author), address, (isInside && literally(selection!.toString())) || post.body),
    );
  }

  if (author.isIgnored && !isUnfolded) {
    return (
      <article className="card post folded" id={id}>
        <span>
          <Trans>
            A post by <PersonLink author={author} />, whom you ignore
          </Trans>
        </span>
        <button className="button quiet" onClick={() => setUnfolded(true)}>
          {t`Show`}
        </button>
      </article>
    );
  }
  return (
    <article
      className="card post"
      id={id}
      ref={article}
      tabIndex={-1}
      aria-label={t`Post by ${nameOf(author)}`}
      data-item={post.isWaiting ? undefined : id}
      data-new={isUnread}
      data-fresh={isUnread && topic.isFresh}
      data-target={isTarget}
    >
      <header>
        {picked && !post.isWaiting && (
          <input
            type="checkbox"
            aria-label={t`Move to the new topic`}
            checked={picked.includes(id)}
            onChange={({ target }) =>
              onPick(target.checked ? [...picked, id] : picked.filter((other) => other !== id))
            }
          />
        )}
        <Avatar author={author} />
        <div className="byline">
          <PersonLink author={author} />
          <Link className="meta" href={paths.post(topic, id)}>
            <Time value={post.createdAt} />
          </Link>
          {post.editedAt && (
            <span className="meta" title={fullTime(post.editedAt)}>{t`edited`}</span>
          )}
          {isUnread &&
            (topic.isFresh ? <FreshBadge /> : <span className="badge new">{t`New`}</span>)}
          {post.isWaiting && <span className="badge">{t`Waits for approval`}</span>}
        </div>
        {post.isWaiting && topic.viewerCanModerate && !isEditing && <ApproveButton post={post} />}
        {topic.viewerCanReply && !post.isWaiting && (
          <button
            className="button icon quiet"
            aria-label={t`Quote`}
            title={t`Quote this post, or what you have selected in it`}
            onMouseDown={(event) => event.preventDefault()}
            onClick={quoteIt}
          >
            <Quote />
          </button>
        )}
        <PostMenu post={post} topic={topic} onEdit={() => setEditing(true)} />
      </header>
      {isEditing ? (
        <EditPost post={post} topicId={topic.id} draft={draft} onDone={endEditing} />
      ) : (
        <Prose html={post.bodyHtml} />
      )}
      {!post.isWaiting && <Reactions post={post} />}
    </article>
  );
}
