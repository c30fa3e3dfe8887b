import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { dataFolder, startLocalStack } from "../support/local-stack.ts";
import { EXAMPLE, slipway } from "./slipway.ts";

const example = await readFile(EXAMPLE, "utf8");
const [, azureCluster = ""] = example.split("---\n");

function commandIn(cwd: string, env = {}) {
  return (line: string, input = "") => slipway(line.split(" "), { cwd, input, env });
}

test("the example is planned with no server, leaves no file, and draws no SSH warning", async () => {
  const cwd = dataFolder();
  const { code, stdout, stderr } = await commandIn(cwd)("plan -f - --offline", example);
  expect(code, stderr).toBe(0);
  expect(stderr).toContain("assumes an empty subscription, and zones 1 to 3");
  expect(stdout).toContain(
    "harbour-vnet/subnets/nodes in harbour\n      addressPrefix: 10.20.16.0/20",
  );
  expect(stdout).toMatch(/Plan: 11 to create, 0 to change, 0 to delete\.\n$/);
  expect(stdout).not.toMatch(/Warning: .*SSH/);
  expect(await readdir(cwd)).toEqual([]);
});

test("JSON is alone on standard output, and changes exit 2 on request", async () => {
  const line = "plan -f - --offline -o json --detailed-exitcode";
  const { code, stdout, stderr } = await commandIn(dataFolder())(line, azureCluster);
  expect(code, stderr).toBe(2);
  expect(stderr).toContain("would be annotated slipway.dev/standalone");
  expect(Object.keys(JSON.parse(stdout))).toEqual(["resources", "warnings"]);
});

test("bad input gets apply's errors, and no error exits 2", async () => {
  const command = commandIn(dataFolder());
  const bad = example.replace("location:", "locaton:");
  const [planned, applied, misused] = await Promise.all([
    command("plan -f - --offline --detailed-exitcode", bad),
    command("run -f -", bad),
    command("plan --detailed-exitcode"),
  ]);
  expect(planned).toEqual({ ...applied, code: 1 });
  expect(planned.stderr).toMatch(/^<stdin>:\d+: spec\.locaton: /m);
  expect(misused.code).toBe(1);
});

test("a plan foretells apply, is empty after it, and shows an edit, all without a write", async () => {
  const { api, simulator, dataDir } = await startLocalStack({ speed: 100 });
  const command = commandIn(dataDir);
  const server = `--kubeconfig ${join(dataDir, "kubeconfig")}`;
  const plan = (input: string) => command(`plan -f - --detailed-exitcode ${server}`, input);
  const apply = (input: string) => command(`apply -f - --wait ${server}`, input);

  const [first, unplannable] = await Promise.all([plan(example), plan(azureCluster)]);
  expect(first).toMatchObject({ code: 2, stdout: expect.stringContaining("11 to create") });
  expect(unplannable).toMatchObject({ code: 1, stdout: "" });
  expect(unplannable.stderr).toMatch(/cannot be planned: .*network-builder/);
  const stored = await api.request("GET", "/apis/cluster.x-k8s.io/v1beta1/clusters");
  expect(stored.body.items).toEqual([]);
  expect(await simulator.writes()).toEqual([]);

  expect((await apply(example)).stderr.match(/API server .* open to the internet/g)).toHaveLength(
    1,
  );
  const edited = example.replace("203.0.113.0/24", "198.51.100.0/24");
  const [same, changed] = await Promise.all([plan(example), plan(edited)]);
  expect(same).toMatchObject({ code: 0, stdout: expect.stringContaining("No changes") });
  expect(changed.code).toBe(2);
  expect(changed.stdout).toContain(
    "~ securityRules[allow_ssh].sourceAddressPrefix: 203.0.113.0/24 -> 198.51.100.0/24",
  );

  const annotation = '$&  annotations: { slipway.dev/observe-only: "true" }\n';
  const observed = await apply(edited.replace("\nkind: AzureCluster\nmetadata:\n", annotation));
  expect(observed).toMatchObject({ code: 0, stdout: expect.stringContaining("only observes it") });
  expect(observed.stderr).toMatch(/differs from its spec: Drifted: .*allow_ssh/);
  expect((await command(`get azureclusters ${server}`)).stdout).toMatch(/True +ObserveOnly/);
  expect(await simulator.writes()).toHaveLength(11);
});

test("apply loses no advice to the cap on headers, and a plan states its own limit", async () => {
  const { dataDir } = await startLocalStack({ speed: 100 });
  const command = (verb: string, input: string) =>
    commandIn(dataDir)(`${verb} -f - --kubeconfig kubeconfig`, input);
  const many = (make: (index: number) => string) => Array.from({ length: 14 }, (_, i) => make(i));

  const subnets = many(
    (i) => `      - {name: n${i}, role: node, cidrBlocks: [10.20.${40 + i}.0/24]}\n`,
  );
  const overlapping = example
    .replace("[10.20.16.0/20]\n", `$&${subnets.join("")}`)
    .replace("spec:\n", "$&  clusterNetwork: {pods: {cidrBlocks: [10.20.32.0/19]}}\n");
  const configMaps = many(
    (i) =>
      `{apiVersion: v1, kind: ConfigMap, metadata: {name: m${i}}, data: {a: ${"x".repeat(80_000)}}}`,
  );
  const [applied, planned] = await Promise.all([
    command("apply", overlapping),
    command("plan", configMaps.join("\n---\n")),
  ]);
  expect(applied.stderr.match(/overlaps the Cluster's pod range/g), applied.stderr).toHaveLength(
    14,
  );
  expect(applied.stderr).not.toContain("more warnings");
  expect(planned).toMatchObject({ code: 1, stderr: expect.stringContaining("at most 1024 KiB") });
});
