import { plural, t } from "@lingui/core/macro";
import { Store, useStore } from "../api/store";
import { day, fullTime } from "./format";

const MINUTE = 60_000;
const ticks = new Store(0);
setInterval(() => ticks.set(ticks.get() + 1), MINUTE);

function describe(time: Date) {
  const now = new Date();
  const minutes = Math.floor((now.getTime() - time.getTime()) / MINUTE);
  const hours = Math.floor(minutes / 60);
  const days = Math.floor(hours / 24);
  if (minutes < 1) return t`just now`;
  if (minutes < 60) return t`${minutes} min ago`;
  if (days < 1) return t`${hours} h ago`;
  if (days < 7) return plural(days, { one: "# day ago", other: "# days ago" });
  return day(time, time.getFullYear() !== now.getFullYear());
}

/** A past time, relative while it is recent. */
export function Time({ value }: { value: string }) {
  useStore(ticks);
  return (
    <time dateTime={value} title={fullTime(value)}>
      {describe(new Date(value))}
    </time>
  );
}
