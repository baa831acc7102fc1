import { plural, t } from "@lingui/core/macro";
import { Ban, Pencil, ShieldCheck, Trash2, Undo2 } from "lucide-react";
import { groupName } from "../admin/groupWords";
import type { Author } from "../api/fragments";
import { graphql, type ResultOf } from "../api/graphql";
import { useViewer } from "../api/hooks";
import { useSession } from "../api/session";
import { isolated } from "../language/direction";
import { FormDialog, openDialog } from "../ui/Dialog";
import { Checkbox, Field, SelectField, type Values } from "../ui/Form";
import { fullTime } from "../ui/format";
import { MenuItem } from "../ui/Menu";
import { RenameDialog } from "./RenameDialog";
import { RightsDialog } from "./RightsDialog";

export const Standing = graphql(`
  fragment Standing on Author {
    id
    email
    isEmailConfirmed
    standing {
      isAdmin
      memberships
      ban {
        until
        reason
      }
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

const BAN_DAYS = [1, 7, 30];
const DAY_MS = 24 * 3600 * 1000;

export type Person = Author & ResultOf<typeof Standing>;
type Props = { author: Person };

export function StandingBadges({ author: { standing } }: Props) {
  if (!standing) return null;
  const { isAdmin, memberships, ban } = standing;
  return (
    <>
      {isAdmin && <span className="badge">{t`Admin`}</span>}
      {memberships.map((group) => (
        <span key={group} className="badge">
          {groupName(group)}
        </span>
      ))}
      {ban && (
        <span className="badge bad">
          {ban.until ? t`Banned until ${fullTime(ban.until)}` : t`Banned`}
          {ban.reason && `: ${isolated(ban.reason)}`}
        </span>
      )}
    </>
  );
}

/** The end of a line about a member. Only admins are given the address. */
export function AddressOf({ author: { email, isEmailConfirmed } }: Props) {
  return (
    email && (
      <>
        {" "}
        · <bdi>{email}</bdi>
        {!isEmailConfirmed && " " + t`(not confirmed)`}
      </>
    )
  );
}

/** What the viewer may do to a person. Nobody bans themselves or an admin, and only admins staff. */
export function usePowers() {
  const viewer = useViewer();
  return ({ id, kind, standing }: Person) => {
    const isPeer =
      standing?.isAdmin || (standing?.memberships.includes("staff") && !viewer.isAdmin);
    const outranks = id !== viewer.author?.id && !isPeer;
    return {
      setRights: viewer.isAdmin && kind === "MEMBER",
      rename: kind === "MEMBER" && viewer.isStaff && (viewer.isAdmin || !isPeer),
      ban: viewer.isStaff && outranks && kind !== "ERASED",
      deletePosts: viewer.isModerator && outranks,
    };
  };
}

export function BanDialog({ author: { id: authorId, name } }: Props) {
  const { mutate, refetchAll } = useSession();
  function ban({ text, isOn }: Values) {
    const until = text("days")
      ? new Date(Date.now() + Number(text("days")) * DAY_MS).toISOString()
      : null;
    const input = { authorId, until, reason: text("reason"), deletePosts: isOn("deletePosts") };
    return mutate(BanAuthor, { input }).then(refetchAll);
  }
  return (
    <FormDialog title={t`Ban ${name}`} submit={t`Ban`} danger onSubmit={ban}>
      <SelectField label={t`For`} name="days">
        {BAN_DAYS.map((days) => (
          <option key={days} value={days}>
            {plural(days, { one: "# day", other: "# days" })}
          </option>
        ))}
        <option value="">{t`Without end`}</option>
      </SelectField>
      <Field
        label={t`Reason`}
        name="reason"
        hint={t`A member is told it when they try to log in.`}
      />
      <Checkbox
        label={t`Also delete all their posts, topics and private messages`}
        hint={t`Private messages cannot be restored.`}
        name="deletePosts"
      />
    </FormDialog>
  );
}

/** Items for a person's menu, as far as the viewer's rights go. */
export function PersonTools({ author }: Props) {
  const { mutate, refetchAll } = useSession();
  const may = usePowers()(author);
  const { id: authorId, name } = author;

  const deleteDialog = (
    <FormDialog
      title={t`Delete all posts by ${name}`}
      submit={t`Delete all`}
      danger
      onSubmit={() => mutate(DeletePosts, { authorId }).then(refetchAll)}
    >
      <p>{t`Their posts and topics go from every forum that you moderate. Each can be restored.`}</p>
    </FormDialog>
  );

  return (
    <>
      {may.setRights && (
        <MenuItem icon={ShieldCheck} run={() => openDialog(<RightsDialog author={author} />)}>
          {t`Groups and rights`}
        </MenuItem>
      )}
      {may.rename && (
        <MenuItem icon={Pencil} run={() => openDialog(<RenameDialog author={author} />)}>
          {t`Rename`}
        </MenuItem>
      )}
      {may.ban &&
        (author.standing?.ban ? (
          <MenuItem icon={Undo2} run={() => mutate(Unban, { authorId }).then(refetchAll)}>
            {t`Lift the ban`}
          </MenuItem>
        ) : (
          <MenuItem icon={Ban} danger run={() => openDialog(<BanDialog author={author} />)}>
            {t`Ban`}
          </MenuItem>
        ))}
      {may.deletePosts && (
        <MenuItem icon={Trash2} danger run={() => openDialog(deleteDialog)}>
          {t`Delete all posts`}
        </MenuItem>
      )}
    </>
  );
}

/** For a report: the ban that stands, or a way to ban. */
export function BanAuthorButton({ author }: Props) {
  const powersOver = usePowers();
  if (author.standing?.ban) return <StandingBadges author={author} />;
  return (
    powersOver(author).ban && (
      <button className="button danger" onClick={() => openDialog(<BanDialog author={author} />)}>
        {t`Ban the author`}
      </button>
    )
  );
}
