// Lays out the function app as Azure runs it: a folder for azd to zip, and the same files as a zip.
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { zipSync } from "fflate";
import project from "../package.json" with { type: "json" };

const FOLDER = "build/azure";
const ZIP = "build/slipway-app.zip";
const MAIN = "app/index.js";
const CHUNKS = "app/chunks";

await import("./build.ts");

// With no dependencies and no scripts, even a remote build would change nothing.
const { name, version, type } = project;
const manifest = { name, version, private: true, type, main: MAIN };
const files: Record<string, Buffer> = {
  "package.json": Buffer.from(`${JSON.stringify(manifest, undefined, 2)}\n`),
  "host.json": await readFile("host.json"),
};
const chunks = (await readdir(join("dist", CHUNKS))).filter((file) => file.endsWith(".js"));
for (const path of [MAIN, ...chunks.toSorted().map((file) => `${CHUNKS}/${file}`)]) {
  files[path] = await readFile(join("dist", path));
}

await rm(FOLDER, { recursive: true, force: true });
for (const [path, contents] of Object.entries(files)) {
  await mkdir(dirname(join(FOLDER, path)), { recursive: true });
  await writeFile(join(FOLDER, path), contents);
}

const UNIX = 3;
const READABLE_FILE = 0o100644 * 2 ** 16;
// A fixed date makes the same source give the same zip.
const zip = zipSync(files, { mtime: new Date(2000, 0), os: UNIX, attrs: READABLE_FILE });
await writeFile(ZIP, zip);
console.log(`Wrote ${FOLDER} and ${ZIP} (${Math.round(zip.length / 1024)} KiB).`);
