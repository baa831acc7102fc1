import { useEffect, useEffectEvent, useState } from "react";
import { useQuery, type AnyVariables, type UseQueryArgs } from "urql";
import { ViewerCounts, ViewerIdentity } from "./fragments";
import { graphql } from "./graphql";
import { useSession, type Changes } from "./session";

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
const Counts = graphql(
  `
    query Counts {
      viewer {
        ...ViewerCounts
      }
    }
  `,
  [ViewerCounts],
);

const REFETCH_MS = 300;

export function useViewer() {
  const [{ data }] = useQuery({ query: Identity, requestPolicy: "cache-first" });
  const { viewer } = useSession();
  return data?.viewer ?? viewer;
}

/** A query of its own, so that no content waits for it. */
export function useCounts() {
  const [{ data }] = useQuery({ query: Counts, requestPolicy: "cache-first" });
  return data?.viewer;
}

type Concerns = (changes: Changes) => boolean;

/** Calls `refetch` soon after an event that `concerns` the caller: once for a burst, and not while busy. */
export function useRefetchOn(concerns: Concerns, refetch: () => void, isBusy = false) {
  const { changes } = useSession();
  const [isDue, setDue] = useState(false);
  const note = useEffectEvent(() => concerns(changes.get()!) && setDue(true));
  const run = useEffectEvent(refetch);
  useEffect(() => changes.subscribe(() => note()), [changes]);
  useEffect(() => {
    if (!isDue || isBusy) return;
    const timer = setTimeout(() => {
      setDue(false);
      run();
    }, REFETCH_MS);
    return () => clearTimeout(timer);
  }, [isDue, isBusy]);
}

/** `useQuery` for a list. The cache keeps values current by itself, but not which items a list holds. */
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

export const hasTopics = ({ topics, goneTopicIds }: Changes) =>
  topics.length + goneTopicIds.length > 0;
