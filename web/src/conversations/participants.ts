import { plural, t } from "@lingui/core/macro";
import type { Conversation } from "@readmark/client";
import { fullTime, list } from "../ui/format";
import { nameOf } from "../ui/names";
import { plainText } from "../ui/Prose";

const MOST_NAMES = 3;
const MOST_WORDS = 6;

export const inboxTrail = () => [{ href: "/messages", title: t`Messages` }];

type Named = Pick<
  Conversation,
  "participants" | "formerParticipants" | "firstStandingMessage" | "joinedAt"
>;

function listNames(people: readonly { name: string }[]) {
  const names = people.map(nameOf);
  const more = names.splice(MOST_NAMES).length;
  return list(more ? [...names, plural(more, { one: "# other", other: "# others" })] : names);
}

/** A conversation is named for the others in it, or who were. Erased ones all have one name. */
export function titleOf(conversation: Named, viewerAuthorId: string | undefined) {
  const { participants, formerParticipants, firstStandingMessage, joinedAt } = conversation;
  const others = participants.filter(({ id }) => id !== viewerAuthorId);
  if (others.length) return listNames(others);
  const named = formerParticipants.filter(({ kind }) => kind !== "ERASED");
  if (named.length) return t`${listNames(named)} (left)`;
  const who = listNames(formerParticipants) || t`Only you`;
  if (!firstStandingMessage) return `${who}, ${fullTime(joinedAt)}`;
  const words = plainText(firstStandingMessage.bodyHtml).slice(0, 80).split(/\s+/);
  const start = words.splice(0, MOST_WORDS).join(" ") + (words.length ? "…" : "");
  return t`${who}: “${start}”`;
}
