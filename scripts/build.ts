import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { build, type BuildOptions, type Plugin } from "esbuild";
import { buildConsole } from "./console-files.ts";

const common = {
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20",
  outdir: "dist",
  // So that a queue function loads no API, and a client command none of the local stack's libraries.
  splitting: true,
  write: false,
  logLevel: "warning",
} satisfies BuildOptions;

/** esbuild keeps all of zod, with its every language, unless it is imported as a namespace. */
const onlyUsedZod: Plugin = {
  name: "only-used-zod",
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const source = await readFile(path, "utf8");
      const contents = source.replace('import { z } from "zod"', 'import * as z from "zod"');
      return { contents, loader: "ts" };
    });
  },
};

/** What ships to Azure. Its packages are bundled, as every queue function pays its own cold start. */
const app = {
  ...common,
  entryPoints: { "app/index": "functions/index.ts" },
  // The Functions host supplies this module.
  external: ["@azure/functions-core"],
  define: { CONSOLE_FILES: JSON.stringify(await buildConsole()) },
  plugins: [onlyUsedZod],
  chunkNames: "app/chunks/[name]-[hash]",
  // Names stay, for stack traces. Shortening them and restoring each at import is slower.
  minifyWhitespace: true,
  minifySyntax: true,
  sourcemap: "linked",
  banner: {
    js: [
      'import { createRequire as createBundleRequire } from "node:module";',
      "const require = createBundleRequire(import.meta.url);",
    ].join("\n"),
  },
} satisfies BuildOptions;

/** What runs on the user's machine, with its dependencies left in node_modules. */
const tools = {
  ...common,
  entryPoints: {
    slipway: "cli/main.ts",
    "local-worker": "infra/local/host/worker.ts",
    "local-tables": "infra/local/tables/process.ts",
  },
  packages: "external",
  chunkNames: "chunks/[name]-[hash]",
} satisfies BuildOptions;

const results = await Promise.all([build(app), build(tools)]);
const files = results.flatMap(({ outputFiles }) => outputFiles);
for (const file of files) {
  // A running stack restarts its workers from these files, so it must never see half of one.
  const partial = `${file.path}.${process.pid}`;
  await mkdir(dirname(file.path), { recursive: true });
  await writeFile(partial, file.contents, { mode: file.text.startsWith("#!") ? 0o755 : 0o644 });
  await rename(partial, file.path);
}

for (const folder of ["dist/chunks", "dist/app/chunks"]) {
  const chunks = (await readdir(folder)).map((name) => resolve(folder, name));
  const stale = chunks.filter(
    (path) => /\.js(\.map)?$/.test(path) && !files.some((f) => f.path === path),
  );
  await Promise.all(stale.map((path) => rm(path, { force: true })));
}
