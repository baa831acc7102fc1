/** Compiles every message while building, so that no page needs a parser or an English catalogue. */

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { parse } from "node:path";
import { transformAsync, types, type PluginObj } from "@babel/core";
import macros from "@lingui/babel-plugin-lingui-macro";
import { formatter } from "@lingui/format-po";
import { compileMessageOrThrow as compile } from "@lingui/message-utils/compileMessage";
import type { Plugin } from "vite";
import { isReasons, reasonMessages } from "./reasons.ts";

/** The files whose words the embedded thread shows. */
const EMBEDDED = /^src\/(embed\/|ui\/(format|names|postWords|reasons|wording)\.)/;

/** Lingui's macros leave `{ id, message }`, with the English as its text. */
const compileEnglish: PluginObj = {
  visitor: {
    ObjectExpression({ node }) {
      if (!node.leadingComments?.some(({ value }) => value.includes("i18n"))) return;
      for (const part of node.properties)
        if (types.isObjectProperty(part) && types.isIdentifier(part.key, { name: "message" }))
          if (types.isStringLiteral(part.value))
            part.value = types.valueToNode(compile(part.value.value));
    },
  },
};

async function compileCatalogue(path: string, wanted = /./) {
  const context = { locale: parse(path).name, sourceLocale: "en", filename: path };
  const entries = await formatter().parse(readFileSync(path, "utf8"), context);
  const used = Object.entries(entries).filter(
    ([, { translation, origin }]) => translation && origin?.some(([file]) => wanted.test(file)),
  );
  return JSON.stringify(Object.fromEntries(used.map(([id, it]) => [id, compile(it.translation)])));
}

function compileReasons(json: string) {
  const byCode: Record<string, Record<string, unknown>> = {};
  for (const { code, context, id, message } of reasonMessages(json))
    (byCode[code] ??= {})[context] = { id, message: compile(message) };
  return JSON.stringify(byCode);
}

export const translating: Plugin = {
  name: "translating",
  enforce: "pre",
  load: {
    filter: { id: /\.po(\?embed)?$/ },
    async handler(id) {
      const [path = "", isForEmbed] = id.split("?");
      this.addWatchFile(path);
      if (!isForEmbed)
        return { code: `export default ${await compileCatalogue(path)}`, moduleType: "js" };
      // A classic script, which a page on any origin may load. The module is its address.
      const source = `document.currentScript.messages=${await compileCatalogue(path, EMBEDDED)}`;
      const hash = createHash("sha256").update(source).digest("hex").slice(0, 8);
      const fileName = `assets/embed-${parse(path).name}-${hash}.js`;
      this.emitFile({ type: "asset", fileName, source });
      return { code: `export default "/${fileName}"`, moduleType: "js" };
    },
  },
  transform: {
    filter: { id: /\/src\/.*(\.tsx?|reasons\.json)$/ },
    async handler(code, filename) {
      if (isReasons(filename)) return { code: compileReasons(code), map: null };
      if (!/@lingui\/\w+\/macro/.test(code)) return;
      const result = await transformAsync(code, {
        filename,
        configFile: false,
        babelrc: false,
        sourceMaps: true,
        parserOpts: { plugins: ["typescript", "jsx"] },
        plugins: [[macros, { stripMessageField: false }], compileEnglish],
      });
      return { code: result!.code!, map: result!.map };
    },
  },
};
