import { msg, t } from "@lingui/core/macro";
import { useQuery } from "urql";
import { Checkbox, Field, SelectField, TextField, type Values } from "../ui/Form";
import { Section } from "../ui/Section";
import { Loaded } from "../ui/states";
import { Invitations } from "./Invitations";
import { LanguageAdmin } from "./LanguageAdmin";
import { PictureAdmin } from "./PictureAdmin";
import { Settings, SiteForm, type Site } from "./SiteForm";
import { REGISTRATION } from "./siteWords";

/** As in base.css. */
const DEFAULT_ACCENT = "#2f55d4";
const NUMBERS = [
  ["newcomerDays", msg`Days that a member is new`],
  ["newcomerConversationsPerDay", msg`Conversations that they may start in a day`],
  ["newcomerLinksPerPost", msg`Links in a post, past which it waits for approval`],
] as const;

function Appearance({ site }: { site: Site }) {
  const read = ({ text }: Values) => ({
    name: text("name"),
    description: text("description"),
    accentColor: text("accentColor") === DEFAULT_ACCENT ? "" : text("accentColor"),
    rules: text("rules"),
  });
  return (
    <SiteForm site={site} submit={t`Save the site`} read={read}>
      {({ name, description, accent, rules }) => (
        <>
          <Field
            label={t({ message: "Name", context: "of a thing" })}
            name="name"
            required
            maxLength={40}
            defaultValue={name}
          />
          <Field label={t`Description`} name="description" defaultValue={description} />
          <Field
            label={t`Accent colour`}
            name="accentColor"
            type="color"
            defaultValue={accent?.color ?? DEFAULT_ACCENT}
            hint={t`It is made lighter or darker where it would be hard to read.`}
          />
          <TextField
            label={t`Rules`}
            name="rules"
            rows={8}
            defaultValue={rules}
            hint={t`In Markdown. Each page links to them.`}
          />
        </>
      )}
    </SiteForm>
  );
}

function Registration({ site }: { site: Site }) {
  const read = ({ text, isOn }: Values) => ({
    registration: text("registration") as Site["registration"],
    guestsAlwaysWrite: isOn("guestsAlwaysWrite"),
  });
  return (
    <SiteForm site={site} submit={t`Save registration`} read={read}>
      {({ registration, guestsAlwaysWrite }) => (
        <>
          <SelectField label={t`Who may register`} name="registration" defaultValue={registration}>
            {Object.entries(REGISTRATION).map(([value, label]) => (
              <option key={value} value={value}>
                {t(label)}
              </option>
            ))}
          </SelectField>
          <Checkbox
            label={t`Let guests write even while registration is restricted`}
            hint={t`Only in the forums whose writers include everyone.`}
            name="guestsAlwaysWrite"
            defaultChecked={guestsAlwaysWrite}
          />
        </>
      )}
    </SiteForm>
  );
}

function Newcomers({ site }: { site: Site }) {
  const read = ({ text, isOn }: Values) => ({
    limitsNewcomers: isOn("limitsNewcomers"),
    ...Object.fromEntries(NUMBERS.map(([name]) => [name, Number(text(name))])),
  });
  const range = { type: "number", required: true, min: 0, max: 1000 };
  return (
    <SiteForm site={site} submit={t`Save the limits`} read={read}>
      {(shown) => (
        <>
          <Checkbox
            label={t`Limit newcomers`}
            name="limitsNewcomers"
            defaultChecked={shown.limitsNewcomers}
          />
          {NUMBERS.map(([name, label]) => (
            <Field key={name} label={t(label)} name={name} defaultValue={shown[name]} {...range} />
          ))}
        </>
      )}
    </SiteForm>
  );
}

export function SiteAdmin() {
  const query = useQuery({ query: Settings, requestPolicy: "network-only" });
  return (
    <Loaded query={query}>
      {({ site }) => (
        <>
          <Section
            title={t`The site`}
            about={t`Its name is in the header, in the tab and in mails.`}
          >
            <Appearance site={site} />
          </Section>
          <Section
            title={t`Language`}
            about={t`For search engines, for finding words in search, and for readers whose browser asks for none of the forum's languages.`}
          >
            <LanguageAdmin site={site} />
          </Section>
          <Section
            title={t`Pictures`}
            about={t`The logo is in the header, and the icon in the tab.`}
          >
            <PictureAdmin site={site} />
          </Section>
          <Section
            title={t`Registration`}
            about={t`Those who are members already are not affected.`}
          >
            <Registration site={site} />
          </Section>
          {site.registration === "INVITATION" && <Invitations />}
          <Section
            title={t`Newcomers`}
            about={t`Guests and new members. Moderators and those in a group of yours are never limited.`}
          >
            <Newcomers site={site} />
          </Section>
        </>
      )}
    </Loaded>
  );
}
