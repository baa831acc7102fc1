import { i18n, type MessageDescriptor } from "@lingui/core";
import { msg, plural, t } from "@lingui/core/macro";
import { fullTime } from "./format";
import reasons from "./reasons.json";

/** An error's `extensions`. */
type Details = Record<string, unknown>;

/** The build compiles each sentence: see translating/reasons.ts. */
const SENTENCES = reasons as unknown as Record<string, Record<string, MessageDescriptor>>;

/** The inputs that people type into, by their names in the API. */
const FIELDS: Record<string, MessageDescriptor> = {
  about: msg`the text about you`,
  body: msg`the text`,
  description: msg`the description`,
  email: msg`the address`,
  guestName: msg`your name`,
  name: msg`the name`,
  newPassword: msg`the new password`,
  password: msg`the password`,
  query: msg`the words to search for`,
  reason: msg`the reason`,
  rules: msg`the rules`,
  title: msg`the title`,
};
const ANY_FIELD = msg({
  message: "this field",
  comment: "Like “the title”, it is {field} in errors.",
});

const waitOf = (seconds: number, minutes = Math.ceil(seconds / 60)) =>
  seconds < 120
    ? plural(seconds, { one: "# second", other: "# seconds" })
    : plural(minutes, { one: "# minute", other: "# minutes" });

/** The sentence for an error's reason, with its details filled in. */
export function wordReason(details: Details) {
  const { code, reason, field, until, retryAfter, banReason = null } = details;
  if (code === "NETWORK")
    return t`The forum cannot be reached. Check your connection and try again.`;
  const sentence = SENTENCES[String(code)]?.[String(reason)];
  const values = {
    ...details,
    banReason,
    field: t(FIELDS[String(field)] ?? ANY_FIELD),
    until: until ? fullTime(String(until)) : null,
    retryAfter: waitOf(Number(retryAfter)),
  };
  return sentence && i18n._(sentence.id, values, sentence);
}
