import { resolve } from "node:path";
import { expect, test } from "vitest";
import { slipway } from "../cli/slipway.ts";
import { dataFolder } from "../support/local-stack.ts";

test("the example class runs to two networks, and says what is still missing", async () => {
  const args = ["run", "-f", resolve("examples/class.yaml"), "--speed", "100"];
  const { code, stdout, stderr } = await slipway(args, { cwd: dataFolder() });

  expect(code, stderr).toBe(0);
  expect(stdout).toContain("AzureCluster default/staging  Load balancers: Ready");
  expect(stdout).toMatch(/API endpoint: staging-\w+\.westeurope\.cloudapp\.azure\.com:6443/);
  expect(stdout).toMatch(/API endpoint: production-\w+\.northeurope\.cloudapp\.azure\.com:6443/);
  expect(stdout.match(/^Its control plane waits for a machine provider/gm)).toHaveLength(2);
});
