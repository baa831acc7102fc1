/** The server notes an entry's detail in English. What is not known here shows as it is. */

import type { MessageDescriptor } from "@lingui/core";
import { msg, plural, t } from "@lingui/core/macro";
import { groupName } from "../admin/groupWords";
import { REGISTRATION } from "../admin/siteWords";

/** Of the site and of a forum, as their forms call them. */
const SETTINGS: Record<string, MessageDescriptor> = {
  name: msg({ message: "Name", context: "of a thing" }),
  description: msg`Description`,
  language: msg`The site's language`,
  "forces language": msg`Use it whatever the reader's browser asks for`,
  "accent color": msg`Accent colour`,
  rules: msg`Rules`,
  "logo url": msg`The logo`,
  "icon url": msg`The icon`,
  "picture hosts": msg`Hosts whose pictures are shown`,
  "guests upload": msg`Guests may upload`,
  registration: msg`Who may register`,
  "guests always write": msg`Let guests write even while registration is restricted`,
  "limits newcomers": msg`Limit newcomers`,
  "newcomer days": msg`Days that a member is new`,
  "newcomer conversations per day": msg`Conversations that they may start in a day`,
  "newcomer links per post": msg`Links in a post, past which it waits for approval`,
  title: msg`Title`,
  readers: msg`Who may read`,
  writers: msg`Who may write`,
  repliers: msg`Who may reply`,
  moderators: msg`Moderators, besides staff`,
  "needs approval": msg`Posts wait for a moderator's approval`,
  "allows embedding": msg`Allow embedding`,
  uses: msg`People who can use it`,
  days: msg`Days that it works`,
};
const VALUES: Record<string, MessageDescriptor> = { ...REGISTRATION, ON: msg`yes`, OFF: msg`no` };

function setting(text: string) {
  const [, key = "", value] = /^([a-z ]+)(?:: (.*))?$/.exec(text) ?? [];
  if (!Object.hasOwn(SETTINGS, key)) return text;
  if (!value) return t(SETTINGS[key]!);
  const known = key !== "name" && VALUES[value.toUpperCase().replace(" ", "_")];
  return `${t(SETTINGS[key]!)}: ${known ? t(known) : value}`;
}

/** What a host or a provider changed in an account. */
function change(text: string) {
  const [, start = text, name = ""] = /^(.+? (?:from|to|of)) (.+)/.exec(text) ?? [];
  const known: Record<string, string> = {
    "renamed from": t`renamed from ${name}`,
    "joined from": t`joined from ${name}`,
    "linked to": t`linked to ${name}`,
    "unlinked from": t`unlinked from ${name}`,
    "added to": t`added to ${groupName(name)}`,
    "taken out of": t`taken out of ${groupName(name)}`,
    "address set": t`address set`,
    "made an admin": t`made an admin`,
    "no longer an admin": t`no longer an admin`,
  };
  return Object.hasOwn(known, start) ? known[start] : text;
}

export function wordDetail(action: string, detail: string) {
  switch (action) {
    // Their detail only repeats their name.
    case "lockTopic":
    case "pinTopic":
    case "setAdmin":
      return "";
    case "deleteAuthorPosts":
    case "mergeTopics":
    case "splitTopic":
      return detail.replace(/^(\d+) posts?$/, (_, count: string) =>
        plural(Number(count), { one: "# post", other: "# posts" }),
      );
    case "createInvitation":
    case "updateSite":
      return detail.split("; ").map(setting).join("; ");
    case "updateForum":
      return detail.split(", ").map(setting).join("; ");
    case "finishProviderLogin":
    case "logInWithJwt":
    case "unlinkIdentity":
      return detail.split("; ").map(change).join("; ");
    case "addGroupMember":
    case "removeGroupMember":
      return groupName(detail);
    case "createApiKey":
      return detail.replace(/\(read-only\)$/, `(${t`Read-only`})`);
    default:
      return detail;
  }
}
