import { t } from "@lingui/core/macro";
import { lazy, type ComponentType } from "react";
import { Redirect, Route, Switch } from "wouter";
import { ForumIndex } from "../forums/ForumIndex";
import { ForumPage } from "../forums/ForumPage";
import { NewTopicsPage } from "../forums/NewTopicsPage";
import { SearchPage } from "../search/SearchPage";
import { TopicPage } from "../topics/TopicPage";
import { Page } from "../ui/Page";
import { Missing } from "../ui/states";
import { NewTopicPage } from "../writing/NewTopicPage";
import { UnpublishedPage } from "../writing/Unpublished";
import { Only } from "./Only";
import { unfetched } from "./unfetched";

/** A view whose script is fetched when it is first shown. */
const later = <Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, ComponentType>>,
  name: Name,
) =>
  lazy<ComponentType>(async () => ({
    default: await load().then((module) => module[name], unfetched),
  }));

const ProfilePage = later(() => import("../accounts/ProfilePage"), "ProfilePage");
const LogInPage = later(() => import("../accounts/entrance"), "LogInPage");
const RegisterPage = later(() => import("../accounts/entrance"), "RegisterPage");
const HostReturnPage = later(() => import("../accounts/returns"), "HostReturnPage");
const ProviderReturnPage = later(() => import("../accounts/returns"), "ProviderReturnPage");
const ForgotPasswordPage = later(() => import("../accounts/mailedLinks"), "ForgotPasswordPage");
const ResetPasswordPage = later(() => import("../accounts/mailedLinks"), "ResetPasswordPage");
const ConfirmEmailPage = later(() => import("../accounts/mailedLinks"), "ConfirmEmailPage");
const UnsubscribePage = later(() => import("../accounts/MailSettings"), "UnsubscribePage");
const SettingsPages = later(() => import("../accounts/SettingsPages"), "SettingsPages");
const NotificationsPage = later(
  () => import("../notifications/NotificationsPage"),
  "NotificationsPage",
);
const ConversationPages = later(
  () => import("../conversations/ConversationPages"),
  "ConversationPages",
);
const ModerationPages = later(() => import("../moderation/ModerationPages"), "ModerationPages");
const RulesPage = later(() => import("./RulesPage"), "RulesPage");
const AdminPages = later(() => import("../admin/AdminPages"), "AdminPages");

export function Routes() {
  return (
    <Switch>
      <Route path="/" component={ForumIndex} />
      <Route path="/new" component={NewTopicsPage} />
      <Route path="/forums/:id">{({ id }) => <ForumPage id={id} />}</Route>
      <Route path="/forums/:id/new-topic">{({ id }) => <NewTopicPage forumId={id} />}</Route>
      <Route path="/topics/:id">{({ id }) => <TopicPage id={id} />}</Route>
      <Route path="/unpublished" component={UnpublishedPage} />
      <Route path="/search">
        <SearchPage />
      </Route>
      <Route path="/people/:id">
        <ProfilePage />
      </Route>
      <Route path="/rules">
        <RulesPage />
      </Route>
      <Route path="/log-in">
        <LogInPage />
      </Route>
      <Route path="/log-in/host">
        <HostReturnPage />
      </Route>
      <Route path="/log-in/provider">
        <ProviderReturnPage />
      </Route>
      <Route path="/register">
        <RegisterPage />
      </Route>
      <Route path="/forgot-password">
        <ForgotPasswordPage />
      </Route>
      <Route path="/reset-password">
        <ResetPasswordPage />
      </Route>
      <Route path="/confirm-email">
        <ConfirmEmailPage />
      </Route>
      <Route path="/unsubscribe">
        <UnsubscribePage />
      </Route>
      <Route path="/settings/*?">
        <SettingsPages />
      </Route>
      <Route path="/notifications">
        <NotificationsPage />
      </Route>
      <Route path="/messages/*?">
        <Only who="isMember">
          <ConversationPages />
        </Only>
      </Route>
      <Route path="/moderation/*?">
        <Only who="isModerator">
          <ModerationPages />
        </Only>
      </Route>
      <Route path="/admin">
        <Redirect to="/admin/members" replace />
      </Route>
      <Route path="/admin/*">
        <Only who="isStaff">
          <AdminPages />
        </Only>
      </Route>
      <Route>
        <Page title={t`Not found`}>
          <Missing what="page" />
        </Page>
      </Route>
    </Switch>
  );
}
