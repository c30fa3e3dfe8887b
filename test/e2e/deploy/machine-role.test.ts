import { expect, test } from "vitest";
import { MACHINE_TYPES } from "../../../shared/jobs/machines/azure-machine/types.ts";
import { deleted, joined, WITHOUT_ZONES } from "../../shared/jobs/machines/deletion/scenes.ts";
import { wholeCluster, worldWithMachines } from "../../support/machines.ts";
import { identity, SUBSCRIPTION } from "../../support/manifests.ts";
import { recordActions } from "./arm-actions.ts";
import { compile, expand } from "./deployment.ts";

const { ofType } = expand(compile("infra/modules/subscription.bicep"), {
  name: "slipway-prod",
  principalId: "the-app",
  machines: true,
  assignVmRoles: true,
});
const actionsOf = (role: string): string[] =>
  ofType("roleDefinitions").find(({ properties }) => properties.roleName.includes(` ${role} `))
    .properties.permissions[0].actions;

test("the roles allow what creating and deleting every kind of machine takes, and no more", async () => {
  const world = await worldWithMachines({ SLIPWAY_MACHINES: "false" });
  const demo = wholeCluster(WITHOUT_ZONES);
  Object.assign(demo.workerTemplate.spec.template.spec, {
    identity: "SystemAssigned",
    allocatePublicIP: true,
    disableVMBootstrapExtension: false,
  });
  await world.api.apply(...demo);
  await world.settle();

  const needed = new Set<string>();
  recordActions(world, needed);
  await world.api.annotate(demo.cluster, { "slipway.dev/machines": "true" });
  await joined(world, demo.cluster);
  const scope = `/subscriptions/${SUBSCRIPTION}`;
  const roles = ["networks", "machines", "vm-roles"].map((role) => ({
    scope,
    actions: actionsOf(role),
  }));
  world.azure.assignRoles(identity().spec.clientID, roles);
  const { checks } = (await world.api.request("POST", "/doctor", {})).body;
  expect(checks.filter(({ result }) => result !== "ok")).toEqual([]);
  await deleted(world, demo.deployment);
  await deleted(world, demo.controlPlane);

  expect([...actionsOf("machines"), ...actionsOf("vm-roles")].sort()).toEqual(
    ["*/read", ...needed].sort(),
  );
  expect([...needed]).toEqual(
    expect.arrayContaining(MACHINE_TYPES.all.map(({ name }) => `${name}/write`)),
  );
  expect(actionsOf("machines").join()).not.toContain("Microsoft.Authorization");
});
