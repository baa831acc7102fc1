import { t } from "@lingui/core/macro";
import { useQuery } from "urql";
import { groupDescription, groupName } from "../admin/groupWords";
import { graphql } from "../api/graphql";
import { useViewer } from "../api/hooks";
import { useSession } from "../api/session";
import { FormDialog } from "../ui/Dialog";
import { Checkbox, type Values } from "../ui/Form";
import { Loaded } from "../ui/states";
import type { Person } from "./personTools";

export const Groups = graphql(`
  query Groups {
    groups {
      name
      description
      isBuiltIn
      memberCount
    }
  }
`);

const Join = graphql(`
  mutation Join($input: GroupMemberInput!) {
    addGroupMember(input: $input) {
      author {
        id
      }
    }
  }
`);
const Quit = graphql(`
  mutation Quit($input: GroupMemberInput!) {
    removeGroupMember(input: $input) {
      author {
        id
      }
    }
  }
`);
const SetAdmin = graphql(`
  mutation SetAdmin($input: SetAdminInput!) {
    setAdmin(input: $input) {
      author {
        id
      }
    }
  }
`);

export function RightsDialog({ author: { id: authorId, name, standing } }: { author: Person }) {
  const { mutate, refetchAll } = useSession();
  const isOwn = useViewer().author?.id === authorId;
  const query = useQuery({ query: Groups });
  const { memberships: had = [], isAdmin: wasAdmin } = standing ?? {};

  async function save({ all, isOn }: Values) {
    const [wanted, isAdmin] = [all("group"), isOwn || isOn("isAdmin")];
    if (isAdmin !== wasAdmin) await mutate(SetAdmin, { input: { authorId, isAdmin } });
    for (const group of new Set([...had, ...wanted])) {
      if (!wanted.includes(group)) await mutate(Quit, { input: { authorId, group } });
      else if (!had.includes(group)) await mutate(Join, { input: { authorId, group } });
    }
    refetchAll();
  }

  return (
    <Loaded query={query}>
      {({ groups }) => (
        <FormDialog title={t`Groups and rights of ${name}`} submit={t`Save`} onSubmit={save}>
          {groups
            .filter((group) => !group.isBuiltIn || group.name === "staff")
            .map((group) => (
              <Checkbox
                key={group.name}
                label={groupName(group.name)}
                hint={groupDescription(group)}
                name="group"
                value={group.name}
                defaultChecked={had.includes(group.name)}
              />
            ))}
          <Checkbox
            label={t`Admin`}
            hint={isOwn ? t`Only another admin can take this from you.` : t`May do everything.`}
            disabled={isOwn}
            name="isAdmin"
            defaultChecked={wasAdmin}
          />
        </FormDialog>
      )}
    </Loaded>
  );
}
