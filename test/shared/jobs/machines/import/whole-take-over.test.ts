import { expect, it } from "vitest";
import { cloudOf } from "../../../../support/capz/kubeadm/cloud.ts";
import { capzKubeadmCluster } from "../../../../support/capz/kubeadm/cluster.ts";
import { worldWithMachines } from "../../../../support/machines.ts";
it("boots", async () => {
  const world = await worldWithMachines();
  const s = await capzKubeadmCluster(cloudOf(world), { controlPlanes: 3, workers: 2, availabilitySets: true, bootstrapExtension: true, workerMachine: { identity: "SystemAssigned", allocatePublicIP: true, networkInterfaces: [{ privateIPConfigs: 2 }] } });
  console.log(world.portal.names().join(" "), s.objects.length);
  expect(s.machines.length).toBe(5);
}, 100000);
