/** The one language of all the page's elements. */

import type { Messages } from "@lingui/core";
import { Store, type Status } from "@readmark/client";
import { byLanguage, Languages } from "../language/choosing";
import { forumUrl } from "./session";

const addresses = byLanguage(
  import.meta.glob<string>("../../locales/*.po", {
    query: "?embed",
    import: "default",
    eager: true,
  }),
);

/** The script leaves its messages on its own element. */
const fetchCatalogue = (address: string) =>
  new Promise<Messages>((resolve, reject) => {
    const script: HTMLScriptElement & { messages?: Messages } = document.createElement("script");
    script.src = forumUrl + address;
    script.onload = () => resolve(script.messages!);
    script.onerror = reject;
    document.head.append(script);
  });

export const languages = new Languages(
  new Map([...addresses].map(([language, address]) => [language, () => fetchCatalogue(address)])),
);

/** What the page asks for, by the attribute `lang`. */
export const pageLanguage = new Store<string | undefined>(undefined);

/** False until the reader's words have come, so that no others are shown first. */
export const hasWords = new Store(false);

let wanted: string | undefined;

export function chooseLanguage({ viewer, error }: Status) {
  if (!viewer && (!error || wanted)) return;
  const chosen = languages.choose(viewer, pageLanguage.get());
  if (chosen === wanted) return;
  wanted = chosen;
  void languages.use(chosen).then(() => chosen === wanted && hasWords.set(true));
}
