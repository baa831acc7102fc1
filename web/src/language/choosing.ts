/** Which language the web client and the embedded thread speak. */

import { i18n, type MessageDescriptor, type Messages } from "@lingui/core";
import { Store } from "@readmark/client";
import { isolated } from "./direction";

export const ENGLISH = "en";

export type Wishes = {
  /** The member's own. */
  language?: string | null;
  site?: { language: string; forcesLanguage: boolean };
};

const primary = (tag: string) => tag.split("-")[0]!.toLowerCase();

/** Catalogues by their files' paths, which name their languages. */
export const byLanguage = <Value>(byPath: Record<string, Value>) =>
  new Map(Object.entries(byPath).map(([path, value]) => [/([\w-]+)\.po$/.exec(path)![1]!, value]));

type Load = () => Promise<Messages>;

export class Languages {
  /** The one whose words are in use. */
  readonly active = new Store(ENGLISH);
  readonly all: string[];
  private wanted = ENGLISH;
  private loads = new Map<string, Promise<Messages | undefined>>();

  constructor(private catalogues: Map<string, Load>) {
    this.all = [ENGLISH, ...catalogues.keys()];
    activate(ENGLISH, {});
  }

  /** The one of ours that serves a tag such as `ru-KZ`. */
  match(tag: string | null | undefined) {
    return this.all.find((language) => tag && primary(language) === primary(tag));
  }

  /** `host` is what an embedding page asks for. */
  choose({ language, site }: Wishes = {}, host?: string) {
    const forced = site?.forcesLanguage ? site.language : undefined;
    const order = [language, host, forced, ...navigator.languages, site?.language];
    return order.map((tag) => this.match(tag)).find(Boolean) ?? ENGLISH;
  }

  /** Where its catalogue cannot be fetched, the words stay as they are. */
  async use(language: string) {
    this.wanted = language;
    if (language === this.active.get()) return;
    const load = this.catalogues.get(language) ?? (async () => ({}));
    const forget = () => void this.loads.delete(language);
    if (!this.loads.has(language)) this.loads.set(language, load().catch(forget));
    const messages = await this.loads.get(language);
    if (!messages || language !== this.wanted || language === this.active.get()) return;
    activate(language, messages);
    this.active.set(language);
  }
}

/** Dates and numbers follow the browser's region, where that speaks the language. */
function activate(locale: string, messages: Messages) {
  const regional = navigator.languages.filter(
    (tag) => /^[a-z]+-[A-Z]{2}$/.test(tag) && primary(tag) === primary(locale),
  );
  i18n.loadAndActivate({ locale, locales: [...regional, locale], messages });
}

/** Lingui reads `\u0041` in a value as an escape, and lets a name's direction reorder a sentence. */
const asText = (values: MessageDescriptor["values"] = {}) =>
  Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      name,
      typeof value === "string" ? isolated(value).replaceAll("\\", "\\x5c") : value,
    ]),
  );

const translate = i18n._.bind(i18n);
i18n._ = (...[what, values, options]: [string | MessageDescriptor, never?, never?]) =>
  typeof what === "string"
    ? translate(what, asText(values), options)
    : translate({ ...what, values: asText(what.values) });
