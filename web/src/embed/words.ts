/** All that the elements say. The server's errors have their sentences in ui/reasons.json. */

import { plural, t } from "@lingui/core/macro";
import { ReadmarkError } from "@readmark/client";
import { fullTime, newCount } from "../ui/format";
import { wordReason } from "../ui/wording";

export const words = {
  heading: (comments: number) =>
    comments ? plural(comments, { one: "# comment", other: "# comments" }) : t`Comments`,
  loading: () => t`Loading comments…`,
  none: () => t`No comments yet.`,
  earlier: () => t`Show earlier comments`,
  later: () => t`Show later comments`,
  openInForum: () => t`Open in the forum`,
  offline: () => t`The forum cannot be reached. Trying again…`,

  badge: newCount,
  badgeTitle: (comments: number) =>
    plural(comments, { one: "# new comment", other: "# new comments" }),

  time: fullTime,
  guest: () => t`(guest)`,
  isNew: () => t`New`,
  isWaiting: () => t`Waiting for approval`,
  edited: () => t`edited`,
  ignored: () => t`A comment by someone you ignore`,

  delete: () => t`Delete`,
  confirmDelete: () => t`Delete this comment?`,

  comment: () => t`Your comment`,
  commentHint: () => t`Markdown works.`,
  guestName: () => t`Your name (optional)`,
  send: () => t`Post comment`,
  storedEarlier: () =>
    t`An earlier try was posted, with other text. Send this again to post it too.`,
  closed: () => t`Comments here are closed.`,
  logInFirst: () => t`Log in to comment.`,
  notAllowed: () => t`Your account cannot comment here.`,

  logIn: () => t`Log in`,
  logOut: () => t`Log out`,
  register: () => t`Register`,
  name: () => t`Name`,
  password: () => t`Password`,
  cancel: () => t`Cancel`,
  loggedInAs: (name: string) => t`Logged in as ${name}`,

  wrongOrigin: (origin: string) =>
    t`This site may not show the forum's comments. Add ${origin} to READMARK_ALLOWED_ORIGINS on the forum's server.`,
  noForum: () => t`This element needs the attribute "forum", with a forum's id.`,
  wrongForum: (id: string) =>
    t`There is no forum "${id}" that you may read. Check the attribute "forum", and the forum's "Who may read" (readers).`,
  notEmbeddable: () =>
    t`This forum is not open to embedding. An admin can tick "Allow embedding" (allowsEmbedding) in its settings.`,
};

export function messageOf(error: unknown) {
  if (!(error instanceof ReadmarkError)) return String(error);
  return wordReason(error.extensions) ?? error.message;
}
