import { expect, it } from "vitest";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import type { World } from "../../../support/world.ts";
import { built, demo, messages, shapeOf } from "./scenes.ts";

/** The phases of the next resync, once all that follows from it is over. */
async function nextResync(world: World) {
  const latest = async () =>
    (await world.api.runs(demo)).find(({ trigger }) => trigger === "Resync");
  const before = await latest();
  await world.until(async () => (await latest())?.id !== before?.id);
  return (await latest())!.phases.map(({ name }) => name);
}

/** Just after a resync, so that a test has ten minutes to change Azure in. */
async function rested() {
  const world = await built(demo);
  await nextResync(world);
  return world;
}

it.each([
  ["demo-controlplane-nsg", { securityRules: [] }, "security-groups"],
  ["demo-node-subnet", { routeTable: undefined }, "subnets"],
  ["demo-public-lb", { loadBalancingRules: [] }, "load-balancers"],
])("visits only the phase that must repair %s", async (name, drift, phase) => {
  const world = await rested();
  const shape = shapeOf(world);
  await world.portal.edit(name, ({ properties }) => Object.assign(properties, drift));
  const mark = world.requestsSince().length;

  expect(await nextResync(world)).toEqual(["resource-group", phase]);
  await world.settle();
  expect(world.writesSince(mark)).toEqual([`PUT ${name}`]);
  expect(shapeOf(world)).toEqual(shape);
  expect(await messages(world, "DriftRepaired")).toEqual([expect.stringContaining(name)]);
});

it("builds everything again, once, when the whole group has gone", async () => {
  const world = await rested();
  const shape = shapeOf(world);
  await world.portal.delete("demo");
  const mark = world.requestsSince().length;
  await nextResync(world);
  await world.settle();

  expect(world.writesSince(mark)).toHaveLength(11);
  expect(shapeOf(world)).toEqual(shape);
  expect(await world.api.isReady(demo)).toBe(true);
});

it.each([
  { kind: "error", status: 500, code: "InternalServerError" },
  { kind: "delay", seconds: 60 },
] as const)(
  "blames a read that fails ($kind) on its own phase, and repairs the rest",
  async (fault) => {
    const world = await rested();
    await world.portal.edit("demo-controlplane-nsg", (nsg) => (nsg.properties.securityRules = []));
    world.azure.addFault({ ...fault, path: "/routeTables/", times: 1000 });

    expect(await nextResync(world)).toEqual(["resource-group", "security-groups", "route-tables"]);
    await world.pass(2 * MINUTE);
    expect((await world.api.condition(demo, "RouteTablesReady"))?.reason).toBe("Retrying");
    expect((await world.api.condition(demo, "ResourceGroupReady"))?.status).toBe("True");
    expect(world.portal.find("demo-controlplane-nsg").properties.securityRules).not.toEqual([]);
  },
);
