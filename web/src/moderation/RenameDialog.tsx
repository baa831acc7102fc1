import { t } from "@lingui/core/macro";
import type { Author } from "../api/fragments";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { FormDialog } from "../ui/Dialog";
import { Field, type Values } from "../ui/Form";

const Rename = graphql(`
  mutation RenameMember($input: RenameMemberInput!) {
    renameMember(input: $input) {
      author {
        id
        name
      }
    }
  }
`);

export function RenameDialog({ author: { id: authorId, name } }: { author: Author }) {
  const { mutate, refetchAll } = useSession();
  const rename = ({ text }: Values) =>
    mutate(Rename, { input: { authorId, name: text("name") } }).then(refetchAll);
  return (
    <FormDialog title={t`Rename ${name}`} submit={t`Rename`} onSubmit={rename}>
      <Field
        label={t`New name`}
        name="name"
        required
        maxLength={40}
        defaultValue={name}
        hint={t`Tell them: they log in with it from now on, and anyone can take the old one.`}
      />
    </FormDialog>
  );
}
