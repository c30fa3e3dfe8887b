import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { EXAMPLE, slipway } from "../../cli/slipway.ts";
import { dataFolder } from "../../support/local-stack.ts";
import { findProgram } from "../../support/programs.ts";
import { connectTo } from "../../support/stack-clients.ts";

const { app: service } = parse(readFileSync("azure.yaml", "utf8")).services;

// The very command that azd runs.
execFileSync("sh", ["-c", service.hooks.prepackage.posix.run]);
const zipped = unzipSync(readFileSync("build/slipway-app.zip"));

test("azd deploys the files of the zip, as they are", () => {
  expect(service).toMatchObject({ host: "function", remoteBuild: false });
  expect(readFileSync("infra/modules/app.bicep", "utf8")).toContain("'azd-service-name': 'app'");
  const folder = join(service.project, service.dist);
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) =>
    statSync(join(folder, path)).isFile(),
  );
  expect(files.sort()).toEqual(Object.keys(zipped).sort());
  expect(files.filter((path) => !readFileSync(join(folder, path)).equals(zipped[path]!))).toEqual(
    [],
  );
});

test("the zip holds the function app, and nothing of the local stack or the CLI", () => {
  const chunks = readdirSync("dist/app/chunks").filter((name) => name.endsWith(".js"));
  const code = ["app/index.js", ...chunks.map((name) => `app/chunks/${name}`)];
  expect(Object.keys(zipped).sort()).toEqual([...code, "host.json", "package.json"].sort());
  const manifest = JSON.parse(Buffer.from(zipped["package.json"]!).toString());
  expect(Object.keys(manifest)).toEqual(["name", "version", "private", "type", "main"]);

  expect(code.filter((path) => !readFileSync(join("dist", path)).equals(zipped[path]!))).toEqual(
    [],
  );
  const sources = code.flatMap((path) => {
    const map = JSON.parse(readFileSync(join("dist", `${path}.map`), "utf8"));
    return (map.sources as string[]).map((source) => join("dist", dirname(path), source));
  });
  expect(sources).toContain("functions/app.ts");
  const local = /^(infra|cli|test)\/|node_modules\/(azurite|commander)\//;
  expect(sources.filter((source) => local.test(source))).toEqual([]);
  // One use of `z.core` as a value brings in every language, and slows each cold start by a tenth.
  expect(sources.filter((source) => source.endsWith("zod/v4/locales/de.js"))).toEqual([]);
});

test("unpacked in an empty folder, it builds and deletes a network on Node 24", async () => {
  const [folder, dataDir] = [dataFolder(), dataFolder()];
  for (const [path, contents] of Object.entries(zipped)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
  const args = ["--import", "tsx", "test/e2e/deploy/serve-package.ts", folder, dataDir];
  const host = spawn(findProgram("node24"), args, { env: {}, stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(host, "close");
  onTestFinished(async () => {
    host.stdin.end();
    await closed;
  });
  const [version] = await Promise.race([once(host.stdout, "data"), closed]);
  expect(String(version)).toMatch(/^v24\./);

  const { api, simulator } = connectTo(dataDir);
  const run = (verb: string) =>
    slipway([verb, "-f", EXAMPLE, "--wait", "--kubeconfig", "kubeconfig"], { cwd: dataDir });
  expect(await api.statusOf("GET", "/readyz")).toBe(200);
  expect(await run("apply")).toMatchObject({ code: 0 });
  expect((await simulator.resources()).map(({ name }) => name)).toContain("harbour-vnet");
  expect(await run("delete")).toMatchObject({ code: 0 });
  expect(await simulator.resources()).toEqual([]);
});
