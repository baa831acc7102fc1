/** Words for the names that the server gives to its own work. One without words shows as it is. */

import { plural, t } from "@lingui/core/macro";

export const errandName = (kind: string) =>
  ({
    "confirmation mail": t`Confirmation mail`,
    "reset request": t`Reset request`,
    "reset mail": t`Reset mail`,
    "address notice": t`Address notice`,
    telling: t`Telling`,
    "removal of files": t`Removal of files`,
    webhook: t`Webhook`,
    "badge count": t`Badge count`,
    push: t`Push`,
    "notification mail": t`Notification mail`,
    digest: t`Digest`,
    "webhook notice": t`Webhook notice`,
  })[kind] ?? kind;

export const jobName = (name: string) =>
  ({ pruning: t`pruning`, compaction: t`compaction` })[name] ?? name;

export const countOfRows = ({ kind, count }: { kind: string; count: number }) =>
  ({
    markers: plural(count, { one: "# marker", other: "# markers" }),
    cursors: plural(count, { one: "# cursor", other: "# cursors" }),
    changes: plural(count, { one: "# change", other: "# changes" }),
    uploads: plural(count, { one: "# upload", other: "# uploads" }),
    reports: plural(count, { one: "# report", other: "# reports" }),
    links: plural(count, { one: "# link", other: "# links" }),
    notifications: plural(count, { one: "# notification", other: "# notifications" }),
    sessions: plural(count, { one: "# session", other: "# sessions" }),
    failures: plural(count, { one: "# failure", other: "# failures" }),
    webhook_deliveries: plural(count, { one: "# webhook delivery", other: "# webhook deliveries" }),
  })[kind] ?? `${count} ${kind}`;

/** Why something was not sent. `#` is a number, or a mail server's own words. */
export function wordFailure(text: string): string {
  const [, days, last] = /^It failed for (\d+) days\. (.+)/.exec(text) ?? [];
  if (last) {
    const start = plural(Number(days), {
      one: "It failed for # day.",
      other: "It failed for # days.",
    });
    return `${start} ${wordFailure(last)}`;
  }
  const varying = /(?<=\().*(?=\))|\d+/s;
  const value = varying.exec(text)?.[0] ?? "";
  return (
    {
      "It answered #.": t`It answered ${value}.`,
      "It did not answer within # seconds.": t`It did not answer within ${value} seconds.`,
      "It gave no HTTP answer.": t`It gave no HTTP answer.`,
      "It no longer applies.": t`It no longer applies.`,
      "It took no connection.": t`It took no connection.`,
      "Its address is not public, nor in READMARK_OUTBOUND_NETWORKS.": t`Its address is not public, nor in READMARK_OUTBOUND_NETWORKS.`,
      "Its address is not valid.": t`Its address is not valid.`,
      "Its name was not found.": t`Its name was not found.`,
      "Its TLS certificate or handshake was not valid.": t`Its TLS certificate or handshake was not valid.`,
      "READMARK_SMTP_URL is no longer set.": t`READMARK_SMTP_URL is no longer set.`,
      "The mail server did not take it (#).": t`The mail server did not take it (${value}).`,
      "The push service answered #.": t`The push service answered ${value}.`,
      "The server failed. Its log says where.": t`The server failed. Its log says where.`,
      "The webhook was off.": t`The webhook was off.`,
    }[text.replace(varying, "#")] ?? text
  );
}
