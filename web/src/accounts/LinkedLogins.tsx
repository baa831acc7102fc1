import { t } from "@lingui/core/macro";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { Action } from "../ui/Action";
import { FormDialog, openDialog } from "../ui/Dialog";
import type { Values } from "../ui/Form";
import { Section } from "../ui/Section";
import { PresentPassword } from "./passwords";
import { leaveFor, useWaysIn } from "./signOn";

const Unlink = graphql(`
  mutation UnlinkIdentity($source: String!) {
    unlinkIdentity(input: { source: $source }) {
      viewer {
        id
      }
    }
  }
`);

export function LinkedLogins() {
  const { mutate, refetchAll } = useSession();
  const ways = useWaysIn();
  if (!ways) return null;
  const { identities, hasPassword } = ways.viewer;
  const provider = ways.loginSources.find(({ url }) => !url);
  const canLink =
    provider && hasPassword && !identities.some(({ source }) => source === provider.source);
  if (!canLink && !identities.length) return null;

  const link = ({ text }: Values) =>
    leaveFor(provider!, { intent: "LINK", next: location.pathname }, text("password"));
  const providerName = provider?.label ?? "";
  const linkLabel = t`Link ${providerName}`;
  const linkDialog = (
    <FormDialog title={linkLabel} submit={t`Continue`} onSubmit={link}>
      <p>{t`Give your password for this forum. Then you sign in there.`}</p>
      <PresentPassword />
    </FormDialog>
  );
  return (
    <Section title={t`Linked logins`} about={t`Other sites through which you log in here.`}>
      {identities.map(({ source, label, name, managesAccount }) => (
        <div className="actions" key={source}>
          <p>
            {name ? t`You log in with ${label}, as ${name}.` : t`You log in with ${label}.`}{" "}
            {managesAccount && t`When your name or address changes there, it changes here.`}
          </p>
          {hasPassword && (
            <Action run={() => mutate(Unlink, { source }).then(refetchAll)}>{t`Unlink`}</Action>
          )}
        </div>
      ))}
      {canLink && (
        <div className="actions">
          <button className="button" onClick={() => openDialog(linkDialog)}>
            {linkLabel}
          </button>
        </div>
      )}
    </Section>
  );
}
