import { Route, Switch } from "wouter";
import { ConversationPage } from "./ConversationPage";
import { Inbox } from "./Inbox";
import { NewConversation } from "./NewConversation";

export const ConversationPages = () => (
  <Switch>
    <Route path="/messages/new" component={NewConversation} />
    <Route path="/messages/:id">{({ id }) => <ConversationPage id={id} />}</Route>
    <Route component={Inbox} />
  </Switch>
);
