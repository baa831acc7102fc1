import type { Author } from "../api/fragments";
import { count, list } from "../ui/format";

const MOST_NAMES = 3;

export const INBOX_TRAIL = [{ href: "/messages", title: "Messages" }];

/** A conversation is named for the others in it. */
export function titleOf(participants: Author[], viewerAuthorId: string | undefined) {
  const names = participants.filter(({ id }) => id !== viewerAuthorId).map(({ name }) => name);
  const more = names.splice(MOST_NAMES).length;
  return list(more ? [...names, count(more, "other")] : names) || "Only you";
}
