import { t } from "@lingui/core/macro";
import type { ForumFlags, Topic } from "@readmark/client";
import { Sparkle } from "lucide-react";
import type { MouseEvent } from "react";
import { newCount } from "../ui/format";

export const FreshBadge = () => (
  <span className="badge fresh" title={t`A topic whose first post is new to you`}>
    <Sparkle /> {t`Fresh`}
  </span>
);

export function TopicBadge({ topic }: { topic: Topic }) {
  if (topic.isFresh) return <FreshBadge />;
  return (
    topic.newPostCount > 0 && (
      <span className="badge new" title={t`Posts that you have not read`}>
        {newCount(topic.newPostCount)}
      </span>
    )
  );
}

export function ForumBadges({ flags }: { flags?: ForumFlags }) {
  if (!flags?.newTopicCount) return null;
  return (
    <>
      <span className="badge new" title={t`Topics with posts that you have not read`}>
        {newCount(flags.newTopicCount)}
      </span>
      {flags.isFresh && <FreshBadge />}
    </>
  );
}

/** A badge lies above the link that covers its row, so that its tooltip shows. */
export function openRowOfBadge({ target }: MouseEvent) {
  const title = (target as Element).closest(".row-title > .badge")?.parentElement;
  title?.querySelector<HTMLElement>(".row-link")?.click();
}
