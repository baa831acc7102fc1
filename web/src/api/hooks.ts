import { useEffect, useEffectEvent } from "react";
import { useQuery } from "urql";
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

const REFETCH_MS = 400;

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

/**
 * The cache keeps values current by itself, but not which items a list holds. This calls `refetch`
 * soon after an event that `concerns` the list, once for a whole burst.
 */
export function useRefetchOn(concerns: (changes: Changes) => boolean, refetch: () => void) {
  const { changes } = useSession();
  const isConcerned = useEffectEvent(concerns);
  const run = useEffectEvent(refetch);
  useEffect(() => {
    let timer: number | undefined;
    const stop = changes.subscribe(() => {
      if (!isConcerned(changes.get()!)) return;
      timer ??= window.setTimeout(() => {
        timer = undefined;
        run();
      }, REFETCH_MS);
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [changes]);
}

export const hasTopics = ({ topics, goneTopicIds }: Changes) =>
  topics.length + goneTopicIds.length > 0;
