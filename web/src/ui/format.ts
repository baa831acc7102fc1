import { i18n } from "@lingui/core";
import { plural, t } from "@lingui/core/macro";
import { isolated } from "../language/direction";

export const number = (value: number) => value.toLocaleString(i18n.locales);

export const rounded = (value: number) =>
  value.toLocaleString(i18n.locales, { maximumFractionDigits: value < 10 ? 2 : 0 });

export const newCount = (count: number) => plural(count, { one: "# new", other: "# new" });

export const fullTime = (time: string | number) =>
  new Date(time).toLocaleString(i18n.locales, { dateStyle: "medium", timeStyle: "short" });

export function day(time: Date, withYear: boolean) {
  const year = withYear ? "numeric" : undefined;
  return time.toLocaleDateString(i18n.locales, { day: "numeric", month: "short", year });
}

export const list = (items: readonly string[]) =>
  new Intl.ListFormat(i18n.locale).format(items.map(isolated));

export function bytes(value: number) {
  if (value < 1e3) return plural(value, { one: "# byte", other: "# bytes" });
  const size = rounded(value / (value < 1e6 ? 1e3 : 1e6));
  return value < 1e6 ? t`${size} kB` : t`${size} MB`;
}
