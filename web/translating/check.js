/** Fails if a catalogue lacks a message or a translation, is stale, or has a broken translation. */

import { getCatalogs } from "@lingui/cli/api";
import { getConfig } from "@lingui/conf";
import { compileMessageOrThrow as compile } from "@lingui/message-utils/compileMessage";

const EXTRACT = "Run: npm --prefix web run extract";
/** An English noun from the server, which a translation words around. */
const UNTRANSLATED = "thing";

/** Each `{placeholder}` as its name, its type and its cases, at any depth. */
const placeholders = (tokens) =>
  tokens
    .filter(Array.isArray)
    .flatMap((token) => [
      token,
      ...(typeof token[2] === "object"
        ? Object.values(token[2]).filter(Array.isArray).flatMap(placeholders)
        : []),
    ]);

function blanksOf(message) {
  const names = placeholders(compile(message)).map(([name]) => name);
  const blanks = [...names, ...(message.match(/<\/?\d+\/?>/g) ?? [])];
  return [...new Set(blanks.filter((name) => name !== UNTRANSLATED))].sort().join(" ");
}

const filesOf = ({ origin }) => [...new Set(origin.map(([file]) => file))].sort().join();

function faultOf(source, entry, locale) {
  if (!source) return `is no longer in the source. ${EXTRACT}`;
  if (!entry || entry.obsolete) return `is not in the catalogue. ${EXTRACT}`;
  if (filesOf(source) !== filesOf(entry)) return `has moved. ${EXTRACT}`;
  if (!entry.translation || entry.extra?.flags?.includes("fuzzy")) return "is not translated.";
  try {
    const wanted = blanksOf(source.message);
    if (blanksOf(entry.translation) !== wanted) return `needs just these placeholders: ${wanted}`;
  } catch (error) {
    return `has a broken translation: ${error.message}`;
  }
  const forms = new Intl.PluralRules(locale).resolvedOptions().pluralCategories;
  for (const [, type, cases] of placeholders(compile(entry.translation)))
    if (type === "plural" && !forms.every((form) => form in cases))
      return `needs these plural forms: ${forms.join(", ")}`;
}

const config = getConfig();
const [catalogue] = await getCatalogs(config);
const sources = await catalogue.collect();
for (const locale of config.locales) {
  const entries = (await catalogue.read(locale)) ?? {};
  for (const [id, { message }] of Object.entries({ ...entries, ...sources })) {
    const fault = faultOf(sources[id], entries[id], locale);
    if (!fault) continue;
    console.error(`locales/${locale}.po: “${message}” ${fault}`);
    process.exitCode = 1;
  }
}
