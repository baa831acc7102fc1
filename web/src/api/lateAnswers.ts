import type { Exchange, Operation, OperationResult } from "urql";
import { fromArray, mergeMap, pipe, tap } from "wonka";

/** What has happened since a request was sent. */
type Meanwhile = { events: OperationResult[]; refetch?: () => void };

/**
 * Answers and events travel apart, so an answer can be older than an event that came before it.
 * The cache would keep the answer. This goes between the cache and the network, and puts that right.
 */
export class LateAnswers {
  private underWay = new Map<Operation, Meanwhile>();

  readonly exchange: Exchange =
    ({ forward }) =>
    (operations) =>
      pipe(
        operations,
        tap((operation) => this.sent(operation)),
        forward,
        mergeMap((result) => fromArray([result, ...this.received(result)])),
      );

  /** urql drops a refetch of a query that is under way, so it has to wait for the answer. */
  afterAnswer(key: number, refetch: () => void) {
    const waitedFor = [...this.underWay].filter(([operation]) => operation.key === key);
    for (const [, meanwhile] of waitedFor) meanwhile.refetch = refetch;
    if (!waitedFor.length) refetch();
  }

  private sent(operation: Operation) {
    if (operation.kind === "teardown") {
      for (const other of this.underWay.keys())
        if (other.key === operation.key) this.underWay.delete(other);
    } else if (operation.kind !== "subscription") this.underWay.set(operation, { events: [] });
  }

  /** Returns the events to apply once more. They hold present values, so a repeat is harmless. */
  private received(result: OperationResult) {
    if (result.operation.kind === "subscription" && !result.error)
      for (const { events } of this.underWay.values()) events.push(result);
    const { events = [], refetch } = this.underWay.get(result.operation) ?? {};
    this.underWay.delete(result.operation);
    if (refetch) setTimeout(refetch);
    return events;
  }
}
