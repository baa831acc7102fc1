import { i18n } from "@lingui/core";
import { I18nProvider } from "@lingui/react";
import type { Identity } from "@readmark/client";
import { useEffect, useRef, useState } from "react";
import { Provider } from "urql";
import { Router } from "wouter";
import { useOnline, useViewer, useViewerOnReturn } from "../api/hooks";
import { readmark } from "../api/readmark";
import { createSession, SessionContext, type Session } from "../api/session";
import { useStore } from "../api/store";
import { languages, useLanguage } from "../language/client";
import { Failed, Loading } from "../ui/states";
import { toast, Toasts } from "../ui/toasts";
import { wordReason } from "../ui/wording";
import { takeOverDrafts } from "../writing/drafts";
import { useRoutedPath } from "./address";
import { Layout } from "./Layout";

/** There is no viewer while the credential changes, so every view starts anew afterwards. */
export function App() {
  const { viewer, error } = useStore(readmark.status());
  useStore(languages.active); // Every view is drawn again in another language.
  return (
    <I18nProvider i18n={i18n}>
      {viewer ? (
        <Visit viewer={viewer} />
      ) : (
        <main className="launch">
          {error ? <Failed error={error} retry={() => readmark.refresh()} /> : <Loading />}
        </main>
      )}
      <Toasts />
    </I18nProvider>
  );
}

/** Nothing is said before the visitor's language has come. A later change keeps what is on screen. */
function WordedLayout() {
  useViewerOnReturn();
  const hasWords = useLanguage(useViewer());
  const [hadWords, setHadWords] = useState(hasWords);
  if (hasWords && !hadWords) setHadWords(true);
  return hadWords ? (
    <Layout />
  ) : (
    <main className="launch">
      <Loading />
    </main>
  );
}

let previous: Session | undefined;

/** A ban or a new password ends a member's session while they look at the page. */
function tellOfEnd(session: Session) {
  if (previous?.viewer.isMember && !previous.isLeaving() && !session.viewer.isMember)
    toast(wordReason({ code: "UNAUTHENTICATED", reason: "SESSION_ENDED" })!);
  previous = session;
}

function Visit({ viewer }: { viewer: Identity }) {
  const [session] = useState(() => {
    if (viewer.isMember) takeOverDrafts(viewer);
    return createSession(viewer);
  });
  useEffect(() => tellOfEnd(session), [session]);
  const { refetchQueries } = session;
  useEffect(() => readmark.onChanges(({ reset }) => reset && refetchQueries()), [refetchQueries]);

  const isOnline = useOnline();
  const wasOnline = useRef(true);
  useEffect(() => {
    if (isOnline && !wasOnline.current) refetchQueries();
    wasOnline.current = isOnline;
  }, [isOnline, refetchQueries]);

  return (
    <SessionContext value={session}>
      <Provider value={session.client}>
        <Router hook={useRoutedPath}>
          <WordedLayout />
        </Router>
      </Provider>
    </SessionContext>
  );
}
