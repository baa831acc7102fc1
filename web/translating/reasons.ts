/** The sentences of src/ui/reasons.json as messages of the catalogues. */

import { generateMessageId } from "@lingui/message-utils/generateMessageId";

export const isReasons = (path: string) => path.endsWith("reasons.json");

/** The details that are numbers, and so are written as the language writes numbers. */
const NUMBERS = /\{(most\w*|longest|shortest|mega\w+)\}/g;
/** `[a part]` goes if its detail is null. */
const OPTIONAL = /\[(.*?\{(\w+)\}.*?)\]/g;

export function reasonMessages(json: string) {
  const byCode: Record<string, Record<string, string>> = JSON.parse(json);
  return Object.entries(byCode).flatMap(([code, sentences]) =>
    Object.entries(sentences).map(([reason, sentence]) => {
      const message = sentence
        .replace(OPTIONAL, "{$2, select, null {} other {$1}}")
        .replace(NUMBERS, "{$1, number}");
      return { id: generateMessageId(message, reason), message, context: reason, code };
    }),
  );
}
