import type { Client, State, Status } from "@readmark/client";
import { make } from "./dom";
import { host, vouch } from "./host";
import { chooseLanguage, hasWords, languages, pageLanguage } from "./language";
import { pagesOf, type Page } from "./pages";
import { checkOrigin, isWrongOrigin, session } from "./session";
import css from "./style.css?inline";
import { words } from "./words";

// A page's content security policy may forbid a <style>, but not this.
const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

export type Place = { client: Client; forum: string; key: string };
export type View = { show(page: State<Page>, status: Status): void; close?(): void };

/** What both elements do: follow their page's topic, and say what is set up wrongly. */
export abstract class PageElement extends HTMLElement {
  static observedAttributes = ["forum", "key", "data-key", "jwt", "lang"];
  private root = this.attachShadow({ mode: "open" });
  private stopSession: (() => void) | undefined;
  private stops: (() => void)[] = [];

  /** Draws into `frame`. */
  protected abstract open(frame: HTMLElement, place: Place): View;

  protected defaultKey() {
    return location.pathname;
  }

  connectedCallback() {
    this.root.adoptedStyleSheets = [sheet];
    const restart = () => this.stopSession && this.start();
    const stops = [session, host, languages.active].map((store) => store.subscribe(restart));
    this.stopSession = () => stops.forEach((stop) => stop());
    this.start();
  }

  disconnectedCallback() {
    this.stopSession?.();
    this.stopSession = undefined;
    this.stop();
  }

  attributeChangedCallback(name: string, before: string | null, now: string | null) {
    if (name === "jwt") vouch(now ?? "");
    else if (name === "lang") pageLanguage.set(now ?? undefined);
    else if (this.stopSession && before !== now) this.start();
  }

  private start() {
    this.stop();
    if (host.get().isSettling) return this.root.replaceChildren();
    const client = session.get();
    const forum = this.getAttribute("forum") ?? "";
    const key = this.getAttribute("key") || this.dataset.key || this.defaultKey();
    const lang = languages.active.get();
    const frame = make("div", { className: "frame", lang, dir: "ltr" });
    const mistake = make("p", { className: "frame mistake", role: "alert", lang, dir: "ltr" });
    this.root.replaceChildren(frame, mistake);
    const view = this.open(frame, { client, forum, key });
    let page: State<Page> = {};

    const draw = () => {
      const status = client.status().get();
      if (status.error?.code === "NETWORK") void checkOrigin();
      chooseLanguage(status);
      mistake.textContent = hasWords.get() ? mistakeIn(forum, page) : "";
      mistake.hidden = !mistake.textContent;
      frame.hidden = !hasWords.get() || !mistake.hidden;
      view.show(page, status);
    };
    const showPage = (state: State<Page>) => {
      page = state;
      draw();
    };
    this.stops = [
      pagesOf(client, forum).follow(key, showPage),
      client.status().subscribe(draw),
      isWrongOrigin.subscribe(draw),
      hasWords.subscribe(draw),
      pageLanguage.subscribe(draw),
      () => view.close?.(),
    ];
  }

  private stop() {
    for (const stop of this.stops.splice(0)) stop();
  }
}

function mistakeIn(forum: string, page: State<Page>) {
  if (isWrongOrigin.get()) return words.wrongOrigin(location.origin);
  if (!forum) return words.noForum();
  return page.data === null ? words.wrongForum(forum) : "";
}
