import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin, type UserConfig } from "vite";
import { translating } from "./translating/plugin.ts";

/** The server sends `name.gz` in place of `name` to a browser that takes it. */
const precompress: Plugin = {
  name: "precompress",
  writeBundle({ dir = "" }, bundle) {
    const names = [...Object.keys(bundle), ...readdirSync(join(import.meta.dirname, "public"))];
    for (const name of names.filter((name) => /\.(js|css)$/.test(name))) {
      const path = join(dir, name);
      writeFileSync(`${path}.gz`, gzipSync(readFileSync(path), { level: 9 }));
    }
  },
};

const pages: UserConfig = {
  plugins: [translating, react(), precompress],
  // The package's source, so that nothing has to be installed or built in client/ first.
  resolve: {
    alias: {
      "@readmark/client/react": join(import.meta.dirname, "../client/src/react.ts"),
      "@readmark/client": join(import.meta.dirname, "../client/src/index.ts"),
    },
    dedupe: ["react"],
  },
  build: {
    outDir: "../readmark/static",
    emptyOutDir: true,
    // The Content-Security-Policy takes fonts only as files.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
    license: { fileName: "licenses.md" },
    rolldownOptions: {
      input: ["index.html", "graphiql.html"],
      // Libraries have directives for React's compiler and for server components.
      checks: { moduleLevelDirective: false },
    },
  },
  server: {
    fs: { allow: [".", "../client/src"] },
    proxy: {
      "^/graphql$": { target: "http://127.0.0.1:8000", ws: true },
      "/uploads": { target: "http://127.0.0.1:8000" },
    },
  },
};

/** One classic script with a fixed name, which shares no file with the pages. */
const embed: UserConfig = {
  plugins: [translating, precompress],
  define: { "process.env.NODE_ENV": '"production"' },
  resolve: pages.resolve,
  build: {
    outDir: "../readmark/static",
    emptyOutDir: false,
    // For older browsers `light-dark()` is rewritten, into a form that ignores the page's scheme.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    lib: {
      entry: "src/embed/index.ts",
      formats: ["iife"],
      name: "readmark",
      fileName: () => "embed.js",
    },
  },
};

export default defineConfig(({ mode }) => (mode === "embed" ? embed : pages));
