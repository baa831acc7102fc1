import { createContext, use } from "react";
import type { AnyVariables, DocumentInput, OperationResult } from "urql";
import { createClient } from "./client";
import { ForumFlags, TopicSummary, ViewerCounts, ViewerIdentity } from "./fragments";
import { graphql, type ResultOf } from "./graphql";
import { Outbox } from "./outbox";
import { isTabVisible, Store } from "./store";
import { Streams } from "./streams";

const StartVisit = graphql(`
  mutation StartVisit {
    startVisit {
      viewer {
        id
      }
    }
  }
`);

const Launch = graphql(
  `
    query Launch {
      changes {
        cursor
      }
      viewer {
        ...ViewerIdentity
      }
    }
  `,
  [ViewerIdentity],
);

const FollowChanges = graphql(
  `
    subscription FollowChanges($after: String) {
      changes(after: $after) {
        cursor
        reset
        goneTopicIds
        topics {
          ...TopicSummary
        }
        forums {
          ...ForumFlags
          topicCount
        }
        conversations {
          id
          unreadCount
          lastMessage {
            id
            readToken
          }
        }
        goneConversationIds
        viewer {
          ...ViewerCounts
        }
      }
    }
  `,
  [TopicSummary, ForumFlags, ViewerCounts],
);

export type Changes = ResultOf<typeof FollowChanges>["changes"];
export type Session = Awaited<ReturnType<typeof startSession>>;

async function dataOf<Data>(pending: PromiseLike<OperationResult<Data>>) {
  const { data, error } = await pending;
  if (error) throw error;
  return data as Data;
}

/** A login ends the old credential a moment before its response brings the new cookie. */
const NEW_COOKIE_MS = 2_000;

/** One tab at a time, where the browser has locks, so that no late cookie replaces a good one. */
const withCookie = <Result>(change: () => Promise<Result>) =>
  navigator.locks?.request("readmark:cookie", change) ?? change();

/** All that belongs to one credential. `restart` is called to have it replaced by a new one. */
export async function startSession(restart: () => void) {
  const streams = new Streams();
  const { client, refetchAll } = createClient(streams, () => setTimeout(restart, NEW_COOKIE_MS));
  const mutate = <Data, Variables extends AnyVariables>(
    document: DocumentInput<Data, Variables>,
    variables: NoInfer<Variables>,
  ) => dataOf(client.mutation(document, variables));
  const fetch = <Data, Variables extends AnyVariables>(
    document: DocumentInput<Data, Variables>,
    variables: NoInfer<Variables>,
  ) => dataOf(client.query(document, variables, { requestPolicy: "network-only" }));

  await withCookie(() => mutate(StartVisit, {}));
  // With a cursor from before the first query, the stream need not begin with a reset.
  const launch = await fetch(Launch, {});
  const outbox: Outbox = new Outbox(launch.viewer.id, mutate);
  const cursor = new Store(launch.changes.cursor);
  const changes = new Store<Changes | undefined>(undefined);

  const following = client
    .subscription(FollowChanges, { after: cursor.get() })
    .subscribe(({ data }) => {
      if (!data || data.changes.cursor === changes.get()?.cursor) return;
      if (data.changes.viewer.id !== launch.viewer.id) return restart();
      cursor.set(data.changes.cursor);
      if (data.changes.reset) refetchAll();
      changes.set(data.changes);
    });

  let wasOnline = true;
  streams.isOnline.subscribe(() => {
    const isBack = streams.isOnline.get() && !wasOnline;
    wasOnline = streams.isOnline.get();
    if (isBack) void outbox.flush().then(refetchAll);
  });
  const stopWatchingTab = isTabVisible.subscribe(() => outbox.flush());
  void outbox.flush();

  const otherTabs = new BroadcastChannel("readmark:credential");
  otherTabs.onmessage = restart;

  return {
    client,
    /** Like `fetch`, it returns the data or throws the error. */
    mutate,
    fetch,
    refetchAll,
    outbox,
    cursor,
    /** The latest event. Its values are in the cache already. */
    changes,
    isOnline: streams.isOnline,
    viewer: launch.viewer,
    /** Runs a mutation that gives another credential. Every tab then starts a new session. */
    async changeCredential(change: () => Promise<unknown>) {
      await outbox.flush();
      await withCookie(change);
      otherTabs.postMessage(null);
      restart();
    },
    close() {
      otherTabs.onmessage = null;
      following.unsubscribe();
      stopWatchingTab();
      outbox.close();
    },
  };
}

export const SessionContext = createContext<Session | null>(null);

export const useSession = () => use(SessionContext)!;
