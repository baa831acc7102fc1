import { t } from "@lingui/core/macro";
import type { Forum } from "@readmark/client";
import { readmark } from "../api/readmark";
import { useStore } from "../api/store";
import { isolated } from "../language/direction";
import type { Crumb } from "../ui/Page";
import { paths } from "../ui/paths";

/** Every forum in display order, each with the forums from the top level down to itself. */
export function useForums() {
  const { data } = useStore(readmark.forums());
  const lineages = new Map<string | undefined, Forum[]>();
  return (data?.forums ?? []).map((forum) => {
    const lineage = [...(lineages.get(forum.parent?.id) ?? []), forum];
    lineages.set(forum.id, lineage);
    return {
      ...forum,
      lineage,
      fullTitle: lineage.map(({ title }) => isolated(title)).join(" › "),
    };
  });
}

/** Without an id, the forums at the top level. */
export const childrenOf = (forums: Forum[], id?: string) =>
  forums.filter(({ parent }) => parent?.id === id);

export function useTrail(forumId: string | undefined): Crumb[] {
  const lineage = useForums().find(({ id }) => id === forumId)?.lineage ?? [];
  const crumbs = lineage.map((forum) => ({ href: paths.forum(forum), title: forum.title }));
  return [{ href: "/", title: t`Forums` }, ...crumbs];
}

export function useForumFlags() {
  const { data } = useStore(readmark.forumFlags());
  return (id: string) => data?.[id];
}
