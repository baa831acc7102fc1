import { t } from "@lingui/core/macro";
import { ChevronRight } from "lucide-react";
import { useEffect, type ReactNode } from "react";
import { Link } from "wouter";
import { useCounts, useViewer } from "../api/hooks";
import { isolated } from "../language/direction";

export type Crumb = { href: string; title: string };

type Props = {
  title: string;
  trail?: Crumb[];
  picture?: ReactNode;
  subtitle?: ReactNode;
  actions?: ReactNode;
  narrow?: boolean;
  children?: ReactNode;
};

export function Page({ title, trail, picture, subtitle, actions, narrow, children }: Props) {
  return (
    <div className={narrow ? "page narrow" : "page"}>
      <TabTitle title={title} />
      {trail && (
        <nav className="trail" aria-label={t`Breadcrumb`}>
          {trail.map(({ href, title }) => (
            <span key={href}>
              <Link href={href}>{title}</Link>
              <ChevronRight />
            </span>
          ))}
        </nav>
      )}
      <header className="page-head">
        {picture}
        <div className="page-title">
          <h1 dir="auto">{title}</h1>
          {subtitle && <div className="subtitle">{subtitle}</div>}
        </div>
        {actions && <div className="actions">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

function TabTitle({ title }: { title: string }) {
  const counts = useCounts();
  const { name } = useViewer().site;
  const waiting = counts ? counts.newTopicCount + counts.unreadMessageCount : 0;
  useEffect(() => {
    const prefix = waiting ? `(${waiting}) ` : "";
    document.title = `${prefix}${isolated(title)} · ${isolated(name)}`;
    return () => void (document.title = `${prefix}${name}`);
  }, [title, waiting, name]);
  return null;
}

export function Tabs({ label, tabs }: { label: string; tabs: (Crumb & { count?: number })[] }) {
  const current = tabs.findLast(({ href }) => `${location.pathname}/`.startsWith(`${href}/`))?.href;
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ href, title, count }) => (
        <Link key={href} href={href} aria-current={href === current ? "page" : undefined}>
          {title}
          {!!count && <span className="count">{count}</span>}
        </Link>
      ))}
    </nav>
  );
}
