import { expect, it } from "vitest";
import { OBSERVE_ONLY } from "../../../../../shared/model/annotations.ts";
import { MINUTE, SECOND } from "../../../../../shared/runtime/clock.ts";
import { pathOf } from "../../../../support/api-client.ts";
import { planTakeOver, takeOver } from "../../../../support/capz/move-in.ts";
import { importedCluster } from "./scene.ts";

const IN_GIT = ["Cluster", "AzureCluster", "KubeadmControlPlane", "MachineDeployment"];

it("stays observed, and is then adopted, though its manifests replace the copies and Azure misses a VM", async () => {
  const { world, api, copy, copies, ...scene } = await importedCluster({});
  const replaceAll = async () => {
    for (const { metadata, ...content } of IN_GIT.map(copy)) {
      const manifest = { ...content, metadata: { name: metadata.name } };
      expect((await api.request("PUT", pathOf(manifest), manifest)).status).toBe(200);
    }
  };
  const before = scene.vms();

  await replaceAll();
  await expect(api.annotate(copy("Cluster"), { [OBSERVE_ONLY]: null })).rejects.toThrow(
    "slipway import --take-over",
  );
  await world.pass(MINUTE);
  expect(await scene.enrolled()).toEqual([]);
  expect(await api.condition(copy("AzureCluster"))).toMatchObject({ reason: "ObserveOnly" });

  world.clusters.addFault({ type: "unreachable" });
  expect((await planTakeOver(world, copies)).blockers).toMatchObject([{ reason: "Unreachable" }]);
  world.clusters.clearFaults();

  // Azure misses the worker's VM for a moment.
  const [, worker] = before;
  const fault = { kind: "error", method: "GET", times: "always" } as const;
  const path = `virtualMachines/${worker}`;
  world.azure.addFault({ ...fault, status: 404, code: "ResourceNotFound", path });
  await takeOver(world, copies);
  await replaceAll();
  await world.pass(3 * SECOND);
  world.azure.clearFaults();
  await world.until(() => api.isReady(copy("Cluster")), 15 * MINUTE);
  expect([scene.vms(), scene.azureWrites()]).toEqual([before, []]);
}, 60_000);
