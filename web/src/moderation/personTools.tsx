import { Ban, ShieldCheck, Trash2, Undo2 } from "lucide-react";
import { useQuery } from "urql";
import type { Author } from "../api/fragments";
import { graphql, type ResultOf } from "../api/graphql";
import { useViewer } from "../api/hooks";
import { useSession } from "../api/session";
import { FormDialog, openDialog } from "../ui/Dialog";
import { Checkbox, Field, SelectField, type Values } from "../ui/Form";
import { count, fullTime } from "../ui/format";
import { MenuItem } from "../ui/Menu";
import { Loaded } from "../ui/states";

export const Standing = graphql(`
  fragment Standing on Author {
    id
    standing {
      isAdmin
      groups
      ban {
        until
        reason
      }
    }
  }
`);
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

const BanAuthor = graphql(`
  mutation Ban($input: BanAuthorInput!) {
    banAuthor(input: $input) {
      author {
        id
      }
    }
  }
`);
const Unban = graphql(`
  mutation Unban($authorId: ID!) {
    unbanAuthor(input: { authorId: $authorId }) {
      author {
        id
      }
    }
  }
`);
const DeletePosts = graphql(`
  mutation DeletePosts($authorId: ID!) {
    deleteAuthorPosts(input: { authorId: $authorId }) {
      author {
        id
      }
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

const BAN_DAYS = [1, 7, 30];
const DAY_MS = 24 * 3600 * 1000;

type Props = { author: Author & ResultOf<typeof Standing> };

export function StandingBadges({ author: { standing } }: Props) {
  if (!standing) return null;
  const { isAdmin, groups, ban } = standing;
  return (
    <>
      {isAdmin && <span className="badge">Admin</span>}
      {groups.map((group) => (
        <span key={group} className="badge">
          {group}
        </span>
      ))}
      {ban && (
        <span className="badge bad">
          Banned{ban.until && ` until ${fullTime(ban.until)}`}
          {ban.reason && `: ${ban.reason}`}
        </span>
      )}
    </>
  );
}

/** Items for a person's menu, as far as the viewer's rights go. */
export function PersonTools({ author }: Props) {
  const { mutate, refetchAll } = useSession();
  const { isModerator, isStaff, isAdmin } = useViewer();
  const { id: authorId, name } = author;

  function ban({ text, isOn }: Values) {
    const until = text("days")
      ? new Date(Date.now() + Number(text("days")) * DAY_MS).toISOString()
      : null;
    const input = { authorId, until, reason: text("reason"), deletePosts: isOn("deletePosts") };
    return mutate(BanAuthor, { input }).then(refetchAll);
  }
  const banDialog = (
    <FormDialog title={`Ban ${name}`} submit="Ban" danger onSubmit={ban}>
      <SelectField label="For" name="days">
        {BAN_DAYS.map((days) => (
          <option key={days} value={days}>
            {count(days, "day")}
          </option>
        ))}
        <option value="">Without end</option>
      </SelectField>
      <Field label="Reason" name="reason" hint="A member is told it when they try to log in." />
      <Checkbox label="Also delete all their posts and topics" name="deletePosts" />
    </FormDialog>
  );
  const deleteDialog = (
    <FormDialog
      title={`Delete all posts by ${name}`}
      submit="Delete all"
      danger
      onSubmit={() => mutate(DeletePosts, { authorId }).then(refetchAll)}
    >
      <p>Their posts and topics go from every forum that you moderate. Each can be restored.</p>
    </FormDialog>
  );

  return (
    <>
      {isAdmin && author.kind === "MEMBER" && (
        <MenuItem icon={ShieldCheck} run={() => openDialog(<RightsDialog author={author} />)}>
          Groups and rights
        </MenuItem>
      )}
      {isStaff &&
        (author.standing?.ban ? (
          <MenuItem icon={Undo2} run={() => mutate(Unban, { authorId }).then(refetchAll)}>
            Lift the ban
          </MenuItem>
        ) : (
          <MenuItem icon={Ban} danger run={() => openDialog(banDialog)}>
            Ban
          </MenuItem>
        ))}
      {isModerator && (
        <MenuItem icon={Trash2} danger run={() => openDialog(deleteDialog)}>
          Delete all posts
        </MenuItem>
      )}
    </>
  );
}

function RightsDialog({ author: { id: authorId, name, standing } }: Props) {
  const { mutate, refetchAll } = useSession();
  const query = useQuery({ query: Groups });
  const { groups: had = [], isAdmin: wasAdmin } = standing ?? {};

  async function save({ all, isOn }: Values) {
    const [wanted, isAdmin] = [all("group"), isOn("isAdmin")];
    if (isAdmin !== wasAdmin) await mutate(SetAdmin, { input: { authorId, isAdmin } });
    // An admin counts as staff without being in that group.
    const kept = wasAdmin && !isAdmin ? had.filter((group) => group !== "staff") : had;
    for (const group of new Set([...had, ...wanted])) {
      if (!wanted.includes(group)) await mutate(Quit, { input: { authorId, group } });
      else if (!kept.includes(group)) await mutate(Join, { input: { authorId, group } });
    }
    refetchAll();
  }

  return (
    <Loaded query={query}>
      {({ groups }) => (
        <FormDialog title={`Groups and rights of ${name}`} submit="Save" onSubmit={save}>
          {groups
            .filter((group) => !group.isBuiltIn || group.name === "staff")
            .map((group) => (
              <Checkbox
                key={group.name}
                label={group.name}
                hint={group.description}
                name="group"
                value={group.name}
                defaultChecked={had.includes(group.name)}
              />
            ))}
          <Checkbox
            label="Admin"
            hint="May do everything."
            name="isAdmin"
            defaultChecked={wasAdmin}
          />
        </FormDialog>
      )}
    </Loaded>
  );
}
