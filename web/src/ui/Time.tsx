import { Store, useStore } from "../api/store";
import { fullTime } from "./format";

const MINUTE = 60_000;
const ticks = new Store(0);
setInterval(() => ticks.set(ticks.get() + 1), MINUTE);

function describe(time: Date) {
  const now = new Date();
  const minutes = Math.floor((now.getTime() - time.getTime()) / MINUTE);
  const days = Math.floor(minutes / 60 / 24);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (days < 1) return `${Math.floor(minutes / 60)} h ago`;
  if (days < 7) return days === 1 ? "1 day ago" : `${days} days ago`;
  const year = time.getFullYear() === now.getFullYear() ? undefined : "numeric";
  return time.toLocaleDateString(undefined, { day: "numeric", month: "short", year });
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
