import { expect, it } from "vitest";
import { MINUTE } from "../../shared/runtime/clock.ts";
import { pathOf } from "../support/api-client.ts";
import { RELEASE_1 } from "./fixture.ts";
import { Upgrade } from "./upgrade.ts";

it("sizes an autoscaled deployment only when its range is edited, and never below what runs", async () => {
  const upgrade = await Upgrade.ofDataFolder(RELEASE_1);
  const { world } = upgrade;
  const deployment = upgrade.recorded("MachineDeployment", "staging-autoscaled");
  const cluster = upgrade.recorded("Cluster", "staging");
  const replicas = async () => (await world.api.get(deployment)).spec.replicas;

  await world.api.request("PATCH", `${pathOf(deployment)}/status`, { status: { replicas: 4 } });
  await world.api.reconcile(cluster);
  await world.pass(MINUTE);
  expect(await replicas()).toBeUndefined();

  const { workers } = cluster.spec.topology;
  const { annotations } = workers.machineDeployments.find(
    ({ name }) => name === "autoscaled",
  ).metadata;
  annotations["cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"] = "9";
  await world.api.patch(cluster, { spec: { topology: { workers } } });
  await world.pass(MINUTE);
  expect(await replicas()).toBe(4);
});
