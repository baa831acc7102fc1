import { t } from "@lingui/core/macro";
import type { VariablesOf } from "gql.tada";
import { useState, type ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql";
import { useSession } from "../api/session";
import { Form, type Values } from "../ui/Form";
import { toast } from "../ui/toasts";

export const Settings = graphql(`
  query SiteSettings {
    site {
      name
      description
      accent {
        color
      }
      rules
      registration
      guestsAlwaysWrite
      language
      forcesLanguage
      limitsNewcomers
      newcomerDays
      newcomerConversationsPerDay
      newcomerLinksPerPost
      guestsUpload
      pictureHosts
    }
  }
`);
export const UpdateSite = graphql(`
  mutation UpdateSite($input: UpdateSiteInput!) {
    updateSite(input: $input) {
      viewer {
        id
      }
    }
  }
`);

export type Site = ResultOf<typeof Settings>["site"];
type Input = VariablesOf<typeof UpdateSite>["input"];

type FormProps = {
  site: Site;
  submit: string;
  read: (values: Values) => Input;
  children: (shown: Site) => ReactNode;
};

/** It sends only what was changed in it, and so undoes no other admin's change. */
export function SiteForm({ site, submit, read, children }: FormProps) {
  const { mutate, refetchAll } = useSession();
  const [shown] = useState(site);
  const [saved, setSaved] = useState<Record<string, unknown>>({
    ...shown,
    accentColor: shown.accent?.color ?? "",
  });
  async function save(values: Values) {
    const changed = Object.entries(read(values)).filter(
      ([name, value]) => String(value) !== String(saved[name]),
    );
    const input = Object.fromEntries(changed);
    await mutate(UpdateSite, { input });
    setSaved({ ...saved, ...input });
    refetchAll();
    toast(t`Saved.`);
  }
  return (
    <Form submit={submit} onSubmit={save}>
      {children(shown)}
    </Form>
  );
}
