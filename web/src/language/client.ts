/** The web client's language. */

import type { Messages } from "@lingui/core";
import { useEffect, useState } from "react";
import { load, save } from "../api/storage";
import { useStore } from "../api/store";
import { byLanguage, Languages, type Wishes } from "./choosing";

const LAST_USED = "language";

export const languages = new Languages(
  byLanguage(import.meta.glob<Messages>("../../locales/*.po", { import: "default" })),
);

/** The likeliest catalogue is fetched while the server says who the visitor is. */
const likeliest = languages.match(load<string>(LAST_USED)) ?? languages.choose();
void languages.use(likeliest);

/** Puts the visitor's language to use. False until its words have come, or have failed to. */
export function useLanguage(viewer: Wishes | undefined) {
  const active = useStore(languages.active);
  const wanted = viewer && languages.choose(viewer);
  const [tried, setTried] = useState<string>();
  useEffect(() => {
    if (!wanted) return;
    save(LAST_USED, wanted);
    void languages.use(wanted).then(() => setTried(wanted));
  }, [wanted]);
  useEffect(() => void (document.documentElement.lang = active), [active]);
  return wanted === active || wanted === tried;
}

/** In its own words, so that its readers find it. */
export function nameOfLanguage(tag: string) {
  const name = new Intl.DisplayNames(tag, { type: "language" }).of(tag) ?? tag;
  return name.replace(/^./u, (letter) => letter.toLocaleUpperCase(tag));
}
