import { codeOf, fieldOf } from "./errors";
import { ForumFlags, TopicFlags, ViewerCounts } from "./fragments";
import { graphql } from "./graphql";
import type { Session } from "./session";
import { load, save } from "./storage";

const MarkRead = graphql(
  `
    mutation MarkRead($input: MarkReadInput!) {
      markRead(input: $input) {
        topics {
          ...TopicFlags
        }
        forums {
          ...ForumFlags
        }
        conversations {
          id
          unreadCount
        }
        viewer {
          ...ViewerCounts
        }
      }
    }
  `,
  [TopicFlags, ForumFlags, ViewerCounts],
);

const BATCH_MS = 600;
const RETRY_MS = 5_000;
const TOKENS_PER_CALL = 500;
/** Reads this close together share one time, and one that is this recent counts as "now". */
const SAME_TIME_MS = 10_000;

type Read = { token: string; at: number };

/** Reads on their way to the server. They are stored, so they outlast a reload while offline. */
export class Outbox {
  private timer: number | undefined;
  private sending = Promise.resolve();
  private isClosed = false;

  constructor(
    private viewerId: string,
    private mutate: Session["mutate"],
  ) {}

  private get reads() {
    return load<Read[]>(`reads:${this.viewerId}`) ?? [];
  }

  private set reads(reads: Read[]) {
    save(`reads:${this.viewerId}`, reads.length ? reads : undefined);
  }

  add(token: string) {
    this.reads = [...this.reads, { token, at: Date.now() }];
    this.flushIn(BATCH_MS);
  }

  /** Sends all that waits. It never fails: what could not be sent is tried again later. */
  flush() {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.sending = this.sending.then(() => this.sendAll()).catch(() => this.flushIn(RETRY_MS));
    return this.sending;
  }

  close() {
    this.isClosed = true;
  }

  private flushIn(delay: number) {
    this.timer ??= window.setTimeout(() => this.flush(), delay);
  }

  private async sendAll() {
    for (let oldest; !this.isClosed && (oldest = this.reads[0]);) {
      const { at } = oldest;
      const batch = this.reads.filter((read) => read.at - at < SAME_TIME_MS);
      const tokens = batch.slice(0, TOKENS_PER_CALL).map((read) => read.token);
      await this.send(tokens, Date.now() - at > SAME_TIME_MS ? new Date(at).toISOString() : null);
      this.reads = this.reads.filter((read) => !tokens.includes(read.token));
    }
  }

  private async send(tokens: string[], readAt: string | null) {
    try {
      await this.mutate(MarkRead, { input: { tokens, readAt } });
    } catch (error) {
      if (codeOf(error) !== "BAD_INPUT") throw error;
      // This device's clock is ahead.
      if (fieldOf(error) === "readAt") await this.send(tokens, null);
    }
  }
}
