import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { EXAMPLE, launch, slipway } from "./slipway.ts";

const cwd = await mkdtemp(join(tmpdir(), "slipway-serve-"));
const [cluster = "", azureCluster = "", identity = ""] = (await readFile(EXAMPLE, "utf8")).split(
  "---\n",
);
let server: ReturnType<typeof launch>;
let early: Awaited<ReturnType<typeof slipway>>;

beforeAll(async () => {
  server = launch(["serve", "--port", "0", "--speed", "20", "--workers", "1"], { cwd });
  early = await apply("", ["apiVersion: v1\nkind: Secret\nmetadata: {name: early}\n"]);
  await server.printed("Press Ctrl-C");
  await command("delete secret early");
});

afterAll(async () => {
  server.child.kill();
  await server.ended;
  await rm(cwd, { recursive: true });
});

const command = (line: string) => slipway(line.split(" "), { cwd });

function apply(name: string, documents: string[], ...flags: string[]) {
  const options = { cwd, input: documents.join("---\n"), env: { CLUSTER_NAME: name } };
  return slipway(["apply", "-f", "-", ...flags], options);
}

test("an apply that is started along with serve waits for it", () => {
  expect(early).toMatchObject({ code: 0, stdout: "Secret default/early created\n" });
});

test("apply stores nothing when one object is invalid", async () => {
  const bad = azureCluster.replace("10.20.16.0/20", "10.20.16.0/33");
  const { code, stderr } = await apply("refused", [cluster, bad]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^<stdin>:\d+: spec\.networkSpec\.subnets\[1\]\.cidrBlocks\[0\]: /);
  expect(await command("get cluster refused")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not found"),
  });
});

test("apply tells created, unchanged and configured apart, and hides a Secret", async () => {
  const secret = (value: string) =>
    `apiVersion: v1\nkind: Secret\nmetadata: {name: key}\nstringData: {password: ${value}}\n`;
  expect((await apply("", [secret("first")])).stdout).toBe("Secret default/key created\n");
  expect((await apply("", [secret("first")])).stdout).toBe("Secret default/key unchanged\n");
  expect((await apply("", [secret("hunter2")])).stdout).toBe("Secret default/key configured\n");
  expect((await command("describe secret/key")).stdout).toMatch(/password: +7 bytes\n$/);
  expect((await command("get Secrets -A -o name")).stdout).toBe("secret/key\n");
});

test("a lone AzureCluster fails for want of its identity, and recovers with it", async () => {
  const failed = await apply("lone", [azureCluster], "--wait");
  expect(failed.code).toBe(1);
  expect(failed.stderr).toContain("No Cluster refers to AzureCluster default/lone");
  expect(failed.stderr).toMatch(/error: .*IdentityNotFound: .*network-builder/);

  const fixed = await apply("lone", [azureCluster, identity], "--wait");
  expect(fixed.code, fixed.stderr).toBe(0);
  expect(fixed.stdout).toContain("AzureCluster default/lone unchanged");
  expect((await command("get azureclusters")).stdout).toMatch(/lone +True +westeurope +lone /);
  expect((await command("describe azurecluster lone")).stdout).toMatch(
    /Conditions:.*LoadBalancersReady.*Resources:.*lone-vnet.*Latest runs:/s,
  );

  const moved = await apply("lone", [azureCluster.replace("westeurope", "northeurope")]);
  expect(moved.stderr).toMatch(/^<stdin>:\d+: spec\.location: /);
});

test("the standalone annotation goes once a Cluster refers to the object", async () => {
  const annotations = async () =>
    JSON.parse((await command("get azurecluster joined -o json")).stdout).metadata.annotations;
  await apply("joined", [azureCluster.replace("network-builder", "absent")]);
  expect(await annotations()).toMatchObject({ "slipway.dev/standalone": "true" });
  expect((await apply("joined", [cluster])).stderr).toContain("A Cluster now refers to");
  await apply("joined", [azureCluster.replace("network-builder", "absent")]);
  expect(Object.keys(await annotations())).not.toContain("slipway.dev/standalone");
});

test("delete takes a manifest that no longer validates, and tells what it orphaned", async () => {
  const input = azureCluster.replace("location:", "locaton:");
  const args = ["delete", "-f", "-", "--orphan", "--wait"];
  const { code, stdout, stderr } = await slipway(args, {
    cwd,
    input,
    env: { CLUSTER_NAME: "lone" },
  });
  expect(code, stderr).toBe(0);
  expect(stdout).toContain("Orphaned: AzureCluster default/lone: its resources are left in Azure");
  expect(await command("delete azurecluster lone")).toMatchObject({ code: 1 });
});

test("serve ends well on SIGTERM, and clients then say how to start it", async () => {
  server.child.kill("SIGTERM");
  expect(await server.ended).toMatchObject({ code: 0, stderr: "" });
  expect(await command("get secrets")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"slipway serve"'),
  });
});
