import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { build } from "esbuild";
import type { ConsoleFile, ConsoleFiles } from "../shared/console/answer.ts";

const PAGE = join(import.meta.dirname, "../shared/console/page");
const TYPES = new Map([
  [".js", "text/javascript"],
  [".css", "text/css"],
  [".svg", "image/svg+xml"],
]);

/** Bundles the console for browsers. The page names each file by its digest, so that it can be cached. */
export async function buildConsole(): Promise<ConsoleFiles> {
  const { outputFiles } = await build({
    entryPoints: ["main.tsx", "styles/index.css", "icon.svg"].map((name) => join(PAGE, name)),
    loader: { ".svg": "copy" },
    bundle: true,
    minify: true,
    format: "esm",
    target: ["chrome120", "firefox121", "safari17"],
    outdir: "console",
    write: false,
    logLevel: "warning",
  });
  const files: ConsoleFiles = {};
  let page = await readFile(join(PAGE, "index.html"), "utf8");
  for (const { path, text } of outputFiles) {
    const extension = extname(path);
    const file = fileOf(TYPES.get(extension) ?? "text/plain", text);
    const name = `console-${file.digest}${extension}`;
    files[name] = file;
    page = page.replace(`"console${extension}"`, `"${name}"`);
  }
  return { ...files, "": fileOf("text/html", page) };
}

function fileOf(type: string, text: string): ConsoleFile {
  return { type, text, digest: createHash("sha256").update(text).digest("hex").slice(0, 12) };
}
