import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { KeyRound } from "lucide-react";
import { AuthorFields } from "../api/fragments";
import { graphql, type ResultOf } from "../api/graphql";
import { always, useLiveQuery } from "../api/hooks";
import { useSession } from "../api/session";
import { FormDialog, openDialog } from "../ui/Dialog";
import { PersonLink } from "../ui/Person";
import { Rows } from "../ui/Rows";
import { Time } from "../ui/Time";

export const KeyFields = graphql(
  `
    fragment KeyFields on ApiKey {
      id
      name
      readOnly
      createdAt
      lastUsedAt
      author {
        ...AuthorFields
      }
      createdBy {
        ...AuthorFields
      }
    }
  `,
  [AuthorFields],
);
const Own = graphql(
  `
    query OwnApiKeys {
      viewer {
        id
        apiKeys {
          ...KeyFields
        }
      }
    }
  `,
  [KeyFields],
);
const Revoke = graphql(`
  mutation RevokeApiKey($id: ID!) {
    revokeApiKey(input: { id: $id }) {
      deletedId
    }
  }
`);

export function KeyRow({ apiKey }: { apiKey: ResultOf<typeof KeyFields> }) {
  const { mutate, refetchQueries } = useSession();
  const { id, name, readOnly, author, createdBy, createdAt, lastUsedAt } = apiKey;
  const dialog = (
    <FormDialog
      title={t`Revoke ${name}`}
      submit={t`Revoke`}
      danger
      onSubmit={() => mutate(Revoke, { id }).then(refetchQueries)}
    >
      <p>{t`The program that uses it stops working at once. This cannot be undone.`}</p>
    </FormDialog>
  );
  return (
    <li>
      <span className="forum-icon">
        <KeyRound />
      </span>
      <div className="row-main">
        <p>
          <bdi>{name}</bdi> {readOnly && <span className="badge">{t`Read-only`}</span>}
        </p>
        <p className="meta">
          <Trans>
            Acts as <PersonLink author={author} /> · made by <PersonLink author={createdBy} />{" "}
            <Time value={createdAt} />
          </Trans>{" "}
          ·{" "}
          {lastUsedAt ? (
            <Trans>
              last used <Time value={lastUsedAt} />
            </Trans>
          ) : (
            t`never used`
          )}
        </p>
      </div>
      <button className="button" onClick={() => openDialog(dialog)}>
        {t`Revoke`}
      </button>
    </li>
  );
}

export function OwnApiKeys() {
  const keys = useLiveQuery({ query: Own }, always)[0].data?.viewer.apiKeys ?? [];
  if (!keys.length) return null;
  return (
    <>
      <header className="category">
        <h2 className="row-title">{t`API keys`}</h2>
        <p className="meta">
          {t`With these, programs act as you. They cannot reach your conversations, address or password.`}
        </p>
      </header>
      <Rows items={keys}>{(key) => <KeyRow key={key.id} apiKey={key} />}</Rows>
    </>
  );
}
