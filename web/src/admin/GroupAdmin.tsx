import { plural, t } from "@lingui/core/macro";
import { Pencil, Plus, Trash2 } from "lucide-react";
import { useQuery } from "urql";
import { Link } from "wouter";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { Groups } from "../moderation/RightsDialog";
import { FormDialog, openDialog } from "../ui/Dialog";
import { Field, type Values } from "../ui/Form";
import { Menu, MenuItem } from "../ui/Menu";
import { Loaded } from "../ui/states";
import { groupDescription, groupName } from "./groupWords";

const Create = graphql(`
  mutation CreateGroup($input: GroupInput!) {
    createGroup(input: $input) {
      groups {
        name
      }
    }
  }
`);
const Update = graphql(`
  mutation UpdateGroup($input: GroupInput!) {
    updateGroup(input: $input) {
      groups {
        name
      }
    }
  }
`);
const Delete = graphql(`
  mutation DeleteGroup($name: String!) {
    deleteGroup(input: { name: $name }) {
      groups {
        name
      }
    }
  }
`);

export function GroupAdmin() {
  const { mutate, refetchAll } = useSession();
  const query = useQuery({ query: Groups });

  function edit(group?: { name: string; description: string }) {
    async function save({ text }: Values) {
      const input = { name: text("name"), description: text("description") };
      if (!group) await mutate(Create, { input });
      else if (input.description !== group.description) await mutate(Update, { input });
      refetchAll();
    }
    openDialog(
      <FormDialog title={group ? t`Edit group` : t`New group`} submit={t`Save`} onSubmit={save}>
        <Field
          label={t({ message: "Name", context: "of a thing" })}
          name="name"
          required
          readOnly={!!group}
          defaultValue={group?.name}
        />
        <Field label={t`Description`} name="description" defaultValue={group?.description} />
      </FormDialog>,
    );
  }
  const remove = (name: string) =>
    openDialog(
      <FormDialog
        title={t`Delete ${name}`}
        submit={t`Delete`}
        danger
        onSubmit={() => mutate(Delete, { name }).then(refetchAll)}
      >
        <p>{t`Its members keep their accounts. This cannot be undone.`}</p>
      </FormDialog>,
    );

  return (
    <Loaded query={query}>
      {({ groups }) => (
        <>
          <div className="actions">
            <button className="button primary" onClick={() => edit()}>
              <Plus /> {t`New group`}
            </button>
            <span className="meta">{t`Add people to a group under Members.`}</span>
          </div>
          <ul className="card rows">
            {groups.map((group) => (
              <li key={group.name}>
                <div className="row-main">
                  <h2 className="row-title">
                    <bdi>{groupName(group.name)}</bdi>
                    {"\u2002"}
                    {group.isBuiltIn && <span className="badge">{t`Built in`}</span>}
                  </h2>
                  <p className="meta">{groupDescription(group)}</p>
                </div>
                {group.memberCount !== null && (
                  <Link
                    href={
                      group.name === "members"
                        ? "/admin/members"
                        : `/admin/members?group=${encodeURIComponent(group.name)}`
                    }
                  >
                    {plural(group.memberCount, { one: "# member", other: "# members" })}
                  </Link>
                )}
                {!group.isBuiltIn && (
                  <Menu label={t`Actions for ${group.name}`}>
                    <MenuItem icon={Pencil} run={() => edit(group)}>
                      {t`Edit`}
                    </MenuItem>
                    <MenuItem icon={Trash2} danger run={() => remove(group.name)}>
                      {t`Delete`}
                    </MenuItem>
                  </Menu>
                )}
              </li>
            ))}
          </ul>
        </>
      )}
    </Loaded>
  );
}
