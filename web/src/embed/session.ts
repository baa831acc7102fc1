import { createClient, Store, type Options } from "@readmark/client";

// A module has no current script.
const script = document.currentScript ?? document.querySelector("script[src$='/embed.js']");
export const forumUrl = new URL("/", (script as HTMLScriptElement).src).origin;

/** `options` can bring another credential or storage. */
export const connect = (options?: Partial<Options>) =>
  createClient({
    url: forumUrl,
    reportsDeliveries: false,
    fields: {
      identity: "language site { language forcesLanguage }",
      author: "kind",
      topic: "keys",
      post: "viewerCanDelete",
    },
    ...options,
  });

/** The one client of all the page's elements. They start anew when another is set. */
export const session = new Store(connect());

export const isWrongOrigin = new Store(false);

let isAsking = false;

/** For when the forum does not answer: a browser hides a refusal behind the same error. */
export async function checkOrigin() {
  if (isAsking) return;
  isAsking = true;
  try {
    const { isOriginAllowed } = await (await fetch(`${forumUrl}/embed.json`)).json();
    if (isOriginAllowed) return;
    isWrongOrigin.set(true);
    session.get().close();
  } catch {
    isAsking = false; // It is down. The next failure asks again.
  }
}
