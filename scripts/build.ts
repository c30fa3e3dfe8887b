import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { build, type BuildOptions, type Plugin } from "esbuild";
import project from "../package.json" with { type: "json" };
import { buildConsole } from "./console-files.ts";
import { bundledLicenses } from "./licenses.ts";

const common = {
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20",
  outdir: "dist",
  // So that a queue function loads no API, and a client command none of the local stack's libraries.
  splitting: true,
  write: false,
  metafile: true,
  // Bundled CommonJS packages call require.
  banner: {
    js: [
      'import { createRequire as createBundleRequire } from "node:module";',
      "const require = createBundleRequire(import.meta.url);",
    ].join("\n"),
  },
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
  // Names are not minified, for stack traces. Restoring them at import would be slower.
  minifyWhitespace: true,
  minifySyntax: true,
  sourcemap: "linked",
} satisfies BuildOptions;

/** What runs on the user's machine, with the large packages (those not in `dependencies`) bundled. */
const tools = {
  ...common,
  entryPoints: {
    slipway: "cli/main.ts",
    "local-worker": "infra/local/host/worker.ts",
  },
  external: Object.keys(project.dependencies),
  plugins: [onlyUsedZod],
  chunkNames: "chunks/[name]-[hash]",
} satisfies BuildOptions;

/** Azurite's table service. */
const tables = {
  ...common,
  entryPoints: { "local-tables": "infra/local/tables/process.ts" },
  splitting: false,
  minifyWhitespace: true,
  minifySyntax: true,
  // Azurite loads its telemetry client even when telemetry is off. This stands in for it, unused.
  alias: { applicationinsights: "node:os" },
} satisfies BuildOptions;

const results = await Promise.all([build(app), build(tools), build(tables)]);
const files = results.flatMap(({ outputFiles }) => outputFiles);
for (const file of files) {
  // A running stack restarts its workers from these files, so it must never see half of one.
  const partial = `${file.path}.${process.pid}`;
  await mkdir(dirname(file.path), { recursive: true });
  await writeFile(partial, file.contents, { mode: file.text.startsWith("#!") ? 0o755 : 0o644 });
  await rename(partial, file.path);
}

await writeFile("dist/LICENSES.txt", bundledLicenses(results.map(({ metafile }) => metafile)));

for (const folder of ["dist/chunks", "dist/app/chunks"]) {
  const chunks = (await readdir(folder)).map((name) => resolve(folder, name));
  const stale = chunks.filter(
    (path) => /\.js(\.map)?$/.test(path) && !files.some((f) => f.path === path),
  );
  await Promise.all(stale.map((path) => rm(path, { force: true })));
}
