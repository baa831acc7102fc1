import { createClient as createEventClient } from "graphql-sse";
import { createClient as createSocketClient, type Sink } from "graphql-ws";

export const ENDPOINT = "/graphql";
export const SOCKET_URL = location.origin.replace(/^http/, "ws") + ENDPOINT;

const SILENCE_MS = 15_000;
const LONG_POLL_SECONDS = 25;

/** A subscription to a field that takes `after: $after`, and gives a `cursor`. */
export type StreamRequest = { query: string; variables: Record<string, unknown> };
export type StreamResult = {
  data?: Record<string, unknown> | null;
  errors?: readonly { message: string; extensions?: Record<string, unknown> }[];
};
/** Opens one stream, never retries, and returns the function that closes it. */
export type Transport = (request: StreamRequest, sink: Sink<StreamResult>) => () => void;

export const cursorOf = (result: StreamResult) =>
  (Object.values(result.data ?? {})[0] as { cursor: string } | undefined)?.cursor;

export function webSocket(): Transport {
  let unanswered: number | undefined;
  const client = createSocketClient({
    url: SOCKET_URL,
    retryAttempts: 0,
    keepAlive: SILENCE_MS,
    on: {
      // A browser does not notice by itself that a connection has died.
      ping: (wasReceived) => {
        if (!wasReceived) unanswered = window.setTimeout(client.terminate, SILENCE_MS);
      },
      pong: () => clearTimeout(unanswered),
      closed: () => clearTimeout(unanswered),
    },
  });
  return (request, sink) =>
    client.subscribe(request, {
      ...sink,
      error: (error) => (Array.isArray(error) ? sink.next({ errors: error }) : sink.error(error)),
    });
}

export function eventStream(): Transport {
  const client = createEventClient({ url: ENDPOINT, retryAttempts: 0 });
  return (request, sink) => client.subscribe(request, sink);
}

/** Each subscription has a twin among the queries, which takes `wait` and the same cursor. */
function polling(waitSeconds: number, pauseMs: number): Transport {
  return ({ query, variables }, sink) => {
    const closed = new AbortController();
    const poll = async (after: unknown, wait: number) => {
      const response = await fetch(ENDPOINT, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({
          query: query
            .replace(/^subscription/m, "query")
            .replace("after: $after", `after: $after, wait: ${wait}`),
          variables: { ...variables, after },
        }),
        signal: AbortSignal.any([closed.signal, AbortSignal.timeout(wait * 1000 + SILENCE_MS)]),
      });
      const result: StreamResult = await response.json();
      sink.next(result);
      setTimeout(() => poll(cursorOf(result), waitSeconds).catch(sink.error), pauseMs);
    };
    // Like a subscription, it answers at once the first time.
    poll(variables.after, 0).catch(sink.error);
    return () => closed.abort();
  };
}

export const longPolling = () => polling(LONG_POLL_SECONDS, 200);

/** Holds no connection between its requests. */
export const slowPolling = () => polling(0, 20_000);
