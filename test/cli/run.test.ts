import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startLocalStack } from "../support/local-stack.ts";
import { referenceData } from "../support/reference-data.ts";
import { EXAMPLE, launch, slipway } from "./slipway.ts";

async function folder() {
  const cwd = await mkdtemp(join(tmpdir(), "slipway-run-"));
  onTestFinished(() => rm(cwd, { recursive: true }));
  return cwd;
}

test("the example, interrupted and run again, becomes a simulated network", async () => {
  const cwd = await folder();
  const first = launch(["run", "-f", EXAMPLE], { cwd });
  await first.printed("AzureCluster default/harbour created");
  first.child.kill("SIGINT");
  expect(await first.ended).toMatchObject({ code: 130, stderr: expect.stringContaining("SIGINT") });

  const { code, stdout, stderr } = await slipway(["run", "-f", EXAMPLE, "--speed", "20"], { cwd });
  expect(code, stderr).toBe(0);
  expect(stdout).toContain("AzureCluster default/harbour unchanged");
  expect(stdout).toContain("Load balancers: Ready");
  expect(stdout).toMatch(/API endpoint: harbour-\w+\.westeurope\.cloudapp\.azure\.com:6443/);
  expect(stdout).toMatch(/virtualNetworks +harbour-vnet +harbour +Ready +yes/);
  expect(stdout).toContain("Azure was simulated: nothing real was created.");
  expect(stdout).not.toContain("\u001b");
});

test("CAPZ's default template runs unedited, in eleven writes under CAPZ's names", async (context) => {
  const manifest = referenceData(context, "manifests/clusters/capz-default.yaml");
  const variables = referenceData(context, "manifests/clusters/example.env");
  const args = ["run", "-f", manifest, "--env-file", variables, "--speed", "20"];
  const cwd = await folder();
  const { code, stdout, stderr } = await slipway(args, { cwd });
  expect(code, stderr).toBe(0);
  expect(stdout).toContain("API endpoint: demo-7649710.westeurope.cloudapp.azure.com:6443");
  expect(stderr.match(/makes no machines/g)).toHaveLength(1);

  // The simulator's request log outlives the run, in the data folder.
  const { simulator } = await startLocalStack({ dataDir: join(cwd, ".slipway") });
  expect((await simulator.writes()).sort()).toEqual(
    [
      "control-plane-subnet",
      "demo",
      "demo-controlplane-nsg",
      "demo-node-natgw-1",
      "demo-node-nsg",
      "demo-node-routetable",
      "demo-public-lb",
      "demo-vnet",
      "node-subnet",
      "pip-demo-apiserver",
      "pip-demo-node-natgw-1",
    ].map((name) => `PUT ${name}`),
  );
});
