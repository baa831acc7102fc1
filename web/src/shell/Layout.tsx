import { t } from "@lingui/core/macro";
import { WifiOff } from "lucide-react";
import { Component, Suspense, useEffect, useRef, type ReactNode } from "react";
import { Link, useLocation, useSearch } from "wouter";
import { useOnline, useViewer } from "../api/hooks";
import { useDevice } from "../push/device";
import { openRowOfBadge } from "../reading/Badge";
import { Dialogs } from "../ui/Dialog";
import { Failed, Loading } from "../ui/states";
import { Header } from "./Header";
import { Routes } from "./Routes";
import { useBranding } from "./useBranding";

// A view that is reached by a link starts at its top. Going back is left to the browser.
addEventListener("pushState", () => {
  history.scrollRestoration = "auto";
  scrollTo(0, 0);
});

export function Layout() {
  useDevice();
  const isOnline = useOnline();
  const { site } = useViewer();
  useBranding();
  const [path] = useLocation();
  const address = `${path}?${useSearch()}`;
  const main = useRef<HTMLElement>(null);

  // The link that led to a view is gone, so the keyboard goes on from the view's start.
  const firstPath = useRef(path);
  useEffect(() => {
    if (path === firstPath.current) return;
    firstPath.current = "";
    if (!main.current!.contains(document.activeElement))
      main.current!.focus({ preventScroll: true });
  }, [path]);

  return (
    <>
      <a className="skip button" href="#content">
        {t`Skip to content`}
      </a>
      <div className="top">
        <Header />
        <div role="status">
          {!isOnline && (
            <p className="offline">
              <WifiOff />{" "}
              {t`You are offline. Drafts and what you read are kept until you are back.`}
            </p>
          )}
        </div>
      </div>
      <main id="content" tabIndex={-1} ref={main} onClick={openRowOfBadge}>
        <Boundary key={address}>
          <Suspense fallback={<Loading />}>
            <Routes />
          </Suspense>
        </Boundary>
      </main>
      <footer className="foot">
        <span>{t`Runs on readmark`}</span>
        {site.hasRules && <Link href="/rules">{t`Rules`}</Link>}
        <a href="/graphql">{t`Explore the API`}</a>
      </footer>
      <Dialogs />
    </>
  );
}

/** A view that throws leaves the header in place. */
class Boundary extends Component<{ children: ReactNode }> {
  state: { error?: unknown } = {};

  static getDerivedStateFromError = (error: unknown) => ({ error });

  render() {
    const { error } = this.state;
    return error ? <Failed error={error} retry={() => location.reload()} /> : this.props.children;
  }
}
