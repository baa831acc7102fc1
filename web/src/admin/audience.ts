import { t } from "@lingui/core/macro";
import { list } from "../ui/format";
import type { Forum } from "./forumOperations";
import { groupName } from "./groupWords";

/** Those who are in one of these groups. */
type Groups = string[];

/** The forums from the top level down to this one. A reader must be let into each. */
export function lineageOf(forums: Forum[], forumId: string | undefined): Forum[] {
  const forum = forums.find(({ id }) => id === forumId);
  return forum ? [...lineageOf(forums, forum.parent?.id), forum] : [];
}

export const readersOf = (lineage: Forum[]) => lineage.map(({ readers }) => readers ?? []);

const isWithin = (some: Groups, others: Groups) =>
  others.includes("everyone") ||
  (others.includes("members") && !some.includes("everyone")) ||
  some.every((group) => others.includes(group));

/** Who meets all of these conditions, leaving out each that another implies. */
export function inWords(conditions: Groups[]) {
  let kept: Groups[] = [];
  for (const next of conditions) {
    if (!kept.some((other) => isWithin(other, next)))
      kept = [...kept.filter((other) => !isWithin(next, other)), next];
  }
  const [first = "", ...rest] = kept.map((groups) => list(groups.map(groupName)) || t`admins`);
  return rest.reduce((people, groups) => t`${people}, if also in ${groups}`, first);
}

export const letsInMore = (after: Groups[], before: Groups[]) =>
  before.some((old) => ![["everyone"], ...after].some((groups) => isWithin(groups, old)));

/** Being named a forum's moderator opens it and those below, but none above. */
export function reaches({ id, standing }: Forum["moderators"][number], lineage: Forum[]) {
  const groups = ["everyone", "members", ...(standing?.groups ?? [])];
  const appointed = lineage.findIndex((forum) => forum.moderators.some((one) => one.id === id));
  const above = readersOf(lineage.slice(0, appointed));
  return standing?.isAdmin || above.every((readers) => readers.some((one) => groups.includes(one)));
}
