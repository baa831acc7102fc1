import type { ReadmarkError } from "./errors.js";
import type { Operations } from "./generated.js";
import { between, LiveRun, type Page, type Range, type Run } from "./run.js";
import type { Session } from "./session.js";
import type { Changes, OpenTopic, Post, SentPost, TopicFlags } from "./types.js";

/** A span whose tokens were rejected later than this is dropped: a markUnread may be newer. */
const RESEND_MS = 60_000;

export type ThreadOptions = {
  /** A post's id, or one of these words. The default is the first new post. */
  at?: "first" | "last" | (string & {}) | null;
  /** A cursor of the topic's posts, in place of `at`: the thread starts after it. */
  after?: string;
  /** A thread with a key is remembered, and is where it was when it is shown again. */
  key?: string;
  pageSize?: number;
};
export type Draft = { body: string; clientKey?: string };

type Rest = { topic: OpenTopic };
export type ThreadData = Run<Post> & Rest;
type TopicEvent = Operations["FollowTopic"]["data"]["topicChanges"];

export const randomKey = () => Date.now().toString(36) + Math.random().toString(36).slice(2);

/** A topic and a stretch of its posts. */
export class Thread extends LiveRun<Post, Rest> {
  /** The first new post when the thread was opened, for a divider that stays while one reads. */
  firstNewId: string | undefined;
  /** Raised when what was shown so far stops counting: it was marked unread, or got a post inside. */
  epoch = 0;
  protected isDescending = false;
  private furthestShown = "";

  constructor(
    session: Session,
    private id: string,
    private options: ThreadOptions,
  ) {
    super(session, {}, options.pageSize);
  }

  /** Adds the page before at the start. */
  loadEarlier = () =>
    this.grow("hasPreviousPage", ({ startCursor }) => ({
      last: this.pageSize,
      before: startCursor,
    }));

  /** Reports that these two posts and all between them were shown. Call it in any order. */
  markShown(fromId: string, throughId = fromId) {
    this.report(between(this.get().data?.nodes ?? [], fromId, throughId), true);
  }

  /** Marks the whole topic read, shown or not. */
  async markRead() {
    const tokens = (await this.fetchPage({ last: 1 }))?.nodes.map((post) => post.readToken) ?? [];
    await this.session.run("MarkRead", { tokens }, true);
  }

  /** The post comes into the thread with its event, so that none before it is left out. */
  async reply({ clientKey = randomKey(), ...draft }: Draft & { guestName?: string }) {
    const variables = { ...draft, clientKey, topicId: this.id };
    const { post } = (await this.session.run("Reply", variables)).createPost;
    if (post.isWaiting) await this.refresh();
    return post as SentPost;
  }

  override hear(changes: Changes) {
    super.hear(changes);
    if (changes.topics.some(({ id }) => id === this.id)) this.exists();
  }

  protected override async open() {
    const { at, after } = this.options;
    const page = await this.fetchPage(
      after
        ? { first: this.pageSize, after }
        : at === "last"
          ? { last: this.pageSize }
          : { first: this.pageSize, around: at === "first" ? null : at, aroundFirstNew: !at },
    );
    this.firstNewId = page?.topic.firstNewPost?.id;
    return page;
  }

  protected async fetchPage(range: Range & { around?: string | null; aroundFirstNew?: boolean }) {
    const found = (await this.session.run("Thread", { id: this.id, ...range })).topic;
    if (!found) return null;
    const { posts, ...topic } = found;
    // It differs after a merge.
    this.id = topic.id;
    return { ...(posts as Page<Post>), topic: topic as OpenTopic };
  }

  /** Flags come from `changes` alone, and the rest from the topic's own stream, so none races. */
  protected apply(data: ThreadData, { topics }: Changes) {
    const changed = topics.find(({ id }) => id === data.topic.id);
    return changed ? { ...data, topic: { ...data.topic, ...flagsOf(changed) } } : data;
  }

  protected override follow({ topic: { id } }: ThreadData, after: string) {
    const next = ({ reset, topic, posts, gonePostIds }: TopicEvent) => {
      if (reset || !topic) return this.invalidate();
      this.update((data) => ({
        ...this.place(data, posts as Post[], gonePostIds),
        topic: { ...data.topic, ...(topic as OpenTopic), ...flagsOf(data.topic) },
      }));
    };
    const refused = (error: ReadmarkError) => this.refused(error);
    return this.session.follow("FollowTopic", { id, after }, { next, refused });
  }

  protected override settle(data: ThreadData) {
    const firstNew = data.topic.firstNewPost?.orderKey;
    const nodes = data.nodes.map((post) => {
      const counts = !post.viewerDidAuthor && !post.author.isIgnored;
      const isNew = counts && !!firstNew && post.orderKey >= firstNew;
      return post.isNew === isNew ? post : { ...post, isNew };
    });
    const before = this.get().data;
    if (before && (this.wasMarkedUnread(before, firstNew) || hasPostInside(before.nodes, nodes))) {
      this.epoch++;
      this.furthestShown = "";
    }
    return { ...data, nodes };
  }

  private wasMarkedUnread({ topic }: ThreadData, firstNew: string | undefined) {
    const before = topic.firstNewPost?.orderKey;
    return !!firstNew && firstNew <= this.furthestShown && (!before || firstNew < before);
  }

  private report(posts: Post[], mayResend: boolean) {
    const [first, last] = [posts[0], posts.at(-1)];
    if (!first || !last) return;
    if (last.orderKey > this.furthestShown) this.furthestShown = last.orderKey;
    const [epoch, shownAt] = [this.epoch, Date.now()];
    // A markUnread on another device ends all tokens, also for what the reader goes on to see.
    const resend = async () => {
      await this.refresh();
      const renewed = between(this.get().data?.nodes ?? [], first.id, last.id);
      if (epoch === this.epoch && Date.now() - shownAt < RESEND_MS) this.report(renewed, false);
    };
    const span = {
      topicId: this.id,
      from: first.readToken,
      low: first.orderKey,
      high: last.orderKey,
    };
    this.session.visit?.outbox.add(last.readToken, span, mayResend ? resend : undefined);
  }
}

function flagsOf({ isIgnored, isFresh, newPostCount, firstNewPost }: TopicFlags): TopicFlags {
  return { isIgnored, isFresh, newPostCount, firstNewPost };
}

function hasPostInside(before: Post[], now: Post[]) {
  const known = new Set(before.map(({ id }) => id));
  const [low = "", high = ""] = [before[0]?.orderKey, before.at(-1)?.orderKey];
  return now.some(({ id, orderKey }) => !known.has(id) && orderKey > low && orderKey < high);
}
