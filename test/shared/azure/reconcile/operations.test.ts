import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { decodeRow, encodeRow } from "../../../../shared/store/row-format.ts";
import type { World } from "../../../support/world.ts";
import { built, deleted, demo, messages, shapeOf } from "./scenes.ts";

async function spoilOperations({ tables }: World, spoil: (operation: object) => unknown) {
  const row = tables.objects
    .rows()
    .find((each) => each.row === "run" && each.partition.includes("demo"))!;
  const text = JSON.stringify(decodeRow(row).value);
  const value = JSON.parse(text, (key, field) => (key === "operation" ? spoil(field) : field));
  const fields = { ...encodeRow(value), dueAt: row.fields["dueAt"]! };
  await tables.objects.put(row.partition, { action: "upsert", row: row.row, fields });
}

const MISHAPS: Record<string, (world: World) => unknown> = {
  "is not an operation": (world) => spoilOperations(world, () => "%%%"),
  "has lost its fields": (world) => spoilOperations(world, () => ({})),
  "has a garbled time": (world) => spoilOperations(world, (stored) => ({ ...stored, pollAt: "x" })),
  "has a garbled URL": (world) => spoilOperations(world, (stored) => ({ ...stored, url: "%%%" })),
  "has expired": ({ azure }) =>
    azure.addFault({
      kind: "error",
      status: 404,
      code: "NotFound",
      path: "/operations/",
      times: 6,
    }),
};

async function warnings(world: World) {
  return (await world.api.events(demo)).filter(({ type }) => type === "Warning");
}

describe.each(Object.keys(MISHAPS))("a stored operation that %s", (name) => {
  async function struck() {
    const world = await built();
    await world.api.apply(demo);
    await world.pass(SECOND / 2);
    await MISHAPS[name]!(world);
    return world;
  }

  it("is reported and dropped, and the network is finished with no write repeated", async () => {
    const world = await struck();

    await world.until(() => world.api.isReady(demo), 2 * MINUTE);

    expect((await warnings(world)).map(({ reason }) => reason)).toContain("Retrying");
    expect((await world.api.get(demo)).status.longRunningOperationStates).toBeUndefined();
    expect(world.writesSince()).toHaveLength(11);
  });

  it("does not hold up a deletion", async () => {
    const world = await struck();

    await deleted(world);

    expect(world.portal.names()).toEqual([]);
    expect(await world.api.get(demo)).toBeUndefined();
  });
});

describe.each([
  "virtualNetworks",
  "networkSecurityGroups",
  "routeTables",
  "publicIPAddresses",
  "natGateways",
  "subnets",
  "loadBalancers",
])("an operation on %s that ends Failed", (type) => {
  const fault = { kind: "failOperation", code: "Broken", path: `/${type}/` } as const;

  it("is reported, and tried again", async () => {
    const world = await built();
    world.azure.addFault(fault);
    await world.api.apply(demo);

    await world.until(() => world.api.isReady(demo), 2 * MINUTE);

    expect(await messages(world, "Retrying")).toEqual([expect.stringContaining("Broken")]);
    expect(shapeOf(world)).toEqual(shapeOf(await built(demo)));
  });

  it("every time shows in Ready, and does not hold up a deletion", async () => {
    const world = await built();
    world.azure.addFault({ ...fault, method: "PUT", times: "always" });
    await world.api.apply(demo);
    await world.until(async () => (await world.api.condition(demo))?.message?.includes("Broken"));

    await deleted(world);

    expect(world.portal.names()).toEqual([]);
  });
});
