import { t } from "@lingui/core/macro";
import { useState } from "react";
import { useQuery } from "urql";
import { KeyFields, KeyRow } from "../accounts/apiKeys";
import { useMemberIds } from "../accounts/MemberPicker";
import { PageFields } from "../api/fragments";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { Checkbox, Field, Form, type Values } from "../ui/Form";
import { PagedList } from "../ui/PagedList";
import { useAfter } from "../ui/Pager";
import { Section } from "../ui/Section";
import { ShownOnce } from "../ui/ShownOnce";
import { Loaded } from "../ui/states";

const All = graphql(
  `
    query ApiKeys($after: String) {
      apiKeys(after: $after) {
        nodes {
          ...KeyFields
        }
        pageInfo {
          ...PageFields
        }
      }
    }
  `,
  [KeyFields, PageFields],
);
const Create = graphql(`
  mutation CreateApiKey($input: CreateApiKeyInput!) {
    createApiKey(input: $input) {
      id
      token
    }
  }
`);

export function ApiKeyAdmin() {
  const { mutate, refetchQueries } = useSession();
  const query = useQuery({ query: All, variables: { after: useAfter() } });
  const memberIds = useMemberIds();
  const [token, setToken] = useState<string>();
  async function create({ text, isOn }: Values, form: HTMLFormElement) {
    const [authorId = ""] = await memberIds([text("member")]);
    const input = { authorId, name: text("name"), readOnly: isOn("readOnly") };
    setToken((await mutate(Create, { input })).createApiKey.token);
    form.reset();
    refetchQueries();
  }
  return (
    <>
      <Section
        title={t`New API key`}
        about={t`A bot or a backend sends it as a bearer token, and has the member's rights. It reaches no conversation, address or password.`}
      >
        <Form submit={t`Make a key`} onSubmit={create}>
          <Field label={t`What it is for`} name="name" required maxLength={40} autoComplete="off" />
          <Field
            label={t`Acts as`}
            name="member"
            required
            autoComplete="off"
            hint={t`A member's name. They see the key, and can revoke it.`}
          />
          <Checkbox label={t`Read-only`} name="readOnly" />
        </Form>
        {token && <ShownOnce label={t`The key`} secret={token} />}
      </Section>
      <Loaded query={query}>
        {({ apiKeys }) => (
          <PagedList page={apiKeys} empty={null}>
            {(key) => <KeyRow key={key.id} apiKey={key} />}
          </PagedList>
        )}
      </Loaded>
    </>
  );
}
