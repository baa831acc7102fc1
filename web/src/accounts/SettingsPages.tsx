import { t } from "@lingui/core/macro";
import { Route, Switch } from "wouter";
import { useViewer } from "../api/hooks";
import { useStore } from "../api/store";
import { ReceiptsSetting } from "../conversations/ReceiptsSetting";
import { IgnoredList } from "../reading/IgnoredList";
import { Only } from "../shell/Only";
import { theme, THEMES } from "../shell/theme";
import { SelectField } from "../ui/Form";
import { Page, Tabs } from "../ui/Page";
import { Section } from "../ui/Section";
import { Missing } from "../ui/states";
import { AccountSettings, ProfileSetting } from "./AccountSettings";
import { OwnApiKeys } from "./apiKeys";
import { Devices } from "./Devices";
import { LanguageSetting } from "./LanguageSetting";
import { MailSettings } from "./MailSettings";

const forAll = () => [
  { href: "/settings", title: t`General` },
  {
    href: "/settings/ignored",
    title: t({ message: "Ignored", context: "the list of all that is ignored" }),
  },
];
const forMembers = () => [
  { href: "/settings/account", title: t`Account` },
  { href: "/settings/mail", title: t`Mail` },
  { href: "/settings/devices", title: t`Devices` },
];

export function SettingsPages() {
  const { isMember } = useViewer();
  const chosenTheme = useStore(theme);
  return (
    <Page title={t`Settings`}>
      <Tabs label={t`Settings`} tabs={isMember ? [...forAll(), ...forMembers()] : forAll()} />
      <Switch>
        <Route path="/settings">
          {isMember && <ProfileSetting />}
          {isMember && (
            <Section title={t`Read receipts`} about={t`For private conversations.`}>
              <ReceiptsSetting />
            </Section>
          )}
          {isMember && <LanguageSetting />}
          <Section title={t`Appearance`} about={t`For this browser.`}>
            <SelectField
              label={t`Theme`}
              name="theme"
              value={chosenTheme}
              onChange={(event) => theme.set(event.target.value)}
            >
              {Object.entries(THEMES).map(([value, label]) => (
                <option key={value} value={value}>
                  {t(label)}
                </option>
              ))}
            </SelectField>
          </Section>
        </Route>
        <Route path="/settings/ignored">
          <IgnoredList />
        </Route>
        <Route path="/settings/account">
          <Only who="isMember">
            <AccountSettings />
          </Only>
        </Route>
        <Route path="/settings/mail">
          <Only who="isMember">
            <MailSettings />
          </Only>
        </Route>
        <Route path="/settings/devices">
          <Only who="isMember">
            <Devices />
            <OwnApiKeys />
          </Only>
        </Route>
        <Route>
          <Missing what="page" />
        </Route>
      </Switch>
    </Page>
  );
}
