import { t } from "@lingui/core/macro";
import { Eye, EyeOff } from "lucide-react";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { useForums } from "../forums/tree";
import { Action } from "../ui/Action";
import { MenuItem } from "../ui/Menu";
import { toast } from "../ui/toasts";

const Ignore = graphql(`
  mutation Ignore($id: ID!) {
    ignore(input: { targetId: $id }) {
      viewer {
        id
      }
    }
  }
`);
const Unignore = graphql(`
  mutation Unignore($id: ID!) {
    unignore(input: { targetId: $id }) {
      viewer {
        id
      }
    }
  }
`);

/** An author, a topic or a forum. */
type Target = { id: string; isIgnored: boolean };

export function useToggleIgnore() {
  const { mutate, refetchAll } = useSession();
  const set = async (id: string, isIgnored: boolean) => {
    await (isIgnored ? mutate(Ignore, { id }) : mutate(Unignore, { id }));
    refetchAll();
  };
  return async ({ id, isIgnored }: Target, name: string) => {
    await set(id, !isIgnored);
    toast(isIgnored ? t`You no longer ignore “${name}”.` : t`You now ignore “${name}”.`, () =>
      set(id, isIgnored),
    );
  };
}

type ItemProps = { kind: "person" | "topic" | "forum"; target: Target; name: string };

export function IgnoreItem({ kind, target, name }: ItemProps) {
  const toggle = useToggleIgnore();
  const labels = target.isIgnored
    ? {
        person: t`Stop ignoring ${name}`,
        topic: t`Stop ignoring this topic`,
        forum: t`Stop ignoring this forum`,
      }
    : { person: t`Ignore ${name}`, topic: t`Ignore this topic`, forum: t`Ignore this forum` };
  return (
    <MenuItem icon={target.isIgnored ? Eye : EyeOff} run={() => toggle(target, name)}>
      {labels[kind]}
    </MenuItem>
  );
}

type Titled = Target & { title: string };

/** The ignored topic or forum that keeps this place from being new, if there is one. */
export function useSilencer(forumId: string, topic?: Titled) {
  const lineage = useForums().find(({ id }) => id === forumId)?.lineage ?? [];
  if (topic?.isIgnored)
    return {
      target: topic,
      why: t`You ignore this topic, so nothing here counts as new.`,
      onUnread: t`It is unread, but does not count as new while you ignore this topic.`,
    };
  const forum = lineage.findLast(({ isIgnored }) => isIgnored);
  if (!forum) return undefined;
  if (!topic && forum.id === forumId)
    return { target: forum, why: t`You ignore this forum, so nothing here counts as new.` };
  const { title } = forum;
  return {
    target: forum,
    why: t`You ignore the forum “${title}”, so nothing here counts as new.`,
    onUnread: t`It is unread, but does not count as new while you ignore the forum “${title}”.`,
  };
}

export function WhyNothingIsNew({ forumId, topic }: { forumId: string; topic?: Titled }) {
  const silencer = useSilencer(forumId, topic);
  const toggle = useToggleIgnore();
  return (
    silencer && (
      <p className="notice">
        {silencer.why}{" "}
        <Action className="text-button" run={() => toggle(silencer.target, silencer.target.title)}>
          {t`Stop ignoring it`}
        </Action>
      </p>
    )
  );
}
