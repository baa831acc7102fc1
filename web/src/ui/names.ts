/** What the server writes in English in place of someone's own words. */

import { t } from "@lingui/core/macro";

export function nameOf({ name, kind }: { name: string; kind?: string }) {
  if (kind === "ERASED") return t`Erased member`;
  if (name === "Guest") return t`Guest`;
  const guest = /^(.+) \(guest\)$/.exec(name)?.[1];
  return guest ? t`${guest} (guest)` : name;
}

/** An erased post's text, or its topic's title. */
export const orErased = (text: string) =>
  text.replace(/^\(erased\)(?=( #\d+)?$)/, () => t`(erased)`);
