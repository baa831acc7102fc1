import { watchShown, type State, type Status, type Thread } from "@readmark/client";
import { leaveKeysToInputMethod } from "../language/inputMethod";
import { paths } from "../ui/paths";
import { account } from "./account";
import { commentList } from "./comments";
import { composer, type Sent } from "./composer";
import { button, link, make, setChildren } from "./dom";
import { PageElement, type Place, type View } from "./element";
import { pagesOf, type Page } from "./pages";
import { forumUrl } from "./session";
import { messageOf, words } from "./words";

const PAGE_SIZE = 50;

/** `<readmark-thread>`: a page's comments, and the form for one more. */
export class ThreadElement extends PageElement {
  protected open(frame: HTMLElement, place: Place) {
    leaveKeysToInputMethod(frame);
    // The page's own shortcuts cannot tell that someone is typing in here.
    frame.onkeydown =
      frame.onkeyup =
      frame.onkeypress =
        (event) => {
          if ((event.target as Element).matches("input, textarea")) event.stopPropagation();
        };
    return new ThreadView(frame, place, () => this.getAttribute("topic-title") ?? document.title);
  }
}

class ThreadView implements View {
  private page: State<Page> = {};
  private status: Status = { isOnline: true };
  private open: { id: string; thread: Thread; stops: (() => void)[] } | undefined;
  private heading = make("h2");
  private inForum = link(words.openInForum(), "");
  private head = make("div", { className: "row head" });
  private state = make("p", { className: "note", role: "status" });
  private refusal = make("p", { className: "note" });
  private earlier = button(words.earlier(), () => void this.open?.thread.loadEarlier(), "more");
  private later = button(words.later(), () => void this.open?.thread.loadLater(), "more");
  private comments;
  private composer;
  private account;

  constructor(
    private frame: HTMLElement,
    private place: Place,
    title: () => string,
  ) {
    this.comments = commentList(place.client, ({ isWaiting }) => isWaiting && this.refresh());
    this.composer = composer(place, title, (post) => this.sent(post));
    this.account = account(place.client);
  }

  show(page: State<Page>, status: Status) {
    [this.page, this.status] = [page, status];
    const topic = page.data?.topic;
    const id = topic && !topic.isWaiting ? topic.id : undefined;
    if (id !== this.open?.id) this.follow(id);
    this.draw();
  }

  close() {
    this.open?.stops.forEach((stop) => stop());
    this.open = undefined;
  }

  private follow(id: string | undefined, at?: string) {
    this.close();
    if (!id) return;
    const thread = this.place.client.thread(id, { at, pageSize: PAGE_SIZE });
    const open = (this.open = { id, thread, stops: [watchShown(this.comments.element, thread)] });
    open.stops.push(thread.subscribe(() => this.draw()));
  }

  private sent({ id, isWaiting, topic }: Sent) {
    if (isWaiting || topic.id !== this.open?.id) this.refresh();
    else if (this.open.thread.get().data?.pageInfo.hasNextPage) this.follow(topic.id, id);
  }

  /** No event tells of a comment that waits. */
  private refresh() {
    void pagesOf(this.place.client, this.place.forum).store.refresh();
    void this.open?.thread.refresh();
  }

  private draw() {
    const { data: page } = this.page;
    const { viewer, isOnline } = this.status;
    const { data: thread, error = this.page.error } = this.open?.thread.get() ?? {};
    const isLoaded = !!page && (!this.open || thread !== undefined);
    const waiting = (this.open ? thread?.topic : page?.topic)?.waitingPosts ?? [];
    const posts = thread?.nodes ?? [];
    const comments = [...posts, ...waiting.filter(({ id }) => !posts.some((p) => p.id === id))];
    const mayComment = thread ? thread.topic.viewerCanReply : !!page?.viewerCanComment;
    const isRefused = isLoaded && !mayComment;

    this.heading.textContent = words.heading(thread?.topic.postCount ?? 0);
    if (thread) this.inForum.href = forumUrl + paths.topic(thread.topic);
    setChildren(this.head, [this.heading, thread && this.inForum]);
    this.comments.show(comments);
    this.account.show(viewer);
    this.composer.guestName.hidden = !!viewer?.isMember;
    this.refusal.textContent = isRefused ? this.whyNot(page, thread?.topic.isLocked) : "";

    let state = isLoaded ? (comments.length ? "" : words.none()) : words.loading();
    if (error) state = messageOf(error);
    if (!isOnline) state = words.offline();
    if (state !== this.state.textContent) this.state.textContent = state;

    setChildren(this.frame, [
      this.head,
      thread?.pageInfo.hasPreviousPage && this.earlier,
      this.comments.element,
      thread?.pageInfo.hasNextPage && this.later,
      this.state,
      this.refusal,
      // Nothing takes away what the reader is typing.
      (mayComment || this.composer.hasText()) && this.composer.element,
      this.account.element,
    ]);
  }

  private whyNot(page: Page, isLocked: boolean | undefined) {
    if (isLocked) return words.closed();
    if (!page.topic && !page.allowsEmbedding) return words.notEmbeddable();
    return this.status.viewer?.isMember ? words.notAllowed() : words.logInFirst();
  }
}
