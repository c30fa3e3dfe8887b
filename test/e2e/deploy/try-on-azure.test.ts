import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { dataFolder, startLocalStack } from "../../support/local-stack.ts";
import { SUBSCRIPTION } from "../../support/manifests.ts";

const TARGET = [
  "--subscription",
  SUBSCRIPTION,
  "--location",
  "westeurope",
  "--app-id",
  SUBSCRIPTION,
];
const AGREED = [...TARGET, "--yes-charge-me"];
const SELECTED = '{"defaultEnvironment":"prod"}\n';

/** Runs a copy of the script, with stand-ins ahead of any real az or azd. */
async function tryOnAzure(args: string[], env: Record<string, string> = {}) {
  const root = dataFolder();
  const path = (name: string) => join(root, name);
  for (const folder of ["scripts", "bin", ".azure"]) fs.mkdirSync(path(folder));
  fs.copyFileSync("scripts/try-on-azure", path("scripts/try-on-azure"));
  for (const folder of ["dist", "examples"]) fs.symlinkSync(resolve(folder), path(folder));
  fs.writeFileSync(path(".azure/config.json"), SELECTED);
  fs.writeFileSync(path("calls"), "");
  const tsx = pathToFileURL(resolve("node_modules/tsx/dist/loader.mjs")).href;
  const standIn = `node --import '${tsx}' '${resolve("test/e2e/deploy/stand-in.ts")}'`;
  for (const name of ["az", "azd", "kubelogin"]) {
    fs.writeFileSync(path(`bin/${name}`), `#!/bin/sh\nexec ${standIn} ${name} "$@"\n`, {
      mode: 0o755,
    });
  }

  const PATH = path("bin") + delimiter + process.env.PATH;
  const child = spawn(path("scripts/try-on-azure"), args, { env: { ...env, PATH } });
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  const calls = fs.readFileSync(path("calls"), "utf8").split("\n").filter(Boolean);
  return { code, stdout, stderr, calls, path };
}

async function stack() {
  const { dataDir, endpoints, simulator } = await startLocalStack();
  return { simulator, env: { STACK: dataDir, ENDPOINTS: JSON.stringify(endpoints) } };
}

const verbs = (calls: string[]) => calls.map((call) => call.split(/ (?:--|try-|[A-Z])/)[0]);
const TEARDOWN = [
  "azd down",
  "az group exists",
  "az role definition list",
  "az role assignment delete",
  "az role definition delete",
];

test.each([
  [[], "Pass --yes-charge-me"],
  [TARGET, "Pass --yes-charge-me"],
  [["--yes-charge-me"], "--subscription must be"],
  [[...AGREED, "--location", "West Europe"], "--location must be"],
  [[...AGREED, "--app-id"], "--app-id needs a value"],
  [[...AGREED, "--yes"], "unknown option --yes"],
])("%j is refused before any program is run", async (args, message) => {
  expect(await tryOnAzure(args)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
    calls: [],
  });
});

test("it deploys, builds a network, deletes it and tears down, beside the user's own environment", async () => {
  const { simulator, env } = await stack();
  const { code, stdout, stderr, calls, path } = await tryOnAzure(AGREED, env);
  expect(code, stderr).toBe(0);
  expect(stdout).toContain("Passed. Everything is removed.");
  expect(await simulator.writes()).toContainEqual(
    expect.stringMatching(/^PUT slipway-try-.*-vnet$/),
  );
  expect(await simulator.resources()).toEqual([]);
  expect(verbs(calls).slice(-TEARDOWN.length)).toEqual(TEARDOWN);
  expect(calls.filter((call) => /^azd (?!.* try-[\da-f]{10})/.test(call))).toEqual([]);
  expect(fs.readdirSync(path(".azure"))).toEqual(["config.json"]);
  expect(fs.readFileSync(path(".azure/config.json"), "utf8")).toBe(SELECTED);
});

test("with --machines it builds and deletes a whole cluster, and removes all three roles", async () => {
  const { simulator, env } = await stack();
  const { code, stdout, stderr, calls } = await tryOnAzure([...AGREED, "--machines"], env);
  expect(code, stdout + stderr).toBe(0);
  expect(calls.join()).toMatch(/SLIPWAY_MACHINES annotated.*SLIPWAY_ASSIGN_VM_ROLES true/);
  expect(await simulator.writes()).toContainEqual(
    expect.stringMatching(/^PUT .*-workers-[\w-]+-nic$/),
  );
  expect(await simulator.resources()).toEqual([]);
  const roles = calls.flatMap((call) => /definition list --name \S+ (\S+)/.exec(call)?.[1] ?? []);
  expect(roles).toEqual(["networks", "machines", "vm-roles"]);
});

test("a failed deployment is torn down too", async () => {
  const { code, stderr, calls } = await tryOnAzure(AGREED, {
    ...(await stack()).env,
    FAIL: "azd up",
  });
  expect(code).toBe(1);
  expect(stderr).toContain("Failed; see above. Everything is removed.");
  expect(verbs(calls).slice(-TEARDOWN.length - 1)).toEqual(["azd up", ...TEARDOWN]);
});

test("what cannot be torn down is named, and the rest still goes", async () => {
  const { code, stderr, calls } = await tryOnAzure(AGREED, {
    ...(await stack()).env,
    FAIL: "azd down",
  });
  expect(code).toBe(1);
  expect(stderr).toMatch(/remove by hand: the resource group rg-slipway-try-/);
  expect(verbs(calls).at(-1)).toBe("az role definition delete");
});
