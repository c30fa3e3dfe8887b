// Each of these rules rests on something that release 1 did not store.
import { expect, it } from "vitest";
import { MINUTE } from "../../shared/runtime/clock.ts";
import { made } from "../shared/jobs/topology/pipeline/scenes.ts";
import { pathOf } from "../support/api-client.ts";
import { network, RELEASE_1 } from "./fixture.ts";
import { Upgrade } from "./upgrade.ts";

const FIXED_FIELDS = [
  ["finished", { location: "eastus" }],
  ["finished", { resourceGroup: "elsewhere" }],
  ["finished", { networkSpec: { vnet: { name: "another" } } }],
  ["private", { networkSpec: { apiServerLB: { type: "Public" } } }],
  ["half-built", { location: "eastus" }],
  ["unanswered", { location: "eastus" }],
  ["unanswered", { resourceGroup: "elsewhere" }],
] as const;

it("refuses to change a fixed field of a network, before today's code has run on it", async () => {
  const { world } = await Upgrade.ofDataFolder(RELEASE_1);
  for (const [name, spec] of FIXED_FIELDS) {
    const { status } = await world.api.request("PATCH", pathOf(network(name)), { spec });
    expect(status, `${name} ${JSON.stringify(spec)}`).toBe(422);
  }
});

it("fixes the fields of a network that had no status yet, before it next writes to Azure", async () => {
  const { world } = await Upgrade.ofDataFolder(RELEASE_1);
  await world.until(() => world.writesSince().some((write) => write.includes("unanswered")));
  const spec = { location: "eastus" };
  const { status } = await world.api.request("PATCH", pathOf(network("unanswered")), { spec });
  expect(status).toBe(422);
});

it("keeps a cluster on the defaults that it was rendered with, when its class's change", async () => {
  const upgrade = await Upgrade.ofDataFolder(RELEASE_1);
  const { world } = upgrade;
  const before = await made(world);
  const clusterClass = upgrade.recorded("ClusterClass", "standard");
  const variables = structuredClone(clusterClass.spec.variables);
  variables[0].schema.openAPIV3Schema.default = "northeurope";
  variables[1].schema.openAPIV3Schema.default = "Standard_D16s_v5";

  await world.api.patch(clusterClass, { spec: { variables } });
  await world.pass(5 * MINUTE);

  const summary = (objects) =>
    objects.map(({ metadata, spec }) => [metadata.uid, spec.location, spec.template]);
  expect(summary(await made(world))).toEqual(summary(before));
  const staging = upgrade.recorded("Cluster", "staging");
  expect(await world.api.condition(staging, "TopologyReconciled")).toMatchObject({
    status: "True",
  });
});

it("removes a bastion, and aborts a release, that release 1 started", async () => {
  const upgrade = await Upgrade.ofDataFolder(RELEASE_1);
  const { world, workload } = upgrade;
  const shop = upgrade.recorded("Rollout", "shop");
  const bastions = () =>
    world.azure.resources().filter(({ type }) => type.endsWith("bastionHosts"));
  expect(bastions()).toHaveLength(1);

  await world.api.patch(network("private"), { spec: { bastionSpec: null } });
  const aborted = await world.api.request("POST", `${pathOf(shop)}/abort`, { revision: 2 });
  expect(aborted.status).toBe(202);
  await world.until(() => bastions().length === 0 && workload.shares()["v1"] === 100);
  await world.until(() => world.api.isReady(network("private")));

  const run = await world.api.get(upgrade.recorded("AnalysisRun", "shop-2-step1-1"));
  expect(run.spec.terminate).toBe(true);
  expect(workload.violations).toEqual([]);
});
