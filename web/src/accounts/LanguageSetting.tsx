import { t } from "@lingui/core/macro";
import { graphql } from "../api/graphql";
import { useViewer } from "../api/hooks";
import { useSession } from "../api/session";
import { languages, nameOfLanguage } from "../language/client";
import { SelectField } from "../ui/Form";
import { Section } from "../ui/Section";
import { attempt } from "../ui/toasts";

const SetLanguage = graphql(`
  mutation SetLanguage($language: String) {
    setLanguage(input: { language: $language }) {
      viewer {
        id
        language
      }
    }
  }
`);

export function LanguageSetting() {
  const { mutate } = useSession();
  const { language, site } = useViewer();
  const byDefault = nameOfLanguage(languages.choose({ site }));
  return (
    <Section title={t`Language`} about={t`For all your devices, and for mails.`}>
      <SelectField
        label={t`Your language`}
        name="language"
        value={languages.match(language) ?? ""}
        onChange={({ target: { value } }) =>
          attempt(() => mutate(SetLanguage, { language: value || null }))
        }
      >
        <option value="">{t`Automatic (${byDefault})`}</option>
        {languages.all.map((tag) => (
          <option key={tag} value={tag} lang={tag}>
            {nameOfLanguage(tag)}
          </option>
        ))}
      </SelectField>
    </Section>
  );
}
