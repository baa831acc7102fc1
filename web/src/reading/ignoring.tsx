import { Eye, EyeOff } from "lucide-react";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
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
    toast(`You ${isIgnored ? "no longer" : "now"} ignore “${name}”.`, () => set(id, isIgnored));
  };
}

export function IgnoreItem({
  target,
  name,
  label,
}: {
  target: Target;
  name: string;
  label: string;
}) {
  const toggle = useToggleIgnore();
  return (
    <MenuItem icon={target.isIgnored ? Eye : EyeOff} run={() => toggle(target, name)}>
      {target.isIgnored ? "Stop ignoring" : "Ignore"} {label}
    </MenuItem>
  );
}
