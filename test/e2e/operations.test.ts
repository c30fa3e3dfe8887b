import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { slipway } from "../cli/slipway.ts";
import { dataFolder, startLocalStack, until } from "../support/local-stack.ts";
import { azureCluster, identity, secret } from "../support/manifests.ts";

const DEMO = azureCluster();
const SIGN_IN = identity({ type: "ServicePrincipal", clientSecret: { name: "credentials" } });
const settings = { SLIPWAY_CALL_TIMEOUT: "3s" };

function commandsIn(cwd: string) {
  const env = { SLIPWAY_EXPORT_PASSPHRASE: "correct horse battery staple" };
  return (kubeconfig: string, line: string) =>
    slipway([...line.split(" "), "--kubeconfig", kubeconfig], { cwd, env });
}

it("moves an installation to other storage and another key, with no write to Azure", async () => {
  const run = commandsIn(dataFolder());
  const first = await startLocalStack({ settings });
  await first.api.apply(secret("hunter2"), SIGN_IN, DEMO);
  await until(() => first.api.isReady(DEMO));
  expect(await run(first.kubeconfigPath, "suspend")).toMatchObject({ code: 0 });
  expect((await run(first.kubeconfigPath, "describe azurecluster demo")).stderr).toContain(
    "nothing is being reconciled: Slipway was suspended by",
  );
  expect((await run(first.kubeconfigPath, "export all.jsonl")).stdout).toMatch(
    /^Exported 3 objects in \d+ rows, read while suspended, to all.jsonl/,
  );
  const before = await first.api.get(DEMO);
  await first.stop();
  expect((await run("none", "restore all.jsonl --check")).stdout).toContain("is intact");

  // The second stack has nothing of the first but its Azure.
  const dataDir = dataFolder();
  await (await startLocalStack({ dataDir })).stop();
  const [from, to] = [first.dataDir, dataDir].map((folder) => join(folder, "state"));
  mkdirSync(to, { recursive: true });
  for (const name of readdirSync(from).filter((each) => each.startsWith("arm"))) {
    cpSync(join(from, name), join(to, name));
  }
  const second = await startLocalStack({ dataDir, settings });
  const writes = await second.simulator.writes();
  expect(await second.simulator.resources()).not.toEqual([]);

  expect(await run(second.kubeconfigPath, "restore all.jsonl")).toMatchObject({ code: 0 });
  expect(await second.api.get(DEMO)).toEqual(before);
  expect((await run(second.kubeconfigPath, "resume")).stdout).toBe("Resumed.\n");
  const [{ id }] = await second.api.runs(DEMO);
  await second.api.reconcile(DEMO);
  await until(async () => (await second.api.runs(DEMO))[0].id !== id);
  expect(await second.api.isReady(DEMO)).toBe(true);
  expect(await second.simulator.writes()).toEqual(writes);
  expect((await run(second.kubeconfigPath, "restore all.jsonl")).stderr).toContain("not empty");

  await second.api.delete(DEMO);
  await until(async () => !(await second.api.get(DEMO)));
  expect(await second.simulator.resources()).toEqual([]);
});

it("doctor passes a healthy stack, and names each thing that is then broken", async () => {
  const cwd = dataFolder();
  const run = commandsIn(cwd);
  const stack = await startLocalStack({ settings });
  const { kubeconfigPath, endpoints } = stack;
  const failures = async (kubeconfig: string, flags = "") => {
    const { code, stdout } = await run(kubeconfig, `doctor -o json${flags}`);
    expect(code).toBe(1);
    return JSON.parse(stdout).checks.filter(({ result }) => result === "failed");
  };
  const edited = (pattern: string | RegExp, replacement: string) => {
    const text = readFileSync(kubeconfigPath, "utf8").replace(pattern, replacement);
    writeFileSync(join(cwd, "edited"), text);
    return "edited";
  };

  await stack.api.apply(secret("hunter2"), SIGN_IN);
  const healthy = await run(kubeconfigPath, "doctor");
  expect(healthy).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("0 warnings, 0 failed"),
  });
  expect(await stack.api.statusOf("GET", "/readyz")).toBe(200);

  expect(await failures("none")).toMatchObject([{ name: "kubeconfig" }]);
  expect(await failures(edited(endpoints.token, "stale"))).toMatchObject([{ name: "token" }]);
  expect(await failures(edited("certificate-authority-data", "unused"))).toMatchObject([
    { name: "API", message: expect.stringContaining("certificate") },
  ]);
  await stack.simulator.addFault({
    kind: "error",
    status: 401,
    code: "invalid_client",
    path: "/token",
    times: "always",
  });
  expect(await failures(kubeconfigPath, " --identity identity")).toMatchObject([
    {
      message: expect.stringContaining("could not sign in"),
      fix: expect.stringContaining("expired"),
    },
  ]);
  await stack.simulator.clearFaults();

  await stack.broker.close();
  await until(async () => (await stack.api.statusOf("GET", "/readyz")) === 503);
  expect(await stack.api.statusOf("GET", "/livez")).toBe(200);
  expect(await failures(kubeconfigPath)).toContainEqual(
    expect.objectContaining({ name: "queue vnet", fix: expect.stringContaining("SLIPWAY_BUS") }),
  );
});
