import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync } from "node:fs";
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { filesIn } from "../support/files-in.ts";

const MIB = 2 ** 20;
const AT_THE_TOP = ["package.json", "host.json", "README.md", "CONTRIBUTING.md"];
const PROGRAMS = ["dist/slipway.js", "dist/local-worker.js", "dist/local-tables.js"];
/** What a checkout that has been worked in may hold. */
const STRAYS = [".env", ".slipway/kubeconfig", "harbour.yaml", "dist/app.zip", "dist/app/old.js"];

const root = mkdtempSync(join(tmpdir(), "slipway-package-"));
const source = join(root, "source");
let packed: { filename: string; size: number; unpackedSize: number; files: { path: string }[] };

/** The user's npm settings, without what ties a process to this checkout or to its hooks. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(SLIPWAY_|GIT_|NODE_PATH|npm_(?!config_)|npm_config_local_prefix)/.test(name),
    ),
  ),
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_update_notifier: "false",
  // If the command is missing, npx must fail, and not fetch some other package of its name.
  npm_config_yes: "false",
};

async function run(cwd: string, program: string, ...args: string[]) {
  return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 16 * MIB })).stdout;
}

// Packing builds, so it happens in a copy. That also lets git install what is not yet committed.
beforeAll(async () => {
  const listed = await run(".", "git", "ls-files", "-z", "-co", "--exclude-standard");
  for (const file of listed.split("\0").filter(existsSync)) cpSync(file, join(source, file));
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  await run(source, "git", "init");
  await run(source, "git", "add", ".");
  await run(source, "git", ...author, "commit", "--no-gpg-sign", "--quiet", "-m", "Copy");

  symlinkSync(resolve("node_modules"), join(source, "node_modules"));
  for (const stray of STRAYS) {
    mkdirSync(dirname(join(source, stray)), { recursive: true });
    writeFileSync(join(source, stray), "");
  }
  [packed] = JSON.parse(await run(source, "npm", "pack", "--json", "--silent"));
});
afterAll(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }), 120_000);

test("the tarball holds the programs, the schemas, the examples and the manual, and no more", () => {
  const below = (folder: string) => filesIn(join(source, folder)).map((f) => `${folder}/${f}`);
  const expected = [
    ...AT_THE_TOP,
    ...PROGRAMS,
    manifest.main,
    "dist/LICENSES.txt",
    ...below("dist/app/chunks").filter((path) => path.endsWith(".js")),
    ...["dist/chunks", "docs", "examples", "schemas"].flatMap(below),
  ];

  expect(packed.files.map(({ path }) => path).toSorted()).toEqual(expected.toSorted());
  expect(packed.size).toBeLessThan(4 * MIB);
  expect(packed.unpackedSize).toBeLessThan(16 * MIB);
});

test("the dependencies are exactly the packages that the command and the local stack import", async () => {
  const { metafile } = await build({
    entryPoints: PROGRAMS,
    absWorkingDir: source,
    outdir: "unused",
    platform: "node",
    format: "esm",
    packages: "external",
    bundle: true,
    write: false,
    metafile: true,
  });
  const imported = Object.values(metafile.inputs)
    .flatMap(({ imports }) => imports)
    .filter(({ external, path }) => external && !isBuiltin(path))
    .map(({ path }) => /^(@[^/]+\/)?[^/]+/.exec(path)![0]);

  expect(imported).toContain("commander");
  expect(imported.filter((name) => !Object.hasOwn(manifest.dependencies, name))).toEqual([]);
  const unused = Object.keys(manifest.dependencies).filter((name) => !imported.includes(name));
  expect(unused, "these belong in devDependencies").toEqual([]);
});

test.concurrent.for([
  ["the tarball", () => join(source, packed.filename)],
  ["a git URL", () => `git+${pathToFileURL(source).href}`],
] as const)(
  "installed from %s, init and run build a network",
  { timeout: 600_000 },
  async ([, origin]) => {
    const folder = mkdtempSync(join(root, "user-"));
    // Without --prefix, npm would look upwards for a project to install into.
    await run(folder, "npm", "install", "--prefix", folder, origin());
    const [kibibytes] = (await run(folder, "du", "-sk", "node_modules")).split("\t");
    expect(Number(kibibytes) * 1024).toBeLessThan(40 * MIB);

    expect(await run(folder, "npx", "slipway", "init")).toContain(
      "npx slipway run -f harbour.yaml",
    );
    const [modeline = ""] = readFileSync(join(folder, "harbour.yaml"), "utf8").split("\n");
    const schema = "./node_modules/slipway/schemas/slipway.json";
    expect(modeline).toBe(`# yaml-language-server: $schema=${schema}`);
    expect(existsSync(join(folder, schema))).toBe(true);

    const output = await run(folder, "npx", "slipway", "run", "-f", "harbour.yaml", "--speed=100");
    expect(output).toMatch(/API endpoint: harbour-\w+\.westeurope\.cloudapp\.azure\.com:6443/);
  },
);
