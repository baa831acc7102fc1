import { useEffect, useState } from "react";
import type { ResultOf } from "./graphql";
import type { PageFields } from "./fragments";
import { Store, useStore } from "./store";

export type Page<Item> = { nodes: Item[]; pageInfo: ResultOf<typeof PageFields> };
export type Range = {
  first?: number;
  after?: string | null;
  last?: number;
  before?: string | null;
};
/** Without a range, the page to open on. Null if the viewer cannot see the thread. */
type FetchPage<Item> = (range?: Range) => Promise<Page<Item> | null | undefined>;
type State<Item> = { page?: Page<Item> | null; error?: unknown };

export const THREAD_PAGE = 30;
const LARGEST_PAGE = 100;

function join<Item extends { id: string }>(earlier: Page<Item>, later: Page<Item>): Page<Item> {
  const repeated = new Set(later.nodes.map((item) => item.id));
  return {
    nodes: [...earlier.nodes.filter((item) => !repeated.has(item.id)), ...later.nodes],
    pageInfo: {
      hasPreviousPage: earlier.pageInfo.hasPreviousPage,
      startCursor: earlier.pageInfo.startCursor ?? later.pageInfo.startCursor,
      hasNextPage: later.pageInfo.hasNextPage,
      endCursor: later.pageInfo.endCursor ?? earlier.pageInfo.endCursor,
    },
  };
}

/**
 * An unbroken run of posts or messages that grows at both ends. It must have no gap, because a
 * read token covers all that comes before it. So its steps run one at a time.
 */
export class Thread<Item extends { id: string }> extends Store<State<Item>> {
  private steps = Promise.resolve();

  constructor(private fetchPage: FetchPage<Item>) {
    super({});
  }

  /** Before the first page has come, every step is to fetch it. */
  private step(next: (page: Page<Item>) => ReturnType<FetchPage<Item>>) {
    return (this.steps = this.steps.then(async () => {
      const { page } = this.get();
      try {
        this.set({ page: (await (page ? next(page) : this.fetchPage())) ?? null });
      } catch (error) {
        this.set({ page, error });
      }
    }));
  }

  open = () => this.step(async (page) => page);

  loadEarlier = () =>
    this.step(async (page) => {
      const earlier = await this.fetchPage({
        last: THREAD_PAGE,
        before: page.pageInfo.startCursor,
      });
      return earlier && join(earlier, page);
    });

  loadLater = () =>
    this.step(async (page) => {
      const later = await this.fetchPage({ first: THREAD_PAGE, after: page.pageInfo.endCursor });
      return later && join(page, later);
    });

  /** Fetches the whole run again, from where it starts. */
  reload = () =>
    this.step(async ({ nodes, pageInfo }) => {
      const before = pageInfo.hasPreviousPage
        ? await this.fetchPage({ last: 1, before: pageInfo.startCursor })
        : null;
      const wanted = nodes.length + (pageInfo.hasNextPage ? 0 : THREAD_PAGE);
      const first = Math.min(wanted, LARGEST_PAGE);
      let run = await this.fetchPage({ first, after: before?.pageInfo.endCursor });
      while (run?.pageInfo.hasNextPage && run.nodes.length < wanted) {
        const later = await this.fetchPage({ first, after: run.pageInfo.endCursor });
        run = later && join(run, later);
      }
      return run;
    });

  update = (change: (items: Item[]) => Item[]) =>
    this.step(async (page) => ({ ...page, nodes: change(page.nodes) }));
}

/** `fetchPage` is taken once: give the component a `key` to show another thread. */
export function useThread<Item extends { id: string }>(fetchPage: FetchPage<Item>) {
  const [thread] = useState(() => new Thread(fetchPage));
  useEffect(() => void thread.open(), [thread]);
  return { thread, ...useStore(thread) };
}
