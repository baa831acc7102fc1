import type { Sink } from "graphql-ws";
import { isTabVisible, Store } from "./store";
import {
  cursorOf,
  eventStream,
  longPolling,
  slowPolling,
  webSocket,
  type StreamRequest,
  type StreamResult,
} from "./transports";

/** A first event comes at once, so a stream that is silent for this long is held up by a proxy. */
const FIRST_EVENT_MS = 8_000;
const LONGEST_RETRY_MS = 10_000;
const PASSING_ERRORS: unknown[] = ["UNAVAILABLE", "RATE_LIMITED", "INTERNAL"];

/** Keeps subscriptions going: over the best transport that works, and from their last cursor. */
export class Streams {
  readonly isOnline = new Store(true);
  private transports = [webSocket(), eventStream(), longPolling()];
  private hasSocketWorked = false;
  private inBackground = slowPolling();

  follow(request: StreamRequest, sink: Sink<StreamResult>): () => void {
    let after = request.variables.after;
    let choice = 0;
    let failedRounds = 0;
    let close = () => {};

    const retry = (hadWorked: boolean) => {
      close();
      if (!hadWorked && choice + 1 < this.transports.length) return open(choice + 1);
      if (!hadWorked) this.isOnline.set(false);
      // The random part spreads out the clients of a server that restarts.
      const delay = Math.min(LONGEST_RETRY_MS, 500 * 2 ** failedRounds++) * (0.5 + Math.random());
      const timer = setTimeout(() => open(0), delay);
      close = () => clearTimeout(timer);
    };

    const open = (chosen: number) => {
      close();
      choice = chosen;
      let isOpen = true;
      let hasWorked = false;
      const fail = () => isOpen && retry(hasWorked);
      const silence = setTimeout(fail, FIRST_EVENT_MS);
      // Over HTTP/1.1 all tabs share six connections, so a hidden one must not hold any.
      const transport = choice && document.hidden ? this.inBackground : this.transports[choice]!;
      const closeTransport = transport(
        { ...request, variables: { ...request.variables, after } },
        {
          next: (result) => {
            if (!isOpen) return;
            if (PASSING_ERRORS.includes(result.errors?.[0]?.extensions?.code)) return fail();
            const cursor = cursorOf(result);
            clearTimeout(silence);
            [after, hasWorked, failedRounds] = [cursor, true, 0];
            this.isOnline.set(true);
            sink.next(result);
            if (!cursor) return sink.complete();
            // A server that came back between two attempts is no reason to give up WebSockets.
            const shouldReturn = choice > 0 && this.hasSocketWorked;
            this.hasSocketWorked = choice === 0;
            if (shouldReturn && isOpen) open(0);
          },
          error: fail,
          complete: fail,
        },
      );
      close = () => {
        close = () => {};
        isOpen = false;
        clearTimeout(silence);
        closeTransport();
      };
    };

    const ended = new AbortController();
    const goOffline = () => {
      this.isOnline.set(false);
      retry(true);
    };
    addEventListener("online", () => open(0), ended);
    addEventListener("offline", goOffline, ended);
    const stopWatchingTab = isTabVisible.subscribe(() => choice && open(choice));
    open(0);
    return () => {
      ended.abort();
      stopWatchingTab();
      close();
    };
  }
}
