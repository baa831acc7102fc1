import { t } from "@lingui/core/macro";
import { Route, Switch } from "wouter";
import { useViewer } from "../api/hooks";
import { Only } from "../shell/Only";
import { Page, Tabs } from "../ui/Page";
import { Missing } from "../ui/states";
import { ApiKeyAdmin } from "./ApiKeyAdmin";
import { ForumAdmin } from "./ForumAdmin";
import { GroupAdmin } from "./GroupAdmin";
import { MemberAdmin } from "./MemberAdmin";
import { Outbox } from "./Outbox";
import { SiteAdmin } from "./SiteAdmin";
import { Statistics } from "./Statistics";
import { WebhookDeliveries } from "./WebhookDeliveries";
import { SwitchedOffNotice, Webhooks } from "./Webhooks";

const forAdmins = () => [
  { href: "/admin/site", title: t`Site` },
  { href: "/admin/forums", title: t`Forums` },
  { href: "/admin/groups", title: t`Groups` },
  { href: "/admin/keys", title: t`API keys` },
  { href: "/admin/webhooks", title: t`Webhooks` },
];
const forStaff = () => [
  { href: "/admin/members", title: t`Members` },
  { href: "/admin/outbox", title: t`Outbox` },
  { href: "/admin/statistics", title: t`Statistics` },
];

export function AdminPages() {
  const { isAdmin } = useViewer();
  return (
    <Page title={t`Administration`}>
      <Tabs
        label={t`Administration`}
        tabs={isAdmin ? [...forAdmins(), ...forStaff()] : forStaff()}
      />
      {isAdmin && <SwitchedOffNotice />}
      <Switch>
        <Route path="/admin/site">
          <Only who="isAdmin">
            <SiteAdmin />
          </Only>
        </Route>
        <Route path="/admin/keys">
          <Only who="isAdmin">
            <ApiKeyAdmin />
          </Only>
        </Route>
        <Route path="/admin/forums">
          <Only who="isAdmin">
            <ForumAdmin />
          </Only>
        </Route>
        <Route path="/admin/groups">
          <Only who="isAdmin">
            <GroupAdmin />
          </Only>
        </Route>
        <Route path="/admin/webhooks">
          <Only who="isAdmin">
            <Webhooks />
          </Only>
        </Route>
        <Route path="/admin/webhooks/:id">
          <Only who="isAdmin">
            <WebhookDeliveries />
          </Only>
        </Route>
        <Route path="/admin/members" component={MemberAdmin} />
        <Route path="/admin/outbox" component={Outbox} />
        <Route path="/admin/statistics" component={Statistics} />
        <Route>
          <Missing what="page" />
        </Route>
      </Switch>
    </Page>
  );
}
