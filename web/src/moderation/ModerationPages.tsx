import { t } from "@lingui/core/macro";
import { Route, Switch } from "wouter";
import { useCounts } from "../api/hooks";
import { Page, Tabs } from "../ui/Page";
import { Missing } from "../ui/states";
import { AuditLog } from "./AuditLog";
import { DeletedPosts, Reports, WaitingPosts } from "./queues";

export function ModerationPages() {
  const counts = useCounts();
  const tabs = [
    { href: "/moderation", title: t`Waiting`, count: counts?.waitingPostCount },
    { href: "/moderation/reports", title: t`Reports`, count: counts?.reportCount },
    { href: "/moderation/deleted", title: t`Deleted` },
    { href: "/moderation/log", title: t`Log` },
  ];
  return (
    <Page title={t`Moderation`}>
      <Tabs label={t`Moderation`} tabs={tabs} />
      <Switch>
        <Route path="/moderation" component={WaitingPosts} />
        <Route path="/moderation/reports" component={Reports} />
        <Route path="/moderation/deleted" component={DeletedPosts} />
        <Route path="/moderation/log" component={AuditLog} />
        <Route>
          <Missing what="page" />
        </Route>
      </Switch>
    </Page>
  );
}
