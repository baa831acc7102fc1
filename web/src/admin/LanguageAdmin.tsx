import { t } from "@lingui/core/macro";
import { useState } from "react";
import { languages, nameOfLanguage } from "../language/client";
import { Checkbox, Field, SelectField, type Values } from "../ui/Form";
import { SiteForm, type Site } from "./SiteForm";

/** A site may be in a language that has no catalogue, which still counts for search. */
export function LanguageAdmin({ site }: { site: Site }) {
  const [chosen, setChosen] = useState(languages.all.includes(site.language) ? site.language : "");
  const read = ({ text, isOn }: Values) => ({
    language: chosen || text("language").trim(),
    forcesLanguage: isOn("forcesLanguage"),
  });
  return (
    <SiteForm site={site} submit={t`Save the language`} read={read}>
      {({ language, forcesLanguage }) => (
        <>
          <SelectField
            label={t`The site's language`}
            name="translated"
            value={chosen}
            onChange={({ target }) => setChosen(target.value)}
          >
            {languages.all.map((tag) => (
              <option key={tag} value={tag} lang={tag}>
                {nameOfLanguage(tag)}
              </option>
            ))}
            <option value="">{t`Another language`}</option>
          </SelectField>
          {!chosen && (
            <Field
              label={t`Language code`}
              name="language"
              required
              defaultValue={language}
              hint={t`Such as de or pt-BR. The forum's own words are not translated into it.`}
            />
          )}
          <Checkbox
            label={t`Use it whatever the reader's browser asks for`}
            hint={t`A member can still choose another.`}
            name="forcesLanguage"
            defaultChecked={forcesLanguage}
          />
        </>
      )}
    </SiteForm>
  );
}
