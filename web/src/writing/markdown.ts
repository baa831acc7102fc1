import { t } from "@lingui/core/macro";

/** Whole text, and what is selected in it. */
export type Selected = { text: string; start: number; end: number };
/** Text to put in place of a range, and the part of it to select afterwards. */
export type Edit = { start: number; end: number; insert: string; select?: [number, number] };

export const wrap =
  (before: string, after: string, sample: string) =>
  ({ text, start, end }: Selected): Edit => {
    const inner = text.slice(start, end) || sample;
    return {
      start,
      end,
      insert: before + inner + after,
      select: [before.length, before.length + inner.length],
    };
  };

export const prefixLines =
  (prefix: string) =>
  ({ text, start, end }: Selected): Edit => {
    const lineStart = text.slice(0, start).lastIndexOf("\n") + 1;
    return { start: lineStart, end, insert: text.slice(lineStart, end).replace(/^/gm, prefix) };
  };

export const code = (selected: Selected) =>
  selected.text.slice(selected.start, selected.end).includes("\n")
    ? wrap("\n```\n", "\n```\n", "")(selected)
    : wrap("`", "`", t`code`)(selected);

const asText = (name: string) => name.replace(/[\\`*_[\]<>&~]/g, "\\$&");

/** Markdown that shows `text` as it is. Addresses are left alone, so that they stay links. */
export const literally = (text: string) =>
  text
    .replace(/\S+/g, (word) => (/^https?:\/\//.test(word) ? word : asText(word)))
    .replace(/^( *)(?:(\d+)(?=[.)]\s)|(?=[-+#=|]))/gm, "$1$2\\");

const attribution = (name: string) => t`${name} wrote:`;

/** The server tells the author of the post that a quotation's first link leads to. */
export const quote = (name: string, address: string, text: string) =>
  `[${attribution(asText(name))}](${address})\n\n${text.trim()}`.replace(/^/gm, "> ") + "\n\n";

export const mention = (name: string) => `@${asText(name)} `;

/** The start of a name after an @, where the caret is at its end. */
export const mentionBefore = (text: string) =>
  /(?<![\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}_/])@([^\s@]{1,40})$/u.exec(text)?.[1];
