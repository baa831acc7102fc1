import { cacheExchange } from "@urql/exchange-graphcache";
import {
  Client,
  fetchExchange,
  mapExchange,
  subscriptionExchange,
  type Exchange,
  type Operation,
} from "urql";
import { pipe, tap } from "wonka";
import { codeOf } from "./errors";
import { LateAnswers } from "./lateAnswers";
import type { Streams } from "./streams";
import { ENDPOINT, type StreamRequest } from "./transports";

/** An object with an id is stored once, so an event or a payload updates every view of it. */
const normalisedCache = () =>
  cacheExchange({
    keys: new Proxy({}, { get: () => (data: { id?: string }) => data.id ?? null }),
  });

/** Notes which queries are on screen. */
const trackQueries =
  (active: Map<number, Operation>): Exchange =>
  ({ forward }) =>
  (operations) =>
    forward(
      pipe(
        operations,
        tap((operation) => {
          if (operation.kind === "teardown") active.delete(operation.key);
          else if (operation.kind === "query") active.set(operation.key, operation);
        }),
      ),
    );

export function createClient(streams: Streams, onCredentialEnded: () => void) {
  const active = new Map<number, Operation>();
  const lateAnswers = new LateAnswers();
  const client = new Client({
    url: ENDPOINT,
    preferGetMethod: false,
    requestPolicy: "cache-and-network",
    exchanges: [
      mapExchange({
        onError(error, operation) {
          // From a mutation it can also mean "log in first" or "wrong password".
          const hasEnded = codeOf(error) === "UNAUTHENTICATED" && operation.kind === "subscription";
          if (hasEnded) onCredentialEnded();
        },
      }),
      trackQueries(active),
      normalisedCache(),
      lateAnswers.exchange,
      subscriptionExchange({
        forwardSubscription: ({ query, variables }) => ({
          subscribe: (sink) => ({
            unsubscribe: streams.follow({ query, variables } as StreamRequest, sink as never),
          }),
        }),
      }),
      fetchExchange,
    ],
  });

  const refetchAll = () => {
    for (const query of [...active.values()]) {
      const context = { ...query.context, requestPolicy: "network-only" } as const;
      const again = client.createRequestOperation("query", query, context);
      lateAnswers.afterAnswer(query.key, () => client.reexecuteOperation(again));
    }
  };
  return { client, refetchAll };
}
