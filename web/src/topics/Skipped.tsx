import { t } from "@lingui/core/macro";
import type { Thread } from "@readmark/client";
import { ArrowUp, CheckCheck } from "lucide-react";
import { useEffect, useState } from "react";
import { Link } from "wouter";
import { Action } from "../ui/Action";
import { paths } from "../ui/paths";
import { headerHeight } from "./place";

type Props = { thread: Thread; topicId: string; firstNewId: string; isLoaded: boolean };

/** For a reader whom a link has led past unread posts, until they have gone back to the first. */
export function Skipped({ thread, topicId, firstNewId, isLoaded }: Props) {
  const [isReached, setReached] = useState(false);
  useEffect(() => {
    if (!isLoaded) return;
    function look() {
      const { top } = document.getElementById(firstNewId)!.getBoundingClientRect();
      if (top > headerHeight() && top < innerHeight) setReached(true);
    }
    look();
    addEventListener("scroll", look);
    return () => removeEventListener("scroll", look);
  }, [firstNewId, isLoaded]);

  if (isReached) return null;
  return (
    <div className="skipped">
      <Link className="button primary" href={paths.topic({ id: topicId })}>
        <ArrowUp /> {t`Go to your first unread post`}
      </Link>
      <Action run={() => thread.markRead()}>
        <CheckCheck /> {t`Mark topic read`}
      </Action>
    </div>
  );
}
