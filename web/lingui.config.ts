import { readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { extractor } from "@lingui/cli/api";
import { defineConfig } from "@lingui/conf";
import { formatter } from "@lingui/format-po";
import { isReasons, reasonMessages } from "./translating/reasons.ts";

/** English has no catalogue: it is in the source. Each file in locales/ is another language. */
export default defineConfig({
  locales: readdirSync(join(import.meta.dirname, "locales")).map((name) => parse(name).name),
  catalogs: [{ path: "<rootDir>/locales/{locale}", include: ["<rootDir>/src"] }],
  format: formatter({ lineNumbers: false }),
  orderBy: "origin",
  extractors: [
    extractor,
    {
      match: isReasons,
      extract(path, json, found) {
        reasonMessages(json).forEach(({ id, message, context }, line) =>
          found({ id, message, context, origin: [path, line] }),
        );
      },
    },
  ],
});
