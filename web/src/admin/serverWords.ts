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
