import type { Changes } from "@readmark/client";
import { useEffect, useEffectEvent, useState } from "react";
import { useQuery, type AnyVariables, type UseQueryArgs } from "urql";
import { ViewerIdentity } from "./fragments";
import { graphql } from "./graphql";
import { readmark } from "./readmark";
import { useSession } from "./session";
import { useStore } from "./store";

const Identity = graphql(
  `
    query Identity {
      viewer {
        ...ViewerIdentity
      }
    }
  `,
  [ViewerIdentity],
);

const REFETCH_MS = 300;

export function useViewer() {
  const [{ data }] = useQuery({ query: Identity, requestPolicy: "cache-first" });
  const { viewer } = useSession();
  return data?.viewer ?? viewer;
}

/** On coming back to this tab, catches up with a language or a picture that was chosen in another. */
export function useViewerOnReturn() {
  const [, refetch] = useQuery({ query: Identity, requestPolicy: "cache-first" });
  useEffect(() => {
    const catchUp = () => document.hidden || refetch({ requestPolicy: "network-only" });
    document.addEventListener("visibilitychange", catchUp);
    return () => document.removeEventListener("visibilitychange", catchUp);
  }, [refetch]);
}

export const useCounts = () => useStore(readmark.counts()).data ?? undefined;

export const useOnline = () => useStore(readmark.status()).isOnline;

type Concerns = (changes: Changes) => boolean;

/** Calls `refetch` soon after an event that `concerns` the caller: once for a burst, and not while busy. */
export function useRefetchOn(concerns: Concerns, refetch: () => void, isBusy = false) {
  const [isDue, setDue] = useState(false);
  const note = useEffectEvent((changes: Changes) => concerns(changes) && setDue(true));
  const run = useEffectEvent(refetch);
  useEffect(() => readmark.onChanges((changes) => note(changes)), []);
  useEffect(() => {
    if (!isDue || isBusy) return;
    const timer = setTimeout(() => {
      setDue(false);
      run();
    }, REFETCH_MS);
    return () => clearTimeout(timer);
  }, [isDue, isBusy]);
}

/** `useQuery` for a list whose items no event carries, such as a queue. */
export function useLiveQuery<Data, Variables extends AnyVariables>(
  args: UseQueryArgs<Variables, Data>,
  concerns: Concerns,
) {
  const query = useQuery(args);
  const [{ fetching, stale }, refetch] = query;
  useRefetchOn(concerns, refetch, fetching || stale);
  return query;
}

export const always = () => true;
