import { expect, it } from "vitest";
import { World } from "../../../support/world.ts";
import { addHub, applied, inHub } from "./scenes.ts";

it("takes a foreign subnet's range into the spec, where applying the file again leaves it", async () => {
  const world = await World.withIdentity();
  await addHub(world);
  const manifest = inHub("demo", { name: "workers", cidrBlocks: ["10.77.0.0/16"] });
  await applied(world, manifest);
  const before = await world.api.get(manifest);

  await applied(world, manifest);

  const { addressPrefix } = world.portal.find("workers").properties;
  expect(before.spec.networkSpec.subnets[1].cidrBlocks).toEqual([addressPrefix]);
  expect((await world.api.get(manifest)).metadata.generation).toBe(1);
  expect(await world.api.isReady(manifest)).toBe(true);
});
