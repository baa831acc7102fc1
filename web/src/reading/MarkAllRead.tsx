import { t } from "@lingui/core/macro";
import { CheckCheck } from "lucide-react";
import { readmark } from "../api/readmark";
import { Action } from "../ui/Action";

/** `token` comes with the list on screen, so that what was posted since stays new. */
export function MarkAllRead({ token, forumId }: { token: string; forumId?: string }) {
  return (
    <Action run={() => readmark.markAllRead(token, forumId)}>
      <CheckCheck /> {t`Mark all read`}
    </Action>
  );
}
