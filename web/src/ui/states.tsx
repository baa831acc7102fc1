import { msg, t } from "@lingui/core/macro";
import type { State, Store } from "@readmark/client";
import { CloudOff, SearchX, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { UseQueryResponse } from "urql";
import { Link } from "wouter";
import { messageOf } from "../api/errors";
import { useStore } from "../api/store";

export function Loading() {
  return (
    <div className="card skeleton" role="status" aria-label={t`Loading`}>
      <div />
      <div />
      <div />
    </div>
  );
}

type EmptyProps = { icon: LucideIcon; title: string; children?: ReactNode };

export function Empty({ icon: Icon, title, children }: EmptyProps) {
  return (
    <div className="card empty">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Failed({ error, retry }: { error: unknown; retry: () => void }) {
  return (
    <Empty icon={CloudOff} title={t`This could not be loaded`}>
      <p role="alert">{messageOf(error)}</p>
      <button className="button" onClick={retry}>
        {t`Try again`}
      </button>
    </Empty>
  );
}

const MISSING = {
  conversation: msg`This conversation was not found`,
  forum: msg`This forum was not found`,
  page: msg`This page was not found`,
  person: msg`This person was not found`,
  topic: msg`This topic was not found`,
};

export function Missing({ what }: { what: keyof typeof MISSING }) {
  return (
    <Empty icon={SearchX} title={t(MISSING[what])}>
      <p>{t`It may have been removed, or you may need to log in to see it.`}</p>
      <Link className="button" href="/">
        {t`Go to the forums`}
      </Link>
    </Empty>
  );
}

type LoadedProps<Data> = {
  query: UseQueryResponse<Data, never> | UseQueryResponse<Data, object>;
  children: (data: Data) => ReactNode;
};

/** A query's loading and error states. What was loaded stays on show if a refetch fails. */
export function Loaded<Data>({ query: [{ data, error }, refetch], children }: LoadedProps<Data>) {
  if (data) return children(data);
  return error ? <Failed error={error} retry={() => refetch()} /> : <Loading />;
}

type FollowedProps<Data> = {
  store: Store<State<Data>> & { refresh: () => void };
  /** For what the viewer cannot see. */
  missing?: ReactNode;
  children: (data: Data) => ReactNode;
};

/** `Loaded` for one of the package's stores. */
export function Followed<Data>({ store, missing, children }: FollowedProps<Data>) {
  const { data, error } = useStore(store);
  if (data !== undefined) return data === null ? missing : children(data);
  return error ? <Failed error={error} retry={store.refresh} /> : <Loading />;
}
