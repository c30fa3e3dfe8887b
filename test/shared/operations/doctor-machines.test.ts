import { describe, expect, it } from "vitest";
import { VM_IDENTITY, wholeCluster, worldWithMachines } from "../../support/machines.ts";
import { identity, SUBSCRIPTION } from "../../support/manifests.ts";
import type { World } from "../../support/world.ts";

const scope = `/subscriptions/${SUBSCRIPTION}`;
const NETWORKS = { scope, actions: ["*/read", "Microsoft.Network/*", "Microsoft.Resources/*"] };
const COMPUTE = { scope, actions: ["Microsoft.Compute/*"] };

async function findingsWith(world: World, ...roles: (typeof NETWORKS)[]) {
  world.azure.assignRoles(identity().spec.clientID, roles);
  const { body } = await world.api.request("POST", "/doctor", {});
  return body.checks.filter(({ result }) => result !== "ok");
}

describe("doctor", () => {
  it("asks for the rights for machines only once a cluster has them on", async () => {
    const world = await worldWithMachines({ SLIPWAY_MACHINES: "false" });
    const demo = wholeCluster();
    await world.api.apply(...demo);
    expect(await findingsWith(world, NETWORKS)).toEqual([]);

    await world.api.annotate(demo.cluster, { "slipway.dev/machines": "true" });
    expect(await findingsWith(world, NETWORKS)).toMatchObject([
      { result: "failed", fix: expect.stringContaining("Microsoft.Compute/virtualMachines/write") },
    ]);
    expect(await findingsWith(world, NETWORKS, COMPUTE)).toMatchObject([
      { message: `lacks 1 permission on ${VM_IDENTITY}` },
    ]);
    const assign = { scope: VM_IDENTITY, actions: ["Microsoft.ManagedIdentity/*/assign/action"] };
    expect(await findingsWith(world, NETWORKS, COMPUTE, assign)).toEqual([]);
  });

  it("asks for the right to assign roles where a template has a system-assigned identity", async () => {
    const world = await worldWithMachines();
    const machine = { identity: "SystemAssigned", userAssignedIdentities: undefined };
    await world.api.apply(...wholeCluster({ machine }));
    expect(await findingsWith(world, NETWORKS, COMPUTE)).toMatchObject([
      { fix: expect.stringContaining("Microsoft.Authorization/roleAssignments/write") },
    ]);
  });
});
