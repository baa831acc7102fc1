import { plural, t } from "@lingui/core/macro";
import { useState } from "react";
import { useQuery } from "urql";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { Action } from "../ui/Action";
import { Field, Form, type Values } from "../ui/Form";
import { fullTime } from "../ui/format";
import { Rows } from "../ui/Rows";
import { Section } from "../ui/Section";
import { ShownOnce } from "../ui/ShownOnce";

const Open = graphql(`
  query Invitations {
    invitations {
      id
      note
      usesLeft
      expiresAt
    }
  }
`);
const Create = graphql(`
  mutation CreateInvitation($input: CreateInvitationInput!) {
    createInvitation(input: $input) {
      id
      token
    }
  }
`);
const Revoke = graphql(`
  mutation RevokeInvitation($id: ID!) {
    revokeInvitation(input: { id: $id }) {
      deletedId
    }
  }
`);

const whatIsLeft = (usesLeft: number, end: string) =>
  plural(usesLeft, { one: `# use left, until ${end}`, other: `# uses left, until ${end}` });

export function Invitations() {
  const { mutate, refetchQueries } = useSession();
  const [{ data }] = useQuery({ query: Open });
  const [link, setLink] = useState<string>();
  async function create({ text }: Values, form: HTMLFormElement) {
    const input = { note: text("note"), uses: Number(text("uses")), days: Number(text("days")) };
    const { token } = (await mutate(Create, { input })).createInvitation;
    setLink(`${location.origin}/register#invitation=${token}`);
    form.reset();
    refetchQueries();
  }
  const number = { type: "number", required: true, min: 1 };
  return (
    <Section title={t`Invitations`} about={t`Whoever has a link can register with it.`}>
      <Form submit={t`Make a link`} onSubmit={create}>
        <Field
          label={t`Whom it is for`}
          name="note"
          maxLength={200}
          hint={t`Only admins see this.`}
        />
        <Field
          label={t`People who can use it`}
          name="uses"
          defaultValue={1}
          {...number}
          max={10000}
        />
        <Field label={t`Days that it works`} name="days" defaultValue={7} {...number} max={365} />
      </Form>
      {link && <ShownOnce label={t`Invitation link`} secret={link} />}
      <Rows items={data?.invitations ?? []}>
        {({ id, note, usesLeft, expiresAt }) => (
          <li key={id}>
            <div className="row-main">
              <p dir="auto">{note || t`An invitation`}</p>
              <p className="meta">{whatIsLeft(usesLeft, fullTime(expiresAt))}</p>
            </div>
            <Action run={() => mutate(Revoke, { id }).then(refetchQueries)}>{t`Revoke`}</Action>
          </li>
        )}
      </Rows>
    </Section>
  );
}
